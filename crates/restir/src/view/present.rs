//! Exposes the picture, and draws it into the caller's texture.

use super::View;
use crate::{Error, Mode, Show, layout, pipelines::PipelineKey};

/// How far automatic exposure moves in a real-time frame.
const ADAPTATION: f32 = 0.15;

/// What [`View::present`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Exposed and tone-mapped colour with straight alpha. It is sRGB-encoded, except in a floating-point target.
    Display,
    /// Light in cd/m², with premultiplied alpha, for a floating-point target.
    Linear,
}

impl View {
    /// Draws the picture so far over the whole of `target`, which must be a render attachment. It is stretched to fit.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        output: Output,
    ) -> Result<(), Error> {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let (gpu, settings, texture) = (&self.gpu, &self.settings, target.texture());
        if !texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT) || texture.sample_count() != 1 {
            return Err(Error::Settings("the target must be a render attachment with one sample".into()));
        }
        let format = texture.format();
        let adapts = self.has_exposure && settings.mode == Mode::Realtime && settings.exposure.is_none();
        let display = gpu.uniform(&layout::Display {
            target_size: glam::UVec2::new(texture.width(), texture.height()).as_vec2(),
            exposure_stops: settings.exposure.unwrap_or(0.0),
            automatic: settings.exposure.is_none().into(),
            adaptation: if adapts { ADAPTATION } else { 1.0 },
            tone_map: settings.tone_map as u32,
            show: settings.show as u32,
            encode_srgb: (!format.is_srgb() && !matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)).into(),
            linear: (output == Output::Linear).into(),
            _padding: 0,
        });
        let frame = gpu.uniform(&layout::Frame { size: self.targets.shape.size, ..self.frame });
        let mut resources = self.targets.resources();
        let buffers =
            [("frame", &frame), ("display", &display), ("exposure", &self.exposure), ("exposure_out", &self.exposure)];
        resources.extend(buffers.map(|(name, buffer)| (name, buffer.as_entire_binding())));

        let pipeline = |pass, target| {
            let switches = vec![("INSPECTS", settings.show != Show::Light)];
            gpu.pipelines.get(gpu, PipelineKey { pass, variant: Default::default(), switches, target })
        };
        if output == Output::Display {
            pipeline("expose", None)?.dispatch(gpu, encoder, &resources, [1; 3], None);
            self.has_exposure = true;
        }
        pipeline("present", Some(format))?.draw(gpu, encoder, &resources, target);
        Ok(())
    }
}
