//! Lighting surfaces that the caller has rasterised.

use super::{Source, View};
use crate::gpu::cause_of;
use crate::{Error, Gpu, GpuScene, layout};
use glam::{Mat3, Mat4, UVec2, Vec2, vec4};
use wgpu::TextureFormat::{
    self, Depth16Unorm, Depth24Plus, Depth24PlusStencil8, R32Float, Rg8Snorm, Rg16Float, Rg16Snorm, Rg32Float,
    Rgba8Snorm, Rgba16Float, Rgba16Snorm, Rgba32Float,
};

/// A projection whose centre moves no farther than this between frames has only been jittered.
const MOST_JITTER_PIXELS: f32 = 2.0;

/// A rasterised frame. Every texture is as large as the whole picture, has one sample, and has `TEXTURE_BINDING`.
#[derive(Clone, Copy, Debug)]
pub struct GBuffer<'a> {
    /// The depth attachment, cleared to the far plane, or a copy of it in `R32Float`. Depth may be reversed, and the
    /// far plane infinite.
    pub depth: &'a wgpu::TextureView,
    /// Shading normals in world space, as signed x, y and z.
    pub normal: &'a wgpu::TextureView,
    /// glTF's roughness, in red.
    pub roughness: &'a wgpu::TextureView,
    /// Specular reflectance head on, in red, green and blue. Zero is exactly Lambertian.
    pub f0: &'a wgpu::TextureView,
    /// Where each surface was last frame less where it is now, in texture coordinates and without jitter. A third
    /// channel must hold zero, or the same difference in distance along last frame's camera axis, due to the object's
    /// own motion. Without this texture, only the camera is taken to move.
    pub motion: Option<&'a wgpu::TextureView>,
    /// The camera's view matrix, of either hand and without scale.
    pub view_from_world: Mat4,
    /// The perspective or orthographic projection that was drawn with, jitter and all. An orthographic camera is taken
    /// to look along its -Z, unless most of its depth range lies along +Z.
    pub clip_from_view: Mat4,
}

impl GBuffer<'_> {
    fn check_matrices(&self) -> Result<(), Error> {
        let view = self.view_from_world;
        let rotation = Mat3::from_mat4(view);
        let is_rigid = (rotation * rotation.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-3)
            && view.row(3).abs_diff_eq(vec4(0.0, 0.0, 0.0, 1.0), 1e-6);
        if !(is_rigid && view.is_finite()) {
            return Err(Error::Settings("the G-buffer's view_from_world must only turn, mirror and move".into()));
        }
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = self.clip_from_view;
        let are_zero = |terms: &[f32]| terms.iter().all(|term| term.abs() < 1e-6);
        let is_upright = are_zero(&[x.y, x.z, x.w, y.x, y.z, y.w]);
        let is_perspective = are_zero(&[w.x, w.y, w.w, z.w.abs() - 1.0]);
        let is_orthographic = are_zero(&[z.x, z.y, w.w - 1.0]) && z.w == 0.0;
        let is_invertible = [x.x, y.y, z.z * w.w - w.z * z.w].iter().all(|term| term.is_normal());
        if !(is_upright && (is_perspective || is_orthographic) && is_invertible && self.clip_from_view.is_finite()) {
            return Err(Error::Settings(
                "the G-buffer's clip_from_view must be a perspective or orthographic projection alone, without the \
                 view matrix, a rotation or an oblique near plane"
                    .into(),
            ));
        }
        Ok(())
    }

    fn camera(&self, height: u32) -> (layout::CameraRays, layout::GBufferFormat) {
        let (world, Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w }) =
            (self.view_from_world.inverse(), self.clip_from_view);
        let orthographic = z.w == 0.0;
        // Left-handed orthographic depth and reversed right-handed depth differ only in where their range lies.
        let looks_along_z = if orthographic { (0.5 - w.z) * z.z.signum() > 1e-4 } else { z.w > 0.0 };
        let ahead = if looks_along_z { 1.0 } else { -1.0 };
        let shift = if orthographic { Vec2::new(w.x, w.y) } else { Vec2::new(z.x, z.y) / z.w };
        let camera = layout::CameraRays {
            origin: world.w_axis.truncate(),
            right: world.x_axis.truncate() / x.x,
            up: world.y_axis.truncate() / y.y,
            orthographic: orthographic.into(),
            forward: world.z_axis.truncate() * ahead,
            pixel_size: 2.0 / (y.y.abs() * height as f32),
            shift: shift * Vec2::new(1.0, -1.0),
            ..Default::default()
        };
        let grows_with_distance = (z.z * w.w - w.z * z.w) * ahead > 0.0;
        // Fixed-point depth is read one step nearer than it was stored, so that rounding never buries a surface.
        let nearer = depth_step(self.depth.texture().format()) * if grows_with_distance { -1.0 } else { 1.0 };
        let format = layout::GBufferFormat {
            depth_terms: [(w.z - nearer * w.w) * ahead, w.w * ahead, z.w, z.z - nearer * z.w],
            far_depth: grows_with_distance.into(),
            has_motion: self.motion.is_some().into(),
            ..Default::default()
        };
        (camera, format)
    }

    /// The views to bind, under the shader's names for them.
    fn textures(&self, gpu: &Gpu, size: [u32; 2]) -> Result<[(&'static str, wgpu::TextureView); 5], Error> {
        let check = |name, view, suits, wanted| readable(gpu, name, view, size, suits, wanted);
        let signed_xyz = |format| matches!(format, Rgba8Snorm | Rgba16Snorm | Rgba16Float | Rgba32Float);
        let signed_xy = |format| matches!(format, Rg8Snorm | Rg16Snorm | Rg16Float | Rg32Float);
        let is_depth = |format: TextureFormat| format.has_depth_aspect() || format == R32Float;
        let is_signed = |format| signed_xy(format) || signed_xyz(format);
        let is_color = |format: TextureFormat| format.has_color_aspect();
        let is_rgb = |format: TextureFormat| format.components() >= 3;
        let motion = self.motion.unwrap_or(self.normal);
        Ok([
            ("gbuffer_depth", check("depth", self.depth, &is_depth, "a depth format or R32Float")?),
            ("gbuffer_normal", check("normal", self.normal, &signed_xyz, "three signed channels")?),
            ("gbuffer_roughness", check("roughness", self.roughness, &is_color, "a colour format")?),
            ("gbuffer_f0", check("f0", self.f0, &is_rgb, "three channels")?),
            ("gbuffer_motion", check("motion", motion, &is_signed, "two signed channels")?),
        ])
    }
}

