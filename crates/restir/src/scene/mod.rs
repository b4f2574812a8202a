//! A scene on the device: light lists, BVHs and textures, kept in step with a [`Scene`].

mod buffers;
mod environment;
mod hardware_bvh;
mod instances;
pub(crate) mod lamps;
mod light_set;
mod light_tree;
mod materials;
mod meshes;
mod mips;
mod software_bvh;
mod storage;
mod texel_stream;
mod texels;
mod texture_integral;
mod top_lights;
mod tracer;
mod validate;

use crate::{Error, Gpu, Rays, gpu::texture_bytes, layout, pipelines::Resources};
use buffers::Buffers;
use environment::ResidentEnvironment;
use instances::Instances;
use meshes::{Meshes, StaleMeshes};
use restir_scene::{Id, Instance, Material, Scene};
use std::sync::Arc;
use texels::Texels;
use top_lights::TopLights;
use tracer::Tracer;

/// A [`Scene`] on the device. Any number of [`View`](crate::View)s can share one.
///
/// It also keeps the scene as it was before the last update, which is what makes reuse unbiased in motion.
pub struct GpuScene {
    gpu: Gpu,
    /// The scene that the device holds.
    source: Scene,
    version: Version,
    buffers: Buffers,
    tracer: Tracer,
    /// Half the diagonal of the box around every instance.
    radius: f32,
    texels: Texels,
    environment: ResidentEnvironment,
    meshes: Meshes,
    materials: Vec<layout::Material>,
    instances: Instances,
    top_lights: TopLights,
    switches: [(&'static str, bool); 4],
}

/// Which scene this is, and how often it has been updated.
#[derive(Clone, Default)]
pub(crate) struct Version {
    identity: Arc<()>,
    updates: u64,
    /// Whether the last update left the scene before it intact.
    past_intact: bool,
    light_tree_shape: u64,
}

/// What has happened to a scene since a view last drew it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Nothing,
    /// The scene that the view drew is still on the device, as the past.
    OneUpdate,
    More,
}

impl Version {
    pub fn change_since(&self, seen: &Self) -> Change {
        match self.updates.wrapping_sub(seen.updates) {
            _ if !Arc::ptr_eq(&self.identity, &seen.identity) => Change::More,
            0 => Change::Nothing,
            1 if self.past_intact => Change::OneUpdate,
            _ => Change::More,
        }
    }

    pub fn has_light_tree_of(&self, seen: &Self) -> bool {
        Arc::ptr_eq(&self.identity, &seen.identity) && self.light_tree_shape == seen.light_tree_shape
    }
}

impl GpuScene {
    /// Builds and uploads everything.
    pub fn new(gpu: &Gpu, scene: &Scene, rays: Rays) -> Result<Self, Error> {
        let (empty, mut buffers) = (Scene::default(), Buffers::new(gpu));
        let mut this = Self {
            gpu: gpu.clone(),
            version: Version::default(),
            tracer: Tracer::new(gpu, rays)?,
            radius: 0.0,
            texels: Texels::new(gpu),
            environment: ResidentEnvironment::new(gpu, &mut buffers, None)?,
            buffers,
            meshes: Meshes::default(),
            materials: Vec::new(),
            instances: Instances::default(),
            top_lights: TopLights::default(),
            switches: Default::default(),
            source: empty,
        };
        validate::changes(scene, &this.source)?;
        this.apply(scene)?;
        Ok(this)
    }

    /// Follows whatever was edited since the last call, and costs next to nothing if nothing was.
    ///
    /// Submit what was recorded with the scene first. To keep their history, views must draw between updates. After an
    /// error the scene is as it was before.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        let earlier = &self.source;
        let placed = |scene: &Scene| scene.environment.as_ref().map(|e| (Arc::as_ptr(&e.map), e.scale, e.rotation));
        let unchanged = scene.instances.changed_since(&earlier.instances).is_empty()
            && scene.lights.changed_since(&earlier.lights).is_empty()
            && scene.meshes.changed_since(&earlier.meshes).is_empty()
            && scene.materials.changed_since(&earlier.materials).is_empty()
            && scene.images.changed_since(&earlier.images).is_empty()
            && placed(scene) == placed(earlier);
        if unchanged {
            return Ok(());
        }
        validate::changes(scene, earlier)?;
        self.apply(scene).or_else(|error| {
            let (source, rays) = (self.source.clone(), self.rays());
            // Memory may have run out, so what was half built goes first.
            *self = Self::new(&self.gpu, &Scene::default(), rays)?;
            *self = Self::new(&self.gpu, &source, rays)?;
            Err(error)
        })
    }

