//! Lighting surfaces that the caller has rasterised.

use super::{Source, View};
use crate::{Error, GpuScene, layout};
use glam::{Mat4, Vec2};

/// A rasterised frame. Every texture is as large as the picture, has one sample, and is read as floats.
#[derive(Clone, Copy, Debug)]
pub struct GBuffer<'a> {
    /// The depth attachment, cleared to the far plane. Depth may be reversed, and the far plane infinite.
    pub depth: &'a wgpu::TextureView,
    /// Shading normals in world space, as signed x, y and z.
    pub normal: &'a wgpu::TextureView,
    /// glTF's roughness, in red.
    pub roughness: &'a wgpu::TextureView,
    /// Specular reflectance head on. Zero is exactly Lambertian.
    pub f0: &'a wgpu::TextureView,
    /// Where each surface was last frame less where it is now, in texture coordinates and without jitter. A third
    /// channel may hold the same difference in distance along last frame's camera axis, due to the object's own motion.
    /// Without this texture, only the camera is taken to move.
    pub motion: Option<&'a wgpu::TextureView>,
    /// The camera's view matrix, without scale.
    pub view_from_world: Mat4,
    /// The perspective or orthographic projection that was drawn with, jitter and all.
    pub clip_from_view: Mat4,
}

impl GBuffer<'_> {
    fn camera(&self, height: u32) -> Option<(layout::CameraRays, layout::GBufferFormat)> {
        let (world, Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w }) =
            (self.view_from_world.inverse(), self.clip_from_view);
        let orthographic = z.w == 0.0;
        // An orthographic matrix does not say which way the camera looks, so it is taken to look along -Z.
        let ahead = if orthographic { -1.0 } else { z.w.signum() };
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
        let format = layout::GBufferFormat {
            depth_terms: [w.z * ahead, w.w * ahead, z.w, z.z],
            far_depth: grows_with_distance.into(),
            has_motion: self.motion.is_some().into(),
            ..Default::default()
        };
        [camera.origin, camera.right, camera.up, camera.forward]
            .iter()
            .all(|v| v.is_finite())
            .then_some((camera, format))
    }
}

impl View {
    /// Records one frame over the caller's surfaces, in place of [`View::record`]. The scene gives only lights and
    /// shadows. Follow it with [`View::present`] for [`Output::Diffuse`](crate::Output) and `Output::Specular`.
    pub fn record_gbuffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &GpuScene,
        gbuffer: &GBuffer,
    ) -> Result<(), Error> {
        let size = self.settings.size;
        let (camera, format) =
            gbuffer.camera(size[1]).ok_or_else(|| Error::Settings("the G-buffer's matrices are singular".into()))?;
        let textures = [
            ("gbuffer_depth", gbuffer.depth),
            ("gbuffer_normal", gbuffer.normal),
            ("gbuffer_roughness", gbuffer.roughness),
            ("gbuffer_f0", gbuffer.f0),
            ("gbuffer_motion", gbuffer.motion.unwrap_or(gbuffer.normal)),
        ];
        for (name, view) in textures {
            let texture = view.texture();
            let readable =
                texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) && texture.sample_count() == 1;
            if !readable || [texture.width(), texture.height()] != size {
                let [width, height] = size;
                return Err(Error::Settings(format!(
                    "{name} must be {width}x{height}, with one sample and TEXTURE_BINDING"
                )));
            }
        }
        let format = self.gpu.uniform(&format);
        let mut resources: Vec<_> =
            textures.map(|(name, view)| (name, wgpu::BindingResource::TextureView(view))).into();
        resources.push(("gbuffer_format", format.as_entire_binding()));
        self.record_frame(encoder, &Source { scene, camera, gbuffer: resources })
    }
}
