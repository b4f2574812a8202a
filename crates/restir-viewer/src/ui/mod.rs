//! The panels and the picture.

mod bars;
mod browser;
mod keys;
mod lights;
mod overlays;
mod picture;
mod settings;
mod steering;
mod theme;
mod times;
mod widgets;

pub use browser::Browser;
pub use theme::{BACKDROP, apply_theme};

use crate::app::App;
use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};
use steering::Steering;

/// Multiples of 12, which come to whole pixels at every usual scale.
const BAR_HEIGHT: f32 = 36.0;
const PANEL_WIDTH: f32 = 300.0;
/// What the panels add to the picture's width and height, in points.
pub const CHROME: [f32; 2] = [PANEL_WIDTH, 2.0 * BAR_HEIGHT];

/// What is open, and where.
pub struct Layout {
    pub panel: bool,
    pub help: bool,
    pub mark_lamps: bool,
    pub browser: Option<Browser>,
    /// The share of the picture's width that is left of the split.
    pub split: f32,
    /// In pixels.
    pub picture_size: [u32; 2],
    pub steering: Steering,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            panel: true,
            help: false,
            mark_lamps: false,
            browser: None,
            split: 0.5,
            picture_size: [1, 1],
            steering: Steering::default(),
        }
    }
}

pub fn show(root: &mut Ui, app: &mut App) {
    let context = root.ctx().clone();
    if let Some(file) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
        app.layout.browser = None;
        app.open(Some(file));
    }
    let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 0));
    let fixed = |panel: Panel, size| panel.exact_size(size).resizable(false).show_separator_line(false).frame(frame);
    fixed(Panel::top("top"), BAR_HEIGHT).show(root, |ui| bars::top(ui, app));
    fixed(Panel::bottom("bottom"), BAR_HEIGHT).show(root, |ui| bars::bottom(ui, app));
    if app.layout.panel {
        fixed(Panel::right("side"), PANEL_WIDTH).show(root, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                settings::show(ui, app);
                lights::list(ui, app);
                times::show(ui, app);
                settings::warnings(ui, app);
            })
        });
    }
    let area = CentralPanel::no_frame().show(root, |ui| picture::show(ui, app)).inner;
    // After the picture, whose size some actions need.
    keys::obey(&context, app);
    lights::editor(&context, area, app);
    overlays::show(&context, area, app);
    keys::help(&context, &mut app.layout.help);
    browser::show(&context, app);
}
