//! The deferred example's parts, joined so that a test can vary each.

use restir::{
    Camera, GBuffer, Gpu, GpuScene, Light, Mode, Output, Preset, Rays, Renderer, Scene, Settings, View,
    glam::{
        Vec2, Vec3, Vec4,
        camera::rh::{proj::directx::perspective_infinite_reverse, view::look_at_mat4},
        vec3,
    },
    wgpu,
};
use restir_examples::{
    Courtyard,
    deferred::{Composer, Depth, Eye, Rasteriser, bind, compute_pipeline, download, pixel_buffer},
};
use std::sync::LazyLock;

pub const SIZE: [u32; 2] = [48, 32];
pub const ASPECT: f32 = 1.5;

/// Shared, so that each pass is compiled once.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

pub struct Engine {
    pub scene: Scene,
    pub resident: GpuScene,
    pub view: View,
    pub rasteriser: Rasteriser,
}

impl Engine {
    pub fn new(scene: &Scene, settings: Settings, depth: Depth) -> Self {
        Self {
            scene: scene.clone(),
            resident: GpuScene::new(&GPU, scene, Rays::Auto).unwrap(),
            rasteriser: Rasteriser::new(GPU.device(), scene, settings.size, depth),
            view: View::new(&GPU, settings).unwrap(),
        }
    }

    /// An engine whose every frame is free of noise.
    pub fn exact() -> Self {
        Self::new(&one_lamp(), one_sample(SIZE), Depth::REVERSED)
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, eye: Eye, with_motion: bool) {
        let gbuffer = self.rasteriser.draw(encoder, &self.scene, eye);
        let gbuffer = GBuffer { motion: gbuffer.motion.filter(|_| with_motion), ..gbuffer };
        self.view.record_gbuffer(encoder, &self.resident, &gbuffer).unwrap();
    }

    pub fn frame(&mut self, eye: Eye) {
        submit(|encoder| self.record(encoder, eye, true));
    }

    /// The last frame, composed.
    pub fn light(&mut self) -> Vec<Vec3> {
        let mut composer = Composer::new(GPU.device(), &self.rasteriser);
        submit(|encoder| {
            self.view.present(encoder, &composer.diffuse, Output::Diffuse).unwrap();
            self.view.present(encoder, &composer.specular, Output::Specular).unwrap();
            composer.add_frame(encoder);
        });
        colors(&composer.read(GPU.queue(), self.view.settings().exposure.unwrap_or(0.0)).unwrap().linear)
    }
}

pub fn submit<T>(record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let mut encoder = GPU.device().create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    GPU.queue().submit([encoder.finish()]);
    result
}

/// Reads a texture through a shader, since not every depth format can be copied.
pub fn read(view: &wgpu::TextureView) -> Vec<Vec4> {
    static PIPELINE: LazyLock<wgpu::ComputePipeline> =
        LazyLock::new(|| compute_pipeline(GPU.device(), wgpu::include_wgsl!("read.wgsl")));
    let (device, texture) = (GPU.device(), view.texture());
    let aspect = if texture.format().has_depth_aspect() { wgpu::TextureAspect::DepthOnly } else { Default::default() };
    let view = texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() });
    let texels = pixel_buffer(device, [texture.width(), texture.height()]);
    let resources = [wgpu::BindingResource::TextureView(&view), texels.as_entire_binding()];
    submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&PIPELINE);
        pass.set_bind_group(0, &bind(device, &PIPELINE.get_bind_group_layout(0), &resources), &[]);
        pass.dispatch_workgroups(texture.width(), texture.height(), 1);
    });
    download(device, GPU.queue(), &texels).unwrap().into_iter().map(Vec4::from).collect()
}

/// A texture of the picture's size, but for what `change` does to it.
pub fn texture(format: wgpu::TextureFormat, change: impl FnOnce(&mut wgpu::TextureDescriptor)) -> wgpu::Texture {
    let mut descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    change(&mut descriptor);
    GPU.device().create_texture(&descriptor)
}

/// The courtyard under a single point light, which one sample renders exactly.
pub fn one_lamp() -> Scene {
    let mut scene = Courtyard::build().scene;
    scene.lights = Default::default();
    scene.lights.add(Light::point(vec3(-2.0, 3.0, 1.5), vec3(1.0, 0.9, 0.7), 100.0));
    scene
}

pub fn one_sample(size: [u32; 2]) -> Settings {
    Settings::new(Mode::Realtime, Preset::Power, size)
}

pub fn camera() -> Camera {
    Camera::look_at(Courtyard::EYE, Courtyard::TARGET, Courtyard::FOV_RADIANS)
}

/// The same viewpoint as [`camera`], for the rasteriser.
pub fn eye() -> Eye {
    Eye {
        view_from_world: look_at_mat4(Courtyard::EYE, Courtyard::TARGET, Vec3::Y),
        clip_from_view: perspective_infinite_reverse(Courtyard::FOV_RADIANS, ASPECT, 0.1),
        jitter_pixels: Vec2::ZERO,
    }
}

/// What camera rays make of [`one_lamp`].
pub fn traced(camera: Camera, size: [u32; 2]) -> Vec<Vec3> {
    let mut renderer = Renderer::new(&GPU, &one_lamp(), one_sample(size)).unwrap();
    renderer.camera = camera;
    colors(&renderer.render(1).unwrap().linear)
}

pub fn colors(pixels: &[[f32; 4]]) -> Vec<Vec3> {
    pixels.iter().map(|pixel| Vec3::from_slice(pixel)).collect()
}

/// All but one pixel in a hundred must agree to 1%. The rest allow for the edges of objects and of shadows.
#[track_caller]
pub fn assert_same_light(case: &str, found: &[Vec3], expected: &[Vec3]) {
    assert_eq!(found.len(), expected.len());
    let lit = expected.iter().filter(|light| light.max_element() > 0.0).count();
    assert!(2 * lit > expected.len(), "{case}: only {lit} pixels are lit");
    let agree = |(found, expected): &(&Vec3, &Vec3)| found.distance(**expected) <= 0.01 * expected.length() + 0.002;
    let wrong = found.iter().zip(expected).filter(|pair| !agree(pair)).count();
    assert!(100 * wrong <= found.len(), "{case}: {wrong} of {} pixels differ", found.len());
}
