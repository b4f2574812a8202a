//! Turns the mouse and the keys into moves of the camera.
//!
//! It reads events one by one. egui's summary of a frame would lose a drag that began and ended between two paintings,
//! which on a slow adapter is any quick one.

use crate::navigator::Navigator;
use egui::{Context, Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect};
use restir::glam::{Vec2, Vec3};
use std::time::Instant;

const ORBIT_RADIANS_PER_POINT: f32 = 0.006;
const LOOK_RADIANS_PER_POINT: f32 = 0.003;
const ZOOM_PER_POINT: f32 = 0.003;
const POINTS_PER_NOTCH: f32 = 40.0;
/// A press that strays less than this is a click.
const CLICK_POINTS: f32 = 4.0;
const HURRY: f32 = 4.0;

/// By where the keys lie, whatever the keyboard's layout.
const FLIGHT: [(Key, Vec3); 10] = [
    (Key::W, Vec3::NEG_Z),
    (Key::A, Vec3::NEG_X),
    (Key::S, Vec3::Z),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
    (Key::ArrowUp, Vec3::NEG_Z),
    (Key::ArrowLeft, Vec3::NEG_X),
    (Key::ArrowDown, Vec3::Z),
    (Key::ArrowRight, Vec3::X),
];

#[derive(Default)]
pub struct Steering {
    drag: Option<Drag>,
    held: [bool; FLIGHT.len()],
    flown_at: Option<Instant>,
}

struct Drag {
    button: PointerButton,
    modifiers: Modifiers,
    last: Pos2,
    has_moved: bool,
}

impl Steering {
    pub fn is_active(&self) -> bool {
        self.drag.as_ref().is_some_and(|drag| drag.has_moved) || self.held.contains(&true)
    }

    /// `is_free` says whether a place shows nothing but the picture. Returns where that was clicked, if it was.
    pub fn steer(
        &mut self,
        context: &Context,
        area: Rect,
        is_free: impl Fn(Pos2) -> bool,
        navigator: &mut Navigator,
    ) -> Option<Pos2> {
        let (events, pointer) = context.input(|input| (input.events.clone(), input.pointer.latest_pos()));
        let hovered = pointer.is_some_and(&is_free);
        let mut clicked = None;
        for event in &events {
            match *event {
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if self.drag.is_none() && is_free(pos) =>
                {
                    self.drag = Some(Drag { button, modifiers, last: pos, has_moved: false });
                }
                Event::PointerButton { pos, button, pressed: false, .. } => {
                    let ended = self.drag.take_if(|drag| drag.button == button);
                    if ended.is_some_and(|drag| !drag.has_moved && button == PointerButton::Primary) {
                        clicked = Some(pos);
                    }
                }
                Event::PointerMoved(pos) => self.drag.iter_mut().for_each(|drag| drag.follow(pos, area, navigator)),
                Event::MouseWheel { unit, delta, .. } => {
                    let points = delta.y * if unit == MouseWheelUnit::Point { 1.0 } else { POINTS_PER_NOTCH };
                    let factor = (points * ZOOM_PER_POINT).exp();
                    if self.drag.as_ref().is_some_and(|drag| drag.button == PointerButton::Secondary) {
                        navigator.speed *= factor * factor;
                    } else if hovered && points != 0.0 {
                        navigator.zoom(factor);
                    }
                }
                Event::Zoom(factor) if hovered && factor > 0.0 => navigator.zoom(factor),
                Event::WindowFocused(false) => *self = Self::default(),
                _ => {}
            }
        }
        self.fly(context, &events, navigator);
        clicked
    }

    fn fly(&mut self, context: &Context, events: &[Event], navigator: &mut Navigator) {
        let listening =
            !context.egui_wants_keyboard_input() && context.memory(|memory| memory.top_modal_layer().is_none());
        // A tap between two paintings moves a little too.
        let mut active = self.held;
        for event in events {
            let Event::Key { key, physical_key, pressed, modifiers, repeat: false } = *event else { continue };
            if let Some(index) = FLIGHT.iter().position(|&(flight, _)| flight == physical_key.unwrap_or(key)) {
                self.held[index] = pressed && listening && !modifiers.command && !modifiers.alt;
                active[index] |= self.held[index];
            }
        }
        if active.contains(&true) {
            let direction = FLIGHT.iter().zip(active).filter_map(|(&(_, way), active)| active.then_some(way)).sum();
            let seconds = self.flown_at.map_or(1.0 / 60.0, |at| at.elapsed().as_secs_f32().min(0.25));
            navigator
                .fly(direction, if context.input(|input| input.modifiers.shift) { HURRY * seconds } else { seconds });
            context.request_repaint();
        }
        self.flown_at = self.held.contains(&true).then(Instant::now);
    }
}

impl Drag {
    fn follow(&mut self, to: Pos2, area: Rect, navigator: &mut Navigator) {
        let step = Vec2::new(to.x - self.last.x, to.y - self.last.y);
        if !self.has_moved && step.length() < CLICK_POINTS {
            return;
        }
        (self.last, self.has_moved) = (to, true);
        match self.button {
            PointerButton::Secondary => navigator.look(step * LOOK_RADIANS_PER_POINT),
            _ if self.modifiers.shift => navigator.pan(step / area.height().max(1.0)),
            _ if self.modifiers.command => navigator.zoom((-2.0 * step.y * ZOOM_PER_POINT).exp()),
            _ => navigator.orbit(step * ORBIT_RADIANS_PER_POINT),
        }
    }
}