    fn apply(&mut self, scene: &Scene) -> Result<(), Error> {
        let (gpu, buffers, earlier) = (&self.gpu, &mut self.buffers, &self.source);
        let is_first = self.version.updates == 0;
        buffers.instances.check_fits(gpu, self.instances.count(scene))?;
        buffers.faces.release_retired();
        buffers.vertices.release_retired();
        self.tracer.begin_update();
        let mut past_intact = true;

        let edited_images = scene.images.changed_since(&earlier.images);
        self.texels.update(gpu, scene, &edited_images)?;
        self.meshes.forget_images(&edited_images);
        let map = |scene: &Scene| scene.environment.as_ref().map(|environment| Arc::as_ptr(&environment.map));
        if map(scene) != map(earlier) {
            self.environment.free(buffers);
            self.environment = ResidentEnvironment::new(gpu, buffers, scene.environment.as_ref().map(|e| &*e.map))?;
            past_intact = false;
        }

        let mut materials = materials::records(scene, &self.texels);
        materials.resize(materials.len().max(self.materials.len()).max(1), Default::default());
        buffers.materials.replace_all(gpu, &[&materials[..], &self.materials[..]].concat())?;
        self.materials = materials;

        let stale = StaleMeshes::find(scene, earlier, &edited_images);
        let (meshes, tracer) = (&mut self.meshes, &mut self.tracer);
        let (built, traced) = rayon::join(
            || meshes.update(gpu, buffers, scene, &stale),
            || tracer.update_meshes(gpu, scene, &stale.shapes),
        );
        built.and(traced)?;
        if is_first || !stale.shapes.is_empty() || !scene.instances.changed_since(&earlier.instances).is_empty() {
            let placements = instances::placements(scene);
            self.tracer.update_top(gpu, &placements)?;
            self.radius = self.meshes.radius_of(&placements);
        }

        self.instances.rebuild(scene, &self.meshes, &self.environment, &self.texels);
        self.top_lights.update(gpu, buffers, &mut self.instances, self.radius)?;
        let [records, past] = self.instances.tables();
        buffers.instances.reserve(gpu, records.len() + past.len())?;
        buffers.instances.write(gpu, 0, records);
        buffers.instances.write(gpu, records.len() as u32, past);

        self.raise_switches(scene);
        self.source = scene.clone();
        self.version.updates += 1;
        self.version.past_intact = past_intact;
        self.version.light_tree_shape = self.top_lights.shape;
        Ok(())
    }

    /// Turns on the shader code that the scene needs. Most of it stays on, since the past may need it, and since
    /// compiling again would stall a frame.
    fn raise_switches(&mut self, scene: &Scene) {
        let any_material = |test: fn(&Material) -> bool| scene.materials.iter().any(|(_, m)| test(m));
        let [textured, translucent, lamps, _] = self.switches.map(|(_, on)| on);
        self.switches = [
            ("TEXTURED", textured || any_material(|m| materials::maps(m).iter().any(|(map, _)| map.is_some()))),
            (
                "TRANSLUCENT",
                translucent || any_material(|m| materials::triangle_flags(m) & layout::TRIANGLE_TRANSLUCENT != 0),
            ),
            ("LAMPS", lamps || !scene.lights.is_empty()),
            ("ENVIRONMENT", scene.environment.is_some()),
        ];
    }

    /// The back end in use: never [`Rays::Auto`].
    pub fn rays(&self) -> Rays {
        if matches!(self.tracer, Tracer::Hardware(_)) { Rays::Hardware } else { Rays::Software }
    }

    /// How many lights give light: emissive triangles with instances multiplied out, lamps, and the environment as one.
    pub fn light_count(&self) -> u64 {
        let environment = self.instances.emitters.first().is_some_and(|emitter| emitter.power > 0.0);
        self.top_lights.light_count - if environment { u64::from(self.environment.lights.light_count()) - 1 } else { 0 }
    }

    /// The device memory that it holds.
    pub fn gpu_bytes(&self) -> u64 {
        let buffers = self.buffers.named().into_iter().map(|(_, buffer)| buffer.size());
        buffers.sum::<u64>()
            + self.tracer.gpu_bytes()
            + texture_bytes(&self.texels.stream.view)
            + texture_bytes(&self.environment.view)
    }

    /// The handles behind an instance record and a material index.
    pub(crate) fn handles(&self, record: u32, material: u32) -> Option<(Id<Instance>, Id<Material>)> {
        let instance = self.source.instances.at(record.checked_sub(1)? as usize)?.0;
        Some((instance, self.source.materials.at(material as usize)?.0))
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn version(&self) -> &Version {
        &self.version
    }

    pub(crate) fn switches(&self) -> [(&'static str, bool); 4] {
        self.switches
    }

    pub(crate) fn resources(&self) -> Resources<'_> {
        let buffers = self.buffers.named().into_iter();
        let textures = [("texels", &self.texels.stream.view), ("environment_map", &self.environment.view)];
        let textures = textures.map(|(name, view)| (name, wgpu::BindingResource::TextureView(view)));
        buffers
            .map(|(name, buffer)| (name, buffer.as_entire_binding()))
            .chain(textures)
            .chain(self.tracer.resources())
            .collect()
    }

    /// Where things are. Without `with_past`, last frame's scene is this one.
    pub(crate) fn layout(&self, with_past: bool) -> layout::SceneLayout {
        let [root, past_root] = self.tracer.roots();
        let lamps = &self.instances.hittable_lamps;
        layout::SceneLayout {
            top_roots: [root, if with_past { past_root } else { root }],
            past_materials: if with_past { self.materials.len() as u32 } else { 0 },
            emitter_count: self.top_lights.slots.len() as u32 / 2,
            light_count: self.top_lights.light_count.min(u32::MAX.into()) as u32,
            first_top_alias: self.top_lights.slots.start,
            light_tree_root: self.top_lights.nodes.start,
            lamp_count: lamps.len() as u32,
            lamps: std::array::from_fn(|index| lamps.get(index).copied().unwrap_or_default()),
        }
    }
}
