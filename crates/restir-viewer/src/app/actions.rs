//! What buttons and keys do.

use super::{App, Session};
use crate::{
    clock::Clock,
    command::render_command,
    edits::{Emitter, Glow},
    file_names::unused_path,
    labels::Labelled,
    messages::{Order, Trouble},
    navigator::Navigator,
    ui::Browser,
};
use restir::{Camera, Id, Preset, glam::Vec3};
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Browse,
    Reload,
    /// With this extension.
    Screenshot(&'static str),
    CopyCommand,
    Quit,
    Help,
    Panel,
    MarkLamps,
    Dismiss,
    FrameAll,
    NextCamera,
    LookAlong(Vec3),
    SwitchProjection,
    PlayOrPause,
    Rewind,
    NextView,
    Split,
    Accumulate,
    Denoise,
    SwitchLight,
}

impl App {
    pub fn act(&mut self, action: Action) {
        self.notice.take_if(|_| action == Action::Dismiss);
        let layout = &mut self.layout;
        match action {
            Action::Browse => self.layout.browser = Some(Browser::beside(self.path().as_deref())),
            Action::Reload => self.open(self.path()),
            Action::Screenshot(extension) => self.screenshot(extension),
            Action::CopyCommand => self.copy_command(),
            Action::Quit => self.quitting = true,
            Action::Help => layout.help = !layout.help,
            Action::Panel => layout.panel = !layout.panel,
            Action::MarkLamps => layout.mark_lamps = !layout.mark_lamps,
            Action::FrameAll => self.order(Order::FrameAll),
            Action::Dismiss if !self.troubles.is_empty() && self.session.is_some() => self.troubles.clear(),
            _ => self.session.iter_mut().for_each(|session| session.act(action)),
        }
    }

    fn screenshot(&mut self, extension: &'static str) {
        if self.session.is_some() {
            let stem = Path::new(&self.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
            self.troubles.remove(&Trouble::Output);
            self.send_request();
            self.order(Order::Save { stem, extension, split: self.layout.split });
        }
    }

    fn copy_command(&mut self) {
        let Some(session) = &self.session else { return };
        let (request, output) = (session.request(&self.layout), unused_path("render", "png"));
        let command = render_command(&request, &session.navigator.camera, &output);
        let copied = command.and_then(|command| match self.clipboard.set_text(&command) {
            Ok(()) => Ok(command),
            Err(error) => Err(format!("cannot reach the clipboard: {error}. The command is:\n{command}")),
        });
        match copied {
            Ok(command) => self.notify(format!("Copied the command\n{command}")),
            Err(message) => drop(self.troubles.insert(Trouble::Output, message)),
        }
    }
}

impl Session {
    fn act(&mut self, action: Action) {
        let (controls, duration) = (&mut self.controls, self.stage.duration);
        match action {
            Action::Dismiss => self.selected = None,
            Action::NextCamera => {
                let ids = || self.stage.staged.scene.cameras.iter().map(|(id, _)| id);
                let next = ids().skip_while(|&id| Some(id) != self.navigator.following).nth(1).or(ids().next());
                next.into_iter().for_each(|id| self.use_camera(id));
            }
            Action::LookAlong(direction) => self.navigator.look_along(direction),
            Action::SwitchProjection => self.navigator.switch_projection(),
            Action::PlayOrPause if self.clock.is_playing() => self.clock = Clock::paused(self.time()),
            Action::PlayOrPause if duration > 0.0 => self.clock = Clock::playing(self.time()),
            Action::Rewind => self.clock = Clock::paused(0.0),
            Action::NextView => controls.common.show = controls.common.show.next(),
            Action::Split => {
                let rival = if controls.preset == Preset::Default { Preset::Paper } else { Preset::Default };
                controls.rival = controls.rival.xor(Some(rival));
            }
            Action::Accumulate => controls.accumulate = !controls.accumulate,
            Action::Denoise => controls.common.denoise = !controls.common.denoise,
            Action::SwitchLight => {
                let Some((emitter, mut glow)) = self.selected.and_then(|it| Some((it, self.glow(it)?))) else { return };
                glow.on = !glow.on;
                self.edits.insert(emitter, glow);
            }
            _ => {}
        }
    }

    pub fn use_camera(&mut self, id: Id<Camera>) {
        if let Some(camera) = self.stage.staged.scene.cameras.get(id) {
            self.navigator = Navigator::new(&self.stage, camera, Some(id));
        }
    }

    /// As the user has set it, or else as it is now.
    pub fn glow(&self, emitter: Emitter) -> Option<Glow> {
        let unedited = self.frame.as_ref().filter(|frame| !frame.request.edits.contains_key(&emitter));
        let scene = unedited.map_or(&self.stage.staged.scene, |frame| &frame.scene);
        self.edits.get(&emitter).copied().or_else(|| emitter.glow(scene))
    }
}
