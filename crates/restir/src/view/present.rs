//! Exposes the picture, and draws it into the caller's textures.

use super::View;
use crate::{Error, Mode, Show, layout, pipelines::PipelineKey};
use glam::Mat4;
use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};

/// How far automatic exposure moves in a real-time frame.
const ADAPTATION: f32 = 0.15;

/// What [`View::present`] writes. All but the first want a floating-point target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Exposed and tone-mapped colour with straight alpha. It is sRGB-encoded, except in a floating-point target.
    Display,
    /// Light in cd/m², with premultiplied alpha.
    Linear,
    /// The last frame's diffuse light, to be multiplied by the diffuse colour. It is exposed by
    /// [`Settings::exposure`](crate::Settings), if that is set, and stops at the largest half float.
    Diffuse,
    /// The same for specular light, to be multiplied by `max(f0, 0.01)`.
    Specular,
}

impl View {
    /// Draws the picture so far over the whole of `target`, which must be a render attachment. It is stretched to fit.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        output: Output,
    ) -> Result<(), Error> {
        let (settings, format) = (&self.settings, target.texture().format());
        let adapts = self.has_exposure && settings.mode == Mode::Realtime && settings.exposure.is_none();
        let display = layout::Display {
            exposure_stops: settings.exposure.unwrap_or(0.0),
            automatic: settings.exposure.is_none().into(),
            adaptation: if adapts { ADAPTATION } else { 1.0 },
            tone_map: settings.tone_map as u32,
            show: settings.show as u32,
            encode_srgb: (!format.is_srgb() && !matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)).into(),
            output: output as u32,
            ..Default::default()
        };
        self.draw(encoder, target, "present", display, output == Output::Display)?;
        self.has_exposure |= output == Output::Display;
        Ok(())
    }

    /// Writes the depth of the last frame's surfaces, under the caller's own matrix, to a depth attachment. Where the
    /// camera saw nothing, the attachment keeps what it held.
    pub fn present_depth(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        clip_from_world: Mat4,
    ) -> Result<(), Error> {
        let display = layout::Display { clip_from_world: clip_from_world.to_cols_array(), ..Default::default() };
        self.draw(encoder, target, "present_depth", display, false)
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        pass: &'static str,
        display: layout::Display,
        exposes: bool,
    ) -> Result<(), Error> {
        let (gpu, texture) = (&self.gpu, target.texture());
        if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) || texture.sample_count() != 1 {
            return Err(Error::Settings("the target must be a render attachment with one sample".into()));
        }
        let target_size = glam::UVec2::new(texture.width(), texture.height()).as_vec2();
        let display = gpu.uniform(&layout::Display { target_size, ..display });
        let frame = gpu.uniform(&layout::Frame { size: self.targets.shape.size, ..self.frame });
        let mut resources = self.targets.resources();
        let buffers =
            [("frame", &frame), ("display", &display), ("exposure", &self.exposure), ("exposure_out", &self.exposure)];
        resources.extend(buffers.map(|(name, buffer)| (name, buffer.as_entire_binding())));
        let inspects = self.settings.show != Show::Light;
        if !inspects {
            resources.push(("picture", wgpu::BindingResource::TextureView(self.targets.result())));
        }

        let pipeline = |pass, target| {
            gpu.pipelines.get(
                gpu,
                PipelineKey { pass, variant: Default::default(), switches: vec![("INSPECTS", inspects)], target },
            )
        };
        if exposes {
            pipeline("expose", None)?.dispatch(gpu, encoder, &resources, [1; 3], None);
        }
        pipeline(pass, Some(texture.format()))?.draw(gpu, encoder, &resources, target);
        Ok(())
    }
}
