//! The time of each pass, and a graph of the last frames.

use super::{theme, widgets::section};
use crate::app::{App, TIMES_KEPT, Times};
use egui::{Align, Align2, Color32, FontId, Label, Layout, Mesh, Rect, RichText, Sense, Ui, vec2};
use std::collections::VecDeque;

const COLORS: [(&str, Color32); 11] = [
    ("primary", Color32::from_rgb(96, 150, 232)),
    ("learn", Color32::from_rgb(172, 132, 232)),
    ("presample", Color32::from_rgb(228, 128, 186)),
    ("candidates", theme::ACCENT),
    ("temporal", theme::GOOD),
    ("spatial", Color32::from_rgb(84, 196, 208)),
    ("shade", Color32::from_rgb(236, 116, 96)),
    ("accumulate", Color32::from_rgb(196, 200, 120)),
    ("denoise_history", Color32::from_rgb(176, 140, 108)),
    ("denoise_filter", Color32::from_rgb(226, 204, 176)),
    ("antialias", Color32::from_rgb(150, 178, 200)),
];

fn color(pass: &str) -> Color32 {
    COLORS.iter().find(|(name, _)| *name == pass).map_or(theme::FAINT, |&(_, color)| color)
}

pub fn show(ui: &mut Ui, app: &App) {
    let Some(session) = &app.session else { return };
    section(ui, "Timing", true, |ui| {
        let (Some(latest), Some(frame)) = (session.times.back(), &session.frame) else { return };
        graph(ui, &session.times);
        ui.spacing_mut().item_spacing = vec2(6.0, 0.0);
        ui.spacing_mut().interact_size.y = 15.0;
        for pair in latest.pass_ms.chunks(2) {
            ui.columns(2, |columns| {
                columns.iter_mut().zip(pair).for_each(|(ui, &(pass, time))| legend(ui, pass, time))
            });
        }
        ui.add_space(4.0);
        let device = format!("{} MB on {}", frame.gpu_bytes.div_ceil(1_000_000), app.adapter);
        ui.add(Label::new(RichText::new(device).small().weak()).truncate());
    });
}

fn legend(ui: &mut Ui, pass: &str, milliseconds: f32) {
    ui.horizontal(|ui| {
        let (swatch, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
        ui.painter().rect_filled(swatch, 2, color(pass));
        ui.label(RichText::new(pass.replace('_', " ")).small().weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(6.0);
            ui.small(format!("{milliseconds:.0$}", if milliseconds < 10.0 { 2 } else { 1 }));
        });
    });
}

/// Each bar is a frame's wall time, with its passes stacked inside.
fn graph(ui: &mut Ui, times: &VecDeque<Times>) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 56.0), Sense::hover());
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 4, theme::WELL);
    // One stall must not flatten the rest.
    let mut sorted: Vec<_> = times.iter().map(|times| times.frame_ms).collect();
    sorted.sort_by(f32::total_cmp);
    let points_per_ms = 0.7 * area.height() / sorted[sorted.len() * 19 / 20].max(1e-3);
    let width = area.width() / TIMES_KEPT as f32;
    let mut bars = Mesh::default();
    for (age, frame) in times.iter().rev().enumerate() {
        let right = area.right() - age as f32 * width;
        let mut bar = |from: f32, to: f32, color| {
            let heights = area.bottom() - to * points_per_ms..=area.bottom() - from * points_per_ms;
            bars.add_colored_rect(Rect::from_x_y_ranges(right - width..=right, heights), color);
        };
        let mut below = 0.0;
        for &(pass, milliseconds) in &frame.pass_ms {
            bar(below, below + milliseconds, color(pass));
            below += milliseconds;
        }
        bar(below, frame.frame_ms.max(below), theme::RAISED);
    }
    painter.add(bars);
    let text = format!("{:.1} ms a frame", times.back().map_or(0.0, |times| times.frame_ms));
    painter.text(area.min + vec2(6.0, 3.0), Align2::LEFT_TOP, text, FontId::proportional(11.5), theme::TEXT);
}
