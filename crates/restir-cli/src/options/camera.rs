//! Flags that choose and place the camera.
//!
//! Every camera passes through a [`Viewpoint`], which holds just what the flags can say. The one that is reported
//! therefore gives the same bytes when it is passed back.

use super::values::{self, Parsed};
use crate::failure::{Failure, Result};
use restir::{
    Camera, Id, Projection, Scene,
    glam::{Affine3A, DMat3, DVec3},
};
use serde_json::{Value, json};

const NO_CLIP: [f32; 2] = [0.0, f32::INFINITY];

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// One of the scene's cameras [default: the first, or else one that frames the scene]
    #[arg(long, value_name = "NAME|INDEX")]
    camera: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it faces [default with --eye: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// Which way is up [default with --eye or --look-at: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view, conflicts_with = "ortho")]
    fov: Option<f64>,
    /// Use parallel rays, over this height of the scene
    #[arg(long, value_name = "HEIGHT", value_parser = values::positive)]
    ortho: Option<f64>,
    /// What the camera sees, along its axis. FAR may be `inf`. Clipped things still light and shadow
    #[arg(long, value_name = "NEAR,FAR", value_parser = clip_planes, allow_hyphen_values = true)]
    clip: Option<[f32; 2]>,
}

fn field_of_view(text: &str) -> Parsed<f64> {
    let degrees = values::positive(text)?;
    if (degrees as f32) < 180.0 { Ok(degrees) } else { Err("it must be below 180".into()) }
}

fn clip_planes(text: &str) -> Parsed<[f32; 2]> {
    let [near, far] = values::list(text, |text| text.trim().parse::<f32>().map_err(|error| error.to_string()))?;
    if near.is_finite() && far > near { Ok([near, far]) } else { Err("NEAR must be finite, and FAR beyond it".into()) }
}

impl CameraOptions {
    /// The scene's camera that is meant, if it has any.
    pub fn find(&self, scene: &Scene) -> Result<Option<Id<Camera>>> {
        let cameras = || scene.cameras.iter();
        let Some(wanted) = &self.camera else { return Ok(cameras().next().map(|(id, _)| id)) };
        let by_name = cameras().find(|(_, camera)| camera.name == *wanted);
        let (id, _) = by_name.or_else(|| cameras().nth(wanted.parse().ok()?)).ok_or_else(|| {
            let known: Vec<_> =
                cameras().enumerate().map(|(i, (_, camera))| format!("{i} {:?}", camera.name)).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            Failure::new(format!("there is no camera {wanted:?}: the scene's cameras are {known}"))
        })?;
        Ok(Some(id))
    }

    pub fn shot(&self, scene: &Scene, id: Option<Id<Camera>>, [width, height]: [u32; 2]) -> Result<Shot> {
        let mut flags = self.clone();
        if self.eye.is_some() {
            let middle = || scene.bounds().map_or(DVec3::ZERO, |(low, high)| low.midpoint(high).as_dvec3());
            flags.look_at.get_or_insert_with(middle);
            // Clip planes suit the place that they were set for.
            flags.clip = self.clip.or(self.camera.is_none().then_some(NO_CLIP));
        }
        if flags.look_at.is_some() {
            flags.up.get_or_insert(DVec3::Y);
        }
        let own = id.and_then(|id| scene.cameras.get(id)).cloned();
        let start = own.unwrap_or_else(|| Camera::framing(scene, width as f32 / height as f32));
        let shot = Shot { id, start, flags };
        let Viewpoint { eye, look_at, up, .. } = shot.viewpoint(scene);
        if self.eye == Some(look_at) || self.look_at == Some(eye) {
            return Err(Failure::usage("the camera is at the point that it looks at: change --eye or --look-at"));
        }
        if self.up.is_some() && up.cross(look_at - eye) == DVec3::ZERO {
            return Err(Failure::usage("--up must not be zero, or lie along the line of sight"));
        }
        Ok(shot)
    }
}

/// A camera, which may be animated, with the flags laid over it.
pub struct Shot {
    id: Option<Id<Camera>>,
    /// The scene's camera at first, or else one that frames the scene.
    start: Camera,
    flags: CameraOptions,
}

impl Shot {
    /// The camera for the scene as it is now posed.
    pub fn camera(&self, scene: &Scene) -> Camera {
        self.viewpoint(scene).applied_to(&self.start)
    }

    fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        let own = Viewpoint::of(self.id.and_then(|id| scene.cameras.get(id)).unwrap_or(&self.start));
        let flags = &self.flags;
        Viewpoint {
            eye: flags.eye.unwrap_or(own.eye),
            look_at: flags.look_at.unwrap_or(own.look_at),
            up: flags.up.unwrap_or(own.up),
            lens: flags.fov.map(Lens::Degrees).or(flags.ortho.map(Lens::Height)).unwrap_or(own.lens),
            clip: flags.clip.unwrap_or(own.clip),
        }
    }

    /// The scene's camera, unless the flags have changed it.
    pub fn unchanged_camera(&self) -> Option<Id<Camera>> {
        let CameraOptions { eye, look_at, up, fov, ortho, clip, .. } = self.flags;
        self.id.filter(|_| eye.or(look_at).or(up).is_none() && fov.or(ortho).is_none() && clip.is_none())
    }

    /// Flags for the same shot. They name the scene's camera where they can, since it may move.
    pub fn flags(&self, scene: &Scene) -> Vec<String> {
        let Some(index) = self.index(scene) else { return self.viewpoint(scene).as_options().spelled() };
        let camera = self.flags.camera.clone().unwrap_or(index.to_string());
        CameraOptions { camera: Some(camera), ..self.flags.clone() }.spelled()
    }

    pub fn json(&self, scene: &Scene) -> Value {
        let mut camera = self.viewpoint(scene).json();
        camera["index"] = self.index(scene).into();
        camera["name"] = self.id.map(|_| self.start.name.as_str()).into();
        camera
    }

    fn index(&self, scene: &Scene) -> Option<usize> {
        scene.cameras.iter().position(|(id, _)| Some(id) == self.id)
    }
}

impl CameraOptions {
    fn spelled(&self) -> Vec<String> {
        let point = |name, point: Option<DVec3>| point.map(|DVec3 { x, y, z }| format!("--{name}={x},{y},{z}"));
        let flags = [
            self.camera.as_ref().map(|camera| format!("--camera={camera}")),
            point("eye", self.eye),
            point("look-at", self.look_at),
            point("up", self.up),
            self.fov.map(|degrees| format!("--fov={degrees}")),
            self.ortho.map(|height| format!("--ortho={height}")),
            self.clip.map(|[near, far]| format!("--clip={near},{far}")),
        ];
        flags.into_iter().flatten().collect()
    }
}

/// A camera in the flags' terms. Doubles keep its direction exact when it is far from the origin.
pub struct Viewpoint {
    eye: DVec3,
    look_at: DVec3,
    up: DVec3,
    lens: Lens,
    clip: [f32; 2],
}

#[derive(Clone, Copy)]
enum Lens {
    Degrees(f64),
    Height(f64),
}

impl Viewpoint {
    pub fn of(camera: &Camera) -> Self {
        let place = camera.world_from_camera;
        let eye = place.translation.as_dvec3();
        Self {
            eye,
            look_at: eye - place.z_axis.as_dvec3().normalize_or(DVec3::Z) * (1e-6 * eye.length()).max(1.0),
            up: place.y_axis.as_dvec3(),
            lens: match camera.projection {
                Projection::Perspective { vertical_fov_radians: angle } => Lens::Degrees(f64::from(angle).to_degrees()),
                Projection::Orthographic { height } => Lens::Height(height.into()),
            },
            clip: [camera.near, camera.far],
        }
    }

    fn applied_to(&self, camera: &Camera) -> Camera {
        let back = (self.eye - self.look_at).normalize_or(DVec3::Z);
        let right = self.up.cross(back).normalize_or(DVec3::X);
        let axes = DMat3::from_cols(right, back.cross(right), back);
        Camera {
            world_from_camera: Affine3A::from_mat3_translation(axes.as_mat3(), self.eye.as_vec3()),
            projection: match self.lens {
                Lens::Degrees(degrees) => Projection::Perspective { vertical_fov_radians: degrees.to_radians() as f32 },
                Lens::Height(height) => Projection::Orthographic { height: height as f32 },
            },
            near: self.clip[0],
            far: self.clip[1],
            ..camera.clone()
        }
    }

    fn as_options(&self) -> CameraOptions {
        let (fov, ortho) = match self.lens {
            Lens::Degrees(degrees) => (Some(degrees), None),
            Lens::Height(height) => (None, Some(height)),
        };
        let (eye, look_at, up) = (Some(self.eye), Some(self.look_at), Some(self.up));
        CameraOptions { camera: None, eye, look_at, up, fov, ortho, clip: Some(self.clip) }
    }

    /// Each key is named for its flag. JSON has no infinity, so that is spelled as the flag takes it.
    pub fn json(&self) -> Value {
        let CameraOptions { fov, ortho, .. } = self.as_options();
        json!({
            "eye": self.eye.to_array(),
            "look_at": self.look_at.to_array(),
            "up": self.up.to_array(),
            "fov": fov,
            "ortho": ortho,
            "clip": self.clip.map(|plane| if plane.is_finite() { json!(plane) } else { json!("inf") }),
        })
    }
}
