use crate::{Error, layout::CameraRays, scene::lamps::rigid};
use glam::Vec3;
use restir_scene::{Camera, Projection};

pub fn camera_rays(camera: &Camera, [width, height]: [u32; 2]) -> Result<CameraRays, Error> {
    let invalid = |cause: &str| Error::Scene(format!("the camera's {cause}"));
    let place = rigid(camera.world_from_camera).ok_or_else(|| invalid("transform is singular or not finite"))?;
    let (half_height, orthographic) = match camera.projection {
        Projection::Perspective { vertical_fov_radians: angle } if angle > 0.0 && angle < std::f32::consts::PI => {
            ((0.5 * angle).tan(), 0)
        }
        Projection::Orthographic { height } if height.is_normal() => (0.5 * height, 1),
        _ => return Err(invalid("field of view is out of range")),
    };
    if !(camera.near.is_finite() && camera.far > camera.near) {
        return Err(invalid("far plane is not beyond its near plane"));
    }
    if orthographic == 0 && camera.near < 0.0 {
        return Err(invalid("near plane is behind it"));
    }
    Ok(CameraRays {
        origin: place.translation.into(),
        near: camera.near,
        right: Vec3::from(place.x_axis) * (half_height * width as f32 / height as f32),
        far: camera.far.min(1e30),
        up: Vec3::from(place.y_axis) * half_height,
        orthographic,
        forward: -Vec3::from(place.z_axis),
        pixel_size: 2.0 * half_height.abs() / height as f32,
        ..Default::default()
    })
}
