//! Choosing a file. It is drawn here, since on Linux a native dialog needs a service that not every desktop has.

use super::theme;
use crate::app::App;
use egui::{Button, Context, Key, Modal, RichText, ScrollArea, TextEdit, Ui};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const EXTENSIONS: [&str; 4] = ["glb", "gltf", "obj", "toml"];

pub struct Browser {
    folder: PathBuf,
    /// Folders first, each with whether it is a file.
    entries: Result<Vec<(bool, PathBuf)>, String>,
    typed: String,
}

enum Outcome {
    Open(Option<PathBuf>),
    Cancel,
}

impl Browser {
    /// In a file's folder, or else the working one.
    pub fn beside(file: Option<&Path>) -> Self {
        Self::at(file.and_then(Path::parent).filter(|folder| folder.is_dir()).unwrap_or(Path::new(".")))
    }

    fn at(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Self { entries: list(&folder).map_err(|error| error.to_string()), folder, typed: String::new() }
    }

    fn choose(&mut self, path: PathBuf) -> Option<Outcome> {
        if !path.is_dir() {
            return Some(Outcome::Open(Some(path)));
        }
        *self = Self::at(&path);
        None
    }

    fn show(&mut self, ui: &mut Ui) -> Option<Outcome> {
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 60.0).min(480.0));
        ui.label(RichText::new("Open a scene").heading().color(theme::ACCENT));
        ui.weak(self.folder.display().to_string());
        let field = TextEdit::singleline(&mut self.typed).hint_text("Type a name or a path").return_key(None);
        let field = ui.add(field.desired_width(f32::INFINITY).margin(5));
        if !field.has_focus() {
            field.request_focus();
        }
        let chosen = self.entries(ui, (room.y - 200.0).clamp(20.0, 280.0));
        ui.separator();
        let buttons = ui.horizontal(|ui| {
            let cancelled = ui.button("Cancel").clicked().then_some(Outcome::Cancel);
            cancelled.or(ui.button("Open the demo").clicked().then_some(Outcome::Open(None)))
        });
        buttons.inner.or_else(|| self.choose(chosen?))
    }

    /// Returns the one that was clicked. Enter takes what was typed, or else the first name that holds it.
    fn entries(&self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        let entries = self.entries.as_ref().map_err(|message| ui.colored_label(theme::BAD, message));
        let named = entries.into_iter().flatten().map(|(is_file, path)| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            (if *is_file { name.into_owned() } else { format!("{name}{MAIN_SEPARATOR}") }, path.as_path(), *is_file)
        });
        let typed = self.typed.to_lowercase();
        let parent = self.folder.parent().map(|parent| (format!("..{MAIN_SEPARATOR}"), parent, false));
        let rows: Vec<_> =
            parent.into_iter().chain(named).filter(|row| row.0.to_lowercase().contains(&typed)).collect();
        let mut clicked = None;
        let list = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
        list.show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, visible| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                for (name, path, is_file) in &rows[visible] {
                    let name = RichText::new(name).color(if *is_file { theme::TEXT } else { theme::FAINT });
                    if ui.add(Button::selectable(false, name).truncate()).clicked() {
                        clicked = Some(path.to_path_buf());
                    }
                }
            });
        });
        if ui.input(|input| input.key_pressed(Key::Enter)) && !typed.is_empty() {
            let path = self.folder.join(&self.typed);
            clicked = Some(rows.first().filter(|_| !path.exists()).map_or(path, |row| row.1.to_owned()));
        }
        clicked
    }
}

fn list(folder: &Path) -> std::io::Result<Vec<(bool, PathBuf)>> {
    let is_scene =
        |path: &Path| path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
    let visible = folder.read_dir()?.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut entries: Vec<_> = visible.map(|entry| (!entry.path().is_dir(), entry.path())).collect();
    entries.retain(|(is_file, path)| !is_file || is_scene(path));
    entries.sort_by_cached_key(|(is_file, path)| (*is_file, path.to_string_lossy().to_lowercase()));
    Ok(entries)
}

pub fn show(context: &Context, app: &mut App) {
    let Some(browser) = &mut app.layout.browser else { return };
    let modal = Modal::new(egui::Id::unique("browser"))
        .frame(theme::card().inner_margin(18))
        .show(context, |ui| browser.show(ui));
    if modal.should_close() || modal.inner.is_some() {
        app.layout.browser = None;
    }
    if let Some(Outcome::Open(path)) = modal.inner {
        app.open(path);
    }
}