fn depth_step(format: TextureFormat) -> f32 {
    match format {
        Depth16Unorm => 1.0 / 65_535.0,
        Depth24Plus | Depth24PlusStencil8 => 1.0 / 16_777_215.0,
        _ => 0.0,
    }
}

/// A view that the shader can read. It is checked here because wgpu's own error would spoil the caller's encoder.
fn readable(
    gpu: &Gpu,
    name: &str,
    view: &wgpu::TextureView,
    [width, height]: [u32; 2],
    suits: &dyn Fn(TextureFormat) -> bool,
    wanted: &str,
) -> Result<wgpu::TextureView, Error> {
    let fault = |cause: String| Error::Settings(format!("the G-buffer's {name} {cause}"));
    let (device, texture, format) = (gpu.device(), view.texture(), view.texture().format());
    if [texture.width(), texture.height()] != [width, height] {
        return Err(fault(format!("is {}x{}, but the picture is {width}x{height}", texture.width(), texture.height())));
    }
    if !suits(format) {
        return Err(fault(format!("is {format:?}, but needs {wanted}")));
    }
    let ty = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let bound = gpu.catch(|| {
        // An attachment's view includes its stencil, which a shader cannot read along with depth.
        let depth_only = wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
        let has_stencil = format.has_stencil_aspect() && texture.depth_or_array_layers() == 1;
        let view = if has_stencil { texture.create_view(&depth_only) } else { view.clone() };
        let slot = wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None };
        let layout =
            &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[slot] });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }];
        drop(device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }));
        view
    });
    bound.map_err(|error| fault(format!("cannot be read: {}", cause_of(&error))))
}

impl View {
    /// Records one frame over the caller's surfaces, in place of [`View::record`]. The scene gives only lights and
    /// shadows. Follow it with [`View::present`] for [`Output::Diffuse`](crate::Output) and `Output::Specular`.
    ///
    /// Unsuitable textures or matrices are an [`Error::Settings`], and nothing is recorded.
    pub fn record_gbuffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &GpuScene,
        gbuffer: &GBuffer,
    ) -> Result<(), Error> {
        gbuffer.check_matrices()?;
        let textures = gbuffer.textures(&self.gpu, self.settings.size)?;
        let (camera, format) = gbuffer.camera(self.settings.size[1]);
        // Jitter is not motion. Following it to the nearest pixel would walk samples across the picture in streaks.
        let pixels = 0.5 * (camera.shift - self.frame.camera.shift) * UVec2::from(self.settings.size).as_vec2();
        if pixels.abs().max_element() <= MOST_JITTER_PIXELS {
            self.frame.camera.shift = camera.shift;
        }
        let format = self.gpu.uniform(&format);
        let mut resources: Vec<_> =
            textures.iter().map(|(name, view)| (*name, wgpu::BindingResource::TextureView(view))).collect();
        resources.push(("gbuffer_format", format.as_entire_binding()));
        self.record_frame(encoder, &Source { scene, camera, gbuffer: resources })
    }
}
