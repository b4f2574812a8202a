//! The thread that renders. It always works on the latest request, and sleeps when that is finished.

mod device;
mod pace;
mod pick;
mod side;
mod studio;
#[cfg(test)]
mod tests;

use crate::{
    file_names::{scene_name, unused_path},
    messages::{News, Order, Request, Stage, Tell, Trouble},
};
use device::{Device, Failure};
use restir::{Gpu, Rays, shaders::Shaders};
use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::JoinHandle,
    time::Duration,
};
use studio::Studio;

/// A device that is lost this often with no picture in between is given up on.
const MOST_RECOVERIES: u32 = 3;

/// What to render on.
#[derive(Clone)]
pub struct Hardware {
    pub adapter: Option<String>,
    pub rays: Rays,
    /// The time between two refreshes of the screen. Moving pictures come no faster.
    pub refresh: Duration,
}

pub struct Engine {
    hardware: Hardware,
    device: Device,
    /// The last that compiled.
    shaders: Shaders,
    stage: Option<Arc<Stage>>,
    /// Absent until there is a scene, and after the device is lost.
    studio: Option<Studio>,
    request: Option<Arc<Request>>,
    visible: bool,
    /// The request failed, and would again.
    stuck: bool,
    recoveries: u32,
    tell: Tell,
}

impl Engine {
    pub fn new(hardware: Hardware, tell: Tell) -> Result<Self, restir::Error> {
        Ok(Self {
            device: Device::open(&hardware, Shaders::default())?,
            hardware,
            shaders: Shaders::default(),
            stage: None,
            studio: None,
            request: None,
            visible: true,
            stuck: false,
            recoveries: 0,
            tell,
        })
    }

    pub fn adapter(&self) -> &restir::wgpu::AdapterInfo {
        &self.device.info
    }

    pub fn spawn(self) -> (Sender<Order>, JoinHandle<()>) {
        let (sender, orders) = mpsc::channel();
        (sender, std::thread::spawn(move || self.run(&orders)))
    }

    fn run(mut self, orders: &Receiver<Order>) {
        loop {
            let first = match self.wait() {
                Some(wait) => orders.recv_timeout(wait).ok(),
                None => Some(orders.recv().unwrap_or(Order::Stop)),
            };
            for order in first.into_iter().chain(orders.try_iter()) {
                if let Order::Stop = order {
                    return;
                }
                self.obey(order);
            }
            if self.wait() == Some(Duration::ZERO) {
                self.step();
            }
        }
    }

    /// How long until there is something to render, if there will be.
    fn wait(&self) -> Option<Duration> {
        let request = self.request.as_ref().filter(|_| self.visible && !self.stuck)?;
        self.studio.as_ref().map_or(Some(Duration::ZERO), |studio| studio.wait(request))
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Open(stage, reply) => drop(reply.send(self.open(stage))),
            Order::Show(request) if Some(&request.stage) == self.stage.as_ref() => {
                (self.request, self.stuck) = (Some(request), false);
            }
            Order::Show(_) | Order::Stop => {}
            Order::Visible(visible) => self.visible = visible,
            Order::Shaders(shaders) => self.use_shaders(shaders),
            Order::FindLight { at, reach } => self.ask(|studio| Ok(Some(News::Light(studio.find_light(at, reach)?)))),
            Order::FindSurface(at) => self.ask(|studio| Ok(studio.find_surface(at)?.map(News::Surface))),
            Order::FrameAll => self.ask(|studio| Ok(studio.framing().map(News::Framed))),
            Order::Save { stem, extension, split } => {
                let path = unused_path(&stem, extension);
                let path = std::path::absolute(&path).unwrap_or(path);
                let Some(request) = self.request.clone() else { return };
                self.ask(|studio| {
                    let saved = studio.picture(&request, split)?.save(&path);
                    Ok(Some(match saved {
                        Ok(()) => News::Notice(format!("Saved {}", path.display())),
                        Err(error) => News::Trouble(Trouble::Output, error.to_string()),
                    }))
                });
            }
        }
    }

    fn ask(&mut self, question: impl FnOnce(&mut Studio) -> Result<Option<News>, restir::Error>) {
        let Some(studio) = &mut self.studio else { return };
        match self.device.attempt(|| question(studio)) {
            Ok(answer) => answer.into_iter().for_each(&*self.tell),
            Err(failure) => self.fail(Trouble::Rendering, failure),
        }
    }

    fn build(&self, stage: &Arc<Stage>, gpu: &Gpu) -> Result<Studio, Failure> {
        let busy = |doing: String| (self.tell)(News::Busy(Some(doing)));
        let studio = self.device.attempt(|| {
            busy(format!("Preparing the rays and lights of {}", scene_name(stage.path.as_deref())));
            let studio = Studio::new(gpu, stage, &self.hardware, self.device.is_slow())?;
            busy("Compiling shaders".into());
            studio.warm_up().map(|()| studio)
        });
        (self.tell)(News::Busy(None));
        studio
    }

    fn open(&mut self, stage: Arc<Stage>) -> bool {
        match self.build(&stage, &self.device.gpu) {
            Ok(studio) => {
                (self.studio, self.stage, self.request) = (Some(studio), Some(stage.clone()), None);
                (self.tell)(News::Opened(stage));
                true
            }
            Err(failure) => {
                let message = format!("{}: {}", scene_name(stage.path.as_deref()), failure.message);
                self.fail(Trouble::Scene, Failure { message, ..failure });
                false
            }
        }
    }

    fn use_shaders(&mut self, shaders: Shaders) {
        let Some(stage) = &self.stage else { return };
        let gpu = self.device.gpu.with_shaders(shaders.clone());
        match self.build(stage, &gpu) {
            Ok(studio) => {
                self.device.gpu = gpu;
                (self.studio, self.shaders, self.stuck) = (Some(studio), shaders, false);
                (self.tell)(News::Mended(Trouble::Shaders));
                (self.tell)(News::Notice("Reloaded the shaders".into()));
            }
            Err(failure) => self.fail(Trouble::Shaders, failure),
        }
    }

    fn step(&mut self) {
        let Some(request) = self.request.clone() else { return };
        let studio = self.studio.take().map_or_else(|| self.build(&request.stage, &self.device.gpu), Ok);
        let stepped = studio.and_then(|studio| {
            let studio = self.studio.insert(studio);
            self.device.attempt(|| studio.step(&request))
        });
        match stepped {
            Ok(None) => {}
            Ok(Some(frame)) => {
                self.recoveries = 0;
                (self.tell)(News::Frame(Box::new(frame)));
            }
            Err(failure) => self.fail(Trouble::Rendering, failure),
        }
    }

    /// Opens a new device if this one is gone. The next step fills it.
    fn fail(&mut self, trouble: Trouble, mut failure: Failure) {
        if failure.device_lost {
            self.studio = None;
            self.recoveries += 1;
            match Device::open(&self.hardware, self.shaders.clone()) {
                Ok(device) => self.device = device,
                Err(error) => failure.message = format!("{}; then {error}", failure.message),
            }
            if trouble == Trouble::Rendering && self.recoveries <= MOST_RECOVERIES {
                return (self.tell)(News::Notice("The graphics device was lost, and has been opened again".into()));
            }
        }
        if trouble == Trouble::Rendering {
            self.stuck = true;
            self.studio.iter_mut().for_each(Studio::forget);
        }
        (self.tell)(News::Trouble(trouble, failure.message));
    }
}
