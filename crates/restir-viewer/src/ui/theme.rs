//! Dark, neutral greys, so that the picture has all the colour.

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, vec2};
use restir::wgpu;

pub const BACKDROP: wgpu::Color = wgpu::Color { r: 0.05, g: 0.05, b: 0.055, a: 1.0 };
pub const PANEL: Color32 = Color32::from_rgb(27, 28, 32);
pub const WELL: Color32 = Color32::from_rgb(17, 18, 21);
pub const RAISED: Color32 = Color32::from_rgb(46, 48, 55);
pub const TEXT: Color32 = Color32::from_rgb(222, 224, 230);
pub const FAINT: Color32 = Color32::from_rgb(150, 154, 165);
pub const ACCENT: Color32 = Color32::from_rgb(255, 184, 84);
pub const GOOD: Color32 = Color32::from_rgb(116, 208, 150);
pub const BAD: Color32 = Color32::from_rgb(255, 128, 116);

pub fn apply_theme(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        // Fades would cost a slow adapter several paintings each.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(17.0));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(8.0, 2.0);
        style.spacing.interact_size = vec2(46.0, 20.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 300.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        visuals.weak_text_color = Some(FAINT);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
        visuals.selection.bg_fill = Color32::from_rgb(140, 96, 36);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = RAISED;
        let states = [&mut widgets.inactive, &mut widgets.open, &mut widgets.hovered, &mut widgets.active];
        for (state, lift) in states.into_iter().zip([0, 10, 18, 30]) {
            let fill = Color32::from_rgb(RAISED.r() + lift, RAISED.g() + lift, RAISED.b() + lift);
            (state.bg_fill, state.weak_bg_fill, state.corner_radius) = (fill, fill, CornerRadius::same(4));
            (state.fg_stroke.color, state.bg_stroke, state.expansion) = (TEXT, Stroke::NONE, 0.0);
        }
    });
}

/// What floats over the picture.
pub fn card() -> Frame {
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, RAISED)).corner_radius(8).inner_margin(Margin::symmetric(14, 10))
}
