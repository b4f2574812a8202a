//! Exposes the picture, and draws it into the caller's textures.

use super::View;
use crate::{Error, Mode, Show, gpu::cause_of, layout, pipelines::PipelineKey};
use glam::Mat4;
use wgpu::{
    TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float},
    TextureSampleType::Float,
};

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
    ///
    /// An unsuitable target is an [`Error::Settings`], and nothing is recorded.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        output: Output,
    ) -> Result<(), Error> {
        let (settings, format) = (&self.settings, target.texture().format());
        if !format.has_color_aspect() || !matches!(format.sample_type(None, None), Some(Float { .. })) {
            return Err(Error::Settings(format!(
                "the target is {format:?}, but needs a float or normalised colour format"
            )));
        }
        let adapts = self.has_exposure && settings.mode == Mode::Realtime && settings.exposure.is_none();
        let display = layout::Display {
            exposure_stops: settings.exposure.unwrap_or(0.0),
            automatic: settings.exposure.is_none().into(),
            adaptation: if adapts { ADAPTATION } else { 1.0 },
            tone_map: settings.tone_map as u32,
            show: settings.show as u32,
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
        let format = target.texture().format();
        if !format.has_depth_aspect() {
            return Err(Error::Settings(format!("the target is {format:?}, but needs a depth format")));
        }
        if !clip_from_world.is_finite() {
            return Err(Error::Settings("clip_from_world is not finite".into()));
        }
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
            return Err(Error::Settings("the target needs one sample, and the usage RENDER_ATTACHMENT".into()));
        }
        // wgpu does not say what a view's format is, and its errors would spoil the caller's encoder. So the draw is
        // rehearsed, in the texture's own format and then in the only other that a view of it can have.
        let own = texture.format();
        let other = if own.is_srgb() { own.remove_srgb_suffix() } else { own.add_srgb_suffix() };
        let rehearse = |format| {
            let mut rehearsal = gpu.device().create_command_encoder(&Default::default());
            let drawn = gpu.catch(|| {
                self.draw_as(&mut rehearsal, target, format, pass, display, false).map(|()| drop(rehearsal.finish()))
            });
            let fault = |cause| format!("the target must be a usable view of one layer and one mip level: {cause}");
            drawn.map_err(|error| Error::Settings(fault(cause_of(&error))))??;
            Ok(format)
        };
        let format = rehearse(own).or_else(|error: Error| rehearse(other).map_err(|_| error))?;
        self.draw_as(encoder, target, format, pass, display, exposes)
    }

    fn draw_as(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        format: wgpu::TextureFormat,
        pass: &'static str,
        display: layout::Display,
        exposes: bool,
    ) -> Result<(), Error> {
        let (gpu, texture) = (&self.gpu, target.texture());
        let target_size = glam::UVec2::new(texture.width(), texture.height()).as_vec2();
        let is_float =
            matches!(format, R16Float | R32Float | Rg16Float | Rg32Float | Rgba16Float | Rgba32Float | Rg11b10Ufloat);
        let encode_srgb = (!format.is_srgb() && !is_float).into();
        let display = gpu.uniform(&layout::Display { target_size, encode_srgb, ..display });
        let frame = gpu.uniform(&layout::Frame {
            size: self.targets.shape.size,
            history_cap: self.settings.sampling.history_cap,
            ..self.frame
        });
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
        pipeline(pass, Some(format))?.draw(gpu, encoder, &resources, target);
        Ok(())
    }
}
