//! The pieces that panels are made of.

use super::theme;
use crate::labels::Labelled;
use egui::{Align, CollapsingHeader, ComboBox, Label, Layout, Response, RichText, Slider, Ui, vec2};

const LABEL_WIDTH: f32 = 96.0;
const VALUE_WIDTH: f32 = 58.0;

pub fn section(ui: &mut Ui, title: &str, open: bool, contents: impl FnOnce(&mut Ui)) {
    let heading = RichText::new(title.to_uppercase()).small().extra_letter_spacing(1.0).color(theme::ACCENT);
    CollapsingHeader::new(heading).default_open(open).show_unindented(ui, |ui| {
        contents(ui);
        ui.add_space(2.0);
    });
    ui.add(egui::Separator::default().spacing(1.0));
}

/// A label, which explains itself under the pointer, and a control that takes the rest of the line.
pub fn row<T>(ui: &mut Ui, label: &str, hint: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            let label = ui.add(Label::new(RichText::new(label).color(theme::FAINT)).truncate());
            if !hint.is_empty() {
                label.on_hover_text(hint);
            }
        });
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().button_padding.x = 4.0;
        ui.push_id(label, control).inner
    });
    line.inner
}

/// It leaves alone a value that came from outside its range.
pub fn slider(ui: &mut Ui, label: &str, hint: &str, slider: Slider) -> Response {
    row(ui, label, hint, |ui| ui.add(slider.clamping(egui::SliderClamping::Edits)))
}

pub fn menu(ui: &mut Ui, text: &str, entries: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().button_padding.x = 8.0;
    let menu = ComboBox::from_id_salt("menu").width(ui.available_width()).height(320.0).truncate();
    menu.selected_text(text).show_ui(ui, entries);
}

/// Returns the value that was clicked, if any.
pub fn entries<T: Labelled>(ui: &mut Ui, current: Option<T>) -> Option<T> {
    let mut chosen = None;
    for &(value, label, hint) in T::ALL {
        if ui.selectable_label(current == Some(value), label).on_hover_text(hint).clicked() {
            chosen = Some(value);
        }
    }
    chosen
}

pub fn choice<T: Labelled>(ui: &mut Ui, label: &str, hint: &str, value: &mut T) {
    row(ui, label, hint, |ui| menu(ui, value.label(), |ui| *value = entries(ui, Some(*value)).unwrap_or(*value)));
}

/// With its thousands set apart.
pub fn count(number: u64, noun: &str) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if number == 1 { "" } else { "s" })
}

/// About three figures of a number of any size.
pub fn short(value: f64, _decimals: std::ops::RangeInclusive<usize>) -> String {
    match value.abs() {
        0.0 | 100.0..1e5 => format!("{value:.0}"),
        1.0..100.0 => format!("{value:.1}"),
        0.01..1.0 => format!("{value:.3}"),
        _ => format!("{value:.1e}"),
    }
}
