//! What floats over the picture: progress, notices and errors.

use super::theme;
use crate::{app::App, messages::Trouble};
use egui::{Align2, Area, Context, Id, Label, Order, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, vec2};
use std::time::Duration;

const NOTICE_TIME: Duration = Duration::from_secs(6);

pub fn show(context: &Context, area: Rect, app: &mut App) {
    let card = |id: Id, anchor: Align2| Area::new(id).pivot(anchor).fixed_pos(anchor.pos_in_rect(&area.shrink(14.0)));
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = context.layer_painter(egui::LayerId::new(Order::Foreground, Id::unique("outline")));
        painter.rect_stroke(area.shrink(8.0), 8, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
        float(context, area, card(Id::unique("drop"), Align2::CENTER_CENTER), |ui| drop(ui.heading("Drop to open")));
    } else if let Some((doing, since)) = &app.busy {
        let anchor = if app.session.is_some() { Align2::CENTER_TOP } else { Align2::CENTER_CENTER };
        float(context, area, card(Id::unique("busy"), anchor), |ui| progress(ui, doing, since.elapsed()));
    } else if let Some(session) = app.session.as_ref().filter(|it| it.frame.is_none() && app.troubles.is_empty()) {
        let waited = session.opened_at.elapsed();
        float(context, area, card(Id::unique("busy"), Align2::CENTER_CENTER), |ui| progress(ui, "Rendering", waited));
    }
    if !app.troubles.is_empty() {
        float(context, area, card(Id::unique(&app.troubles), Align2::CENTER_BOTTOM), |ui| troubles(ui, app));
    } else if let Some((text, since)) = &app.notice
        && let Some(left) = NOTICE_TIME.checked_sub(since.elapsed())
    {
        context.request_repaint_after(left);
        let (heading, detail) = text.split_once('\n').unwrap_or((text, ""));
        float(context, area, card(Id::unique(text), Align2::CENTER_BOTTOM).interactable(false), |ui| {
            ui.label(heading);
            if !detail.is_empty() {
                ui.label(RichText::new(detail).monospace().weak());
            }
        });
    }
}

fn float(context: &Context, area: Rect, card: Area, contents: impl FnOnce(&mut Ui)) {
    card.fade_in(false).show(context, |ui| {
        ui.set_max_width((area.width() - 28.0).clamp(260.0, 720.0));
        theme::card().show(ui, contents);
    });
}

/// No step knows how long it will take, so the bar only shows that it is going on.
fn progress(ui: &mut Ui, doing: &str, elapsed: Duration) {
    ui.ctx().request_repaint_after(Duration::from_millis(120));
    let seconds = elapsed.as_secs_f32();
    let waited = if seconds < 2.0 { String::new() } else { format!(" {seconds:.0} s") };
    ui.set_width(300.0_f32.min(ui.available_width()));
    ui.add(Label::new(format!("{doing}…{waited}")).wrap());
    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), Sense::hover());
    let centre = track.lerp_inside([0.5 - 0.375 * (2.0 * seconds).cos(), 0.5]);
    ui.painter().rect_filled(track, 2, theme::RAISED);
    ui.painter().rect_filled(Rect::from_center_size(centre, track.size() * vec2(0.25, 1.0)), 2, theme::ACCENT);
}

fn troubles(ui: &mut Ui, app: &mut App) {
    let has_scene = app.session.is_some();
    app.troubles.retain(|trouble, message| {
        let (heading, outlook) = match trouble {
            Trouble::Scene if has_scene => ("The scene could not be opened", "The last good one is still shown."),
            Trouble::Scene => ("The scene could not be opened", "Save it again and it will load, or open another."),
            Trouble::Shaders => ("The shaders did not compile", "The last good ones are still in use."),
            Trouble::Rendering => ("Rendering has stopped", "Any change tries again."),
            Trouble::Output => ("That did not work", ""),
        };
        ui.label(RichText::new(heading).heading().color(theme::BAD));
        ScrollArea::vertical().id_salt(trouble).max_height(200.0).min_scrolled_height(200.0).show(ui, |ui| {
            ui.add(Label::new(RichText::new(message.trim_end()).monospace()).wrap());
        });
        let footer = ui.horizontal_wrapped(|ui| {
            let dismissed = has_scene && ui.button("Dismiss").clicked();
            ui.weak(outlook);
            dismissed
        });
        !footer.inner
    });
}
