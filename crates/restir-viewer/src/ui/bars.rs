//! The bars above and below the picture.

use super::{keys, theme, widgets::count};
use crate::{
    app::{Action, App, Session},
    clock::Clock,
};
use egui::{Align, Button, Label, Layout, ProgressBar, Rect, RichText, Sense, Shape, Slider, Stroke, Ui, vec2};

/// In a narrower bar, only what matters most is shown.
const ROOMY_WIDTH: f32 = 700.0;

pub fn top(ui: &mut Ui, app: &mut App) {
    let roomy = ui.available_width() > ROOMY_WIDTH;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let buttons = [
            ("Panel", Action::Panel, "Show or hide the settings", true),
            ("Help", Action::Help, "The mouse and the keys", true),
            ("Copy command", Action::CopyCommand, "Copy the restir render command for this view", roomy),
            ("Screenshot", Action::Screenshot("png"), "Save the picture in the working folder", roomy),
            ("Open…", Action::Browse, "Open a scene. You can also drop a file on the window", true),
        ];
        for (label, action, hint, _) in buttons.into_iter().filter(|button| button.3) {
            if ui.button(label).on_hover_text(keys::hint(ui.ctx(), hint, action)).clicked() {
                app.act(action);
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.label(RichText::new("restir").heading().color(theme::ACCENT));
            ui.add_space(6.0);
            ui.add(Label::new(app.name()).truncate());
            if let Some(frame) = app.session.as_ref().and_then(|session| session.frame.as_ref()).filter(|_| roomy) {
                let counts = [count(frame.lights, "light"), count(frame.request.stage.triangles, "triangle")];
                ui.add_space(6.0);
                ui.add(Label::new(RichText::new(counts.join(" · ")).weak()).truncate());
            }
        });
    });
}

pub fn bottom(ui: &mut Ui, app: &mut App) {
    let Some(session) = &mut app.session else { return };
    let mut action = None;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let size = vec2(super::PANEL_WIDTH - 20.0, ui.available_height());
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            status(ui, session);
        });
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if session.stage.duration > 0.0 && ui.available_width() > 140.0 {
                action = timeline(ui, session);
            }
        });
    });
    action.into_iter().for_each(|action| app.act(action));
}

fn status(ui: &mut Ui, session: &Session) {
    let Some(frame) = &session.frame else { return };
    let [width, height] = frame.pictures[0].resolution();
    let wanted = session.controls.frames;
    let (state, fraction, color) = match frame.rest {
        _ if frame.is_finished() => ("Finished".into(), 1.0, theme::GOOD),
        Some((frames, _)) => (format!("Frame {frames} of {wanted}"), frames as f32 / wanted as f32, theme::ACCENT),
        None => (format!("Real time, {:.0} ms", frame.frame_ms), 0.0, theme::WELL),
    };
    ui.label(state);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add(ProgressBar::new(fraction).desired_width(58.0).desired_height(5.0).fill(color));
        ui.weak(format!("{width} × {height}"));
    });
}

fn timeline(ui: &mut Ui, session: &mut Session) -> Option<Action> {
    let (playing, duration) = (session.clock.is_playing(), session.stage.duration);
    let button = ui.add(Button::new("").min_size(vec2(32.0, 22.0)).sense(Sense::CLICK));
    let centre = button.rect.center();
    if playing {
        for x in [-3.0, 3.0] {
            ui.painter().rect_filled(Rect::from_center_size(centre + vec2(x, 0.0), vec2(3.0, 11.0)), 0, theme::TEXT);
        }
    } else {
        let corners = [vec2(-4.0, -6.0), vec2(6.0, 0.0), vec2(-4.0, 6.0)].map(|offset| centre + offset);
        ui.painter().add(Shape::convex_polygon(corners.into(), theme::TEXT, Stroke::NONE));
    }
    let mut time = session.time();
    ui.spacing_mut().slider_width = ui.available_width() - 86.0;
    ui.spacing_mut().interact_size.x = 66.0;
    let slider = Slider::new(&mut time, 0.0..=duration).clamping(egui::SliderClamping::Never);
    if ui.add(slider.smart_aim(false).fixed_decimals(2).suffix(" s")).changed() {
        session.clock = Clock::paused(if time.is_finite() { time } else { 0.0 });
    }
    let hint = keys::hint(ui.ctx(), "Play or pause", Action::PlayOrPause);
    button.on_hover_text(hint).clicked().then_some(Action::PlayOrPause)
}
