//! The list of lights, and the card that edits one.

use super::{
    keys, theme,
    widgets::{self, row, section},
};
use crate::{
    app::{Action, App},
    edits::{Emitter, Glow},
};
use egui::{
    Align, Area, Button, Color32, Context, Label, Layout, Mesh, Rect, Rgba, RichText, ScrollArea, Sense, Slider,
    Stroke, Ui,
    ecolor::{gamma_from_linear, hsv_from_rgb, rgb_from_hsv},
    vec2,
};
use restir::{Scene, glam::Vec3};

pub fn list(ui: &mut Ui, app: &mut App) {
    let Some(session) = &mut app.session else { return };
    section(ui, "Lights", false, |ui| {
        ui.horizontal(|ui| {
            let hint = keys::hint(ui.ctx(), "Cameras do not see lamps. This shows where they are", Action::MarkLamps);
            ui.checkbox(&mut app.layout.mark_lamps, "Mark the lamps").on_hover_text(hint);
            if ui.add_enabled(!session.edits.is_empty(), Button::new("Undo all changes")).clicked() {
                session.edits.clear();
            }
        });
        let (emitters, height) = (&session.stage.emitters, ui.spacing().interact_size.y);
        let list = ScrollArea::vertical().max_height(6.0 * height).min_scrolled_height(6.0 * height);
        list.auto_shrink([false, true]).show_rows(ui, height, emitters.len(), |ui, rows| {
            for &emitter in &emitters[rows] {
                let mut name = RichText::new(emitter.name(&session.stage.staged.scene));
                if session.edits.contains_key(&emitter) {
                    name = name.color(theme::ACCENT);
                }
                if ui.add(Button::selectable(session.selected == Some(emitter), name).truncate()).clicked() {
                    session.selected = Some(emitter);
                }
            }
        });
    });
}

pub fn editor(context: &Context, area: Rect, app: &mut App) {
    let Some(session) = &mut app.session else { return };
    let Some((emitter, before)) = session.selected.and_then(|it| Some((it, session.glow(it)?))) else { return };
    let scene = &session.stage.staged.scene;
    let (mut glow, mut undone) = (before, false);
    let card = Area::new(egui::Id::unique("light"))
        .default_pos(area.min + vec2(12.0, 12.0))
        .default_size([320.0, 100.0])
        .fade_in(false);
    card.show(context, |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(290.0);
            ui.allocate_ui_with_layout(vec2(290.0, 24.0), Layout::right_to_left(Align::Center), |ui| {
                if ui.button("×").on_hover_text("Close (Escape)").clicked() {
                    session.selected = None;
                }
                undone = ui.add_enabled(session.edits.contains_key(&emitter), Button::new("Undo")).clicked();
                ui.checkbox(&mut glow.on, "On").on_hover_text(keys::hint(context, "Switch it", Action::SwitchLight));
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(emitter.name(scene)).color(theme::ACCENT)).truncate());
                });
            });
            fields(ui, emitter, scene, &mut glow);
        });
    });
    if undone {
        session.edits.remove(&emitter);
    } else if glow != before {
        session.edits.insert(emitter, glow);
    }
}

fn fields(ui: &mut Ui, emitter: Emitter, scene: &Scene, glow: &mut Glow) {
    row(ui, "Colour", "", |ui| color_pad(ui, &mut glow.color));
    // The slider is centred on what the file gave, and any other number can be typed.
    let usual = emitter.glow(scene).map(|glow| glow.power).filter(|&power| power > 0.0).unwrap_or(1.0);
    let mut power = glow.power;
    let slider = Slider::new(&mut power, usual / 100.0..=usual * 100.0).logarithmic(true);
    let slider = slider.clamping(egui::SliderClamping::Never).custom_formatter(widgets::short);
    if row(ui, &format!("Power, {}", emitter.unit(scene)), "", |ui| ui.add(slider)).changed() && power.is_finite() {
        glow.power = power.max(0.0);
    }
    if let Emitter::Material(_) = emitter {
        ui.label(RichText::new("This changes everything that is made of it.").small().weak());
    }
}

/// Hue runs across it and saturation down. Brightness is left to the power.
fn color_pad(ui: &mut Ui, color: &mut Vec3) {
    const STEPS: u32 = 36;
    let (pad, response) = ui.allocate_exact_size(vec2(ui.available_width(), 36.0), Sense::DRAG);
    // In sRGB, where the steps look even.
    let color_at = |x: f32, y: f32| {
        let [r, g, b] = rgb_from_hsv((x, y, 1.0)).map(|level| (255.0 * level).round() as u8);
        Color32::from_rgb(r, g, b)
    };
    if let Some(pointer) = response.interact_pointer_pos() {
        let shares = (pad.clamp(pointer) - pad.min) / pad.size();
        let linear = Rgba::from(color_at(shares.x, shares.y));
        *color = Vec3::new(linear.r(), linear.g(), linear.b());
    }
    let mut mesh = Mesh::default();
    for step in 0..=STEPS {
        let x = step as f32 / STEPS as f32;
        for y in [0.0, 1.0] {
            mesh.colored_vertex(pad.lerp_inside([x, y]), color_at(x, y));
        }
    }
    (0..2 * STEPS).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
    let (hue, saturation, _) = hsv_from_rgb(color.to_array().map(gamma_from_linear));
    ui.painter().circle(
        pad.lerp_inside([hue, saturation]),
        5.0,
        color_at(hue, saturation),
        Stroke::new(2.0, theme::WELL),
    );
}
