//! The list of lights, and the card that edits one.

use super::{
    keys, theme,
    widgets::{self, row, section},
};
use crate::{
    app::{Action, App},
    edits::{Emitter, Glow},
};
use egui::{Align, Area, Button, Context, Label, Layout, Rect, RichText, ScrollArea, Slider, Ui, vec2};
use restir::Scene;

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
    row(ui, "Colour", "", |ui| {
        let mut color = glow.color.to_array();
        if ui.color_edit_button_rgb(&mut color).changed() {
            glow.color = color.into();
        }
        ui.checkbox(&mut glow.on, "On").on_hover_text(keys::hint(ui.ctx(), "Switch it", Action::SwitchLight));
    });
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
