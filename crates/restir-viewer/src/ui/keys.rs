//! The keys, and the help that lists them.

use super::theme;
use crate::app::{Action, App};
use egui::{Context, Event, Grid, Key, KeyboardShortcut, Modal, Modifiers, RichText, ScrollArea, Ui};
use restir::glam::Vec3;

const PLAIN: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// An entry with no description is left out of the help.
type Binding = (Modifiers, Key, Action, &'static str);

const CAMERA: &[Binding] = &[
    (PLAIN, Key::F, Action::FrameAll, "Frame everything"),
    (PLAIN, Key::Home, Action::FrameAll, ""),
    (PLAIN, Key::C, Action::NextCamera, "The scene's cameras"),
    (PLAIN, Key::Num0, Action::NextCamera, ""),
    (PLAIN, Key::Num1, Action::LookAlong(Vec3::NEG_Z), "From the front"),
    (PLAIN, Key::Num3, Action::LookAlong(Vec3::NEG_X), "From the right"),
    (PLAIN, Key::Num7, Action::LookAlong(Vec3::NEG_Y), "From above"),
    (PLAIN, Key::Num5, Action::SwitchProjection, "Perspective or orthographic"),
];

const PICTURE: &[Binding] = &[
    (PLAIN, Key::Space, Action::PlayOrPause, "Play or pause"),
    (PLAIN, Key::Backspace, Action::Rewind, "Back to the start"),
    (PLAIN, Key::V, Action::NextView, "Normals, albedo and other views"),
    (PLAIN, Key::B, Action::Split, "Split between two presets"),
    (PLAIN, Key::R, Action::Accumulate, "Stay in real time at rest"),
    (PLAIN, Key::G, Action::Denoise, "Denoise, or show the grain"),
    (PLAIN, Key::L, Action::MarkLamps, "Mark the lamps"),
    (PLAIN, Key::X, Action::SwitchLight, "Switch the chosen light"),
    (PLAIN, Key::Escape, Action::Dismiss, ""),
];

const WINDOW: &[Binding] = &[
    (COMMAND, Key::O, Action::Browse, "Open a scene"),
    (COMMAND, Key::R, Action::Reload, "Reload it"),
    (COMMAND, Key::S, Action::Screenshot("png"), "Save a PNG"),
    (PLAIN, Key::F12, Action::Screenshot("png"), ""),
    (COMMAND, Key::E, Action::Screenshot("exr"), "Save an EXR"),
    (COMMAND, Key::C, Action::CopyCommand, "Copy the render command"),
    (PLAIN, Key::N, Action::Panel, "Show or hide the panel"),
    (PLAIN, Key::H, Action::Help, "This help"),
    (PLAIN, Key::F1, Action::Help, ""),
    (PLAIN, Key::Questionmark, Action::Help, ""),
    (COMMAND, Key::Q, Action::Quit, "Quit"),
];

const GESTURES: &[(&str, &str)] = &[
    ("Drag", "Orbit (left or middle button)"),
    ("Shift+drag", "Pan"),
    ("Scroll, Ctrl+drag", "Zoom"),
    ("Double-click", "Orbit that point"),
    ("Right-drag", "Look around; scroll sets the speed"),
    ("W A S D, Q E", "Fly, sink and rise; Shift hurries"),
    ("Click", "Edit a light"),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    [CAMERA, PICTURE, WINDOW].into_iter().flatten()
}

fn spelled(context: &Context, &(modifiers, key, ..): &Binding) -> String {
    context.format_shortcut(&KeyboardShortcut::new(modifiers, key))
}

/// A tooltip that ends with the action's key.
pub fn hint(context: &Context, text: &str, action: Action) -> String {
    let binding = bindings().find(|binding| binding.2 == action);
    binding.map_or_else(|| text.to_owned(), |binding| format!("{text} ({})", spelled(context, binding)))
}

pub fn obey(context: &Context, app: &mut App) {
    let typing = context.text_edit_focused() || app.layout.browser.is_some();
    for event in context.input(|input| input.events.clone()) {
        let pressed = match event {
            Event::Key { key, modifiers, pressed: true, repeat: false, .. } if !modifiers.alt => {
                (modifiers.command, key)
            }
            Event::Copy => (true, Key::C),
            _ => continue,
        };
        let action = bindings().find(|binding| (binding.0.command, binding.1) == pressed).map(|binding| binding.2);
        // Escape closes the help, and should do no more.
        let closes_help = app.layout.help && action == Some(Action::Dismiss);
        if let Some(action) = action.filter(|&action| (!typing || action == Action::Quit) && !closes_help) {
            app.act(action);
            context.request_repaint();
        }
    }
}

pub fn help(context: &Context, open: &mut bool) {
    if !*open {
        return;
    }
    let described = |bindings: &[Binding]| -> Vec<_> {
        bindings.iter().filter(|it| !it.3.is_empty()).map(|it| (spelled(context, it), it.3)).collect()
    };
    let gestures = GESTURES.iter().map(|&(gesture, effect)| (gesture.to_owned(), effect)).collect();
    let columns = [
        [("Mouse", gestures), ("Camera", described(CAMERA))],
        [("Picture", described(PICTURE)), ("Window", described(WINDOW))],
    ];
    let modal = Modal::new(egui::Id::unique("help")).frame(theme::card().inner_margin(22)).show(context, |ui| {
        let room = context.content_rect().size() - egui::Vec2::splat(60.0);
        ui.set_max_size(room);
        ScrollArea::both().max_width(room.x).max_height(room.y).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 32.0;
                columns.iter().enumerate().for_each(|(index, groups)| column(ui, index, groups));
            })
        });
    });
    *open = !modal.should_close();
}

fn column(ui: &mut Ui, index: usize, groups: &[(&str, Vec<(String, &str)>)]) {
    Grid::new(("help", index)).spacing([16.0, 1.0]).show(ui, |ui| {
        for (position, (title, lines)) in groups.iter().enumerate() {
            if position > 0 {
                ui.end_row();
            }
            ui.label(RichText::new(*title).heading().color(theme::ACCENT));
            ui.end_row();
            for (keys, effect) in lines {
                ui.label(keys);
                ui.weak(*effect);
                ui.end_row();
            }
        }
    });
}
