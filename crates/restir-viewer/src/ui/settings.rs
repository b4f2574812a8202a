//! The side panel's settings.

use super::{
    keys,
    widgets::{self, choice, menu, row, section, slider},
};
use crate::{
    app::{Action, App, Session},
    controls::Controls,
    labels::Labelled,
};
use egui::{Checkbox, DragValue, Slider, Ui};
use restir::{Projection, Sampling};

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(session) = &mut app.session else { return };
    let mut action = None;
    section(ui, "Render", true, |ui| render(ui, &mut session.controls));
    section(ui, "Picture", true, |ui| picture(ui, session));
    section(ui, "Camera", false, |ui| action = camera(ui, session));
    section(ui, "Sampling", false, |ui| sampling(ui, &mut session.controls));
    action.into_iter().for_each(|action| app.act(action));
}

pub fn warnings(ui: &mut Ui, app: &App) {
    let Some(session) = &app.session else { return };
    let warnings = &session.stage.staged.scene.warnings;
    if !warnings.is_empty() {
        section(ui, &widgets::count(warnings.len() as u64, "warning"), false, |ui| {
            for warning in warnings {
                ui.weak(&warning.message);
            }
        });
    }
}

pub fn preset_name(controls: &Controls) -> String {
    format!("{}{}", controls.preset.label(), if controls.is_custom() { ", changed" } else { "" })
}

fn render(ui: &mut Ui, controls: &mut Controls) {
    row(ui, "Preset", "A set of the settings under Sampling", |ui| {
        menu(ui, &preset_name(controls), |ui| {
            widgets::entries(ui, Some(controls.preset)).into_iter().for_each(|preset| controls.choose(preset));
        });
    });
    let hint = keys::hint(ui.ctx(), "Shows another preset on the right of a split that you can drag", Action::Split);
    row(ui, "Compare with", &hint, |ui| {
        menu(ui, controls.rival.map_or("Nothing", Labelled::label), |ui| {
            ui.selectable_value(&mut controls.rival, None, "Nothing");
            controls.rival = widgets::entries(ui, controls.rival).or(controls.rival);
        });
    });
    let frames = Slider::new(&mut controls.frames, 1..=65_536).logarithmic(true);
    slider(ui, "Frames", "At rest, rendering stops after this many", frames);
    ui.horizontal(|ui| {
        let hint = "At rest, average frames. Turn it off to see what one real-time frame gives";
        ui.checkbox(&mut controls.accumulate, "Accumulate").on_hover_text(keys::hint(
            ui.ctx(),
            hint,
            Action::Accumulate,
        ));
        let hint = keys::hint(ui.ctx(), "Filter the noise away, which gives up unbiasedness", Action::Denoise);
        ui.checkbox(&mut controls.common.denoise, "Denoise").on_hover_text(hint);
        let hint = "In motion, lower the resolution if frames are slow";
        ui.checkbox(&mut controls.lower_resolution, "Keep pace").on_hover_text(hint);
    });
}

fn picture(ui: &mut Ui, session: &mut Session) {
    let common = &mut session.controls.common;
    choice(ui, "Show", &keys::hint(ui.ctx(), "The light, or what lies behind it", Action::NextView), &mut common.show);
    choice(ui, "Tone map", "The curve from exposed light to display colour", &mut common.tone_map);
    let measured = session.frame.as_ref().map_or(0.0, |frame| frame.exposure_stops);
    let (mut stops, mut automatic) = (common.exposure.unwrap_or(measured), common.exposure.is_none());
    let stops_slider = Slider::new(&mut stops, -20.0..=20.0).smart_aim(false).fixed_decimals(1);
    automatic &= !slider(ui, "Exposure", "In stops: each doubles the light", stops_slider).changed();
    ui.horizontal(|ui| {
        ui.checkbox(&mut automatic, "Auto exposure");
        ui.checkbox(&mut common.transparent, "Transparent").on_hover_text("Leave the background out");
    });
    common.exposure = (!automatic).then_some(stops);
}

fn camera(ui: &mut Ui, session: &mut Session) -> Option<Action> {
    let stage = session.stage.clone();
    let (cameras, following) = (&stage.staged.scene.cameras, session.navigator.following);
    let name = |id: restir::Id<restir::Camera>| {
        let name = cameras.get(id).map(|camera| camera.name.clone()).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| format!("Camera {}", id.index()))
    };
    if !cameras.is_empty() {
        row(ui, "Camera", &keys::hint(ui.ctx(), "The scene's cameras", Action::NextCamera), |ui| {
            menu(ui, &following.map_or("Free".into(), name), |ui| {
                for (id, _) in cameras.iter() {
                    if ui.selectable_label(following == Some(id), name(id)).clicked() {
                        session.use_camera(id);
                    }
                }
            });
        });
    }
    let navigator = &mut session.navigator;
    let mut orthographic = true;
    if let Projection::Perspective { vertical_fov_radians } = navigator.camera.projection {
        let mut degrees = vertical_fov_radians.to_degrees();
        let angle = Slider::new(&mut degrees, 1.0..=150.0).fixed_decimals(0).suffix("°");
        if slider(ui, "Field of view", "From the top of the picture to the bottom", angle).changed() {
            navigator.set_projection(Projection::Perspective { vertical_fov_radians: degrees.to_radians() });
        }
        orthographic = false;
    }
    let speed = Slider::new(&mut navigator.speed, 0.001..=10_000.0).logarithmic(true).custom_formatter(widgets::short);
    slider(ui, "Flying speed", "In metres a second. Scrolling with the right button held changes it too", speed);
    let buttons = ui.horizontal(|ui| {
        let switched = ui.checkbox(&mut orthographic, "Orthographic").changed();
        let framed = ui.button("Frame everything").clicked();
        switched.then_some(Action::SwitchProjection).or(framed.then_some(Action::FrameAll))
    });
    buttons.inner
}

fn sampling(ui: &mut Ui, controls: &mut Controls) {
    let key = ui.scope_id().with("edits the still");
    let mut still = ui.data(|data| data.get_temp(key)).unwrap_or(false);
    row(ui, "Settings for", "Real-time frames and accumulated ones each have their own", |ui| {
        ui.selectable_value(&mut still, false, "Real time");
        ui.selectable_value(&mut still, true, "Accumulating");
    });
    ui.data_mut(|data| data.insert_temp(key, still));
    sampling_fields(ui, if still { &mut controls.still } else { &mut controls.moving }, still);
    row(ui, "Seed", "Chooses the random sequence", |ui| ui.add(DragValue::new(&mut controls.common.seed)));
}

fn sampling_fields(ui: &mut Ui, sampling: &mut Sampling, still: bool) {
    choice(ui, "Light choice", "Where light candidates come from", &mut sampling.light_choice);
    choice(ui, "BRDF rays", "Where to trace a ray along the BRDF in search of a light", &mut sampling.brdf_candidates);
    let numbers = [
        ("Candidates", "Lights considered for each reservoir", &mut sampling.candidates, 1..=256),
        ("Reservoirs", "Light samples for each pixel. Each has its own rays", &mut sampling.reservoirs, 1..=16),
        ("History cap", "The most that last frame may weigh. 0 turns it off", &mut sampling.history_cap, 0..=200),
        ("Spatial passes", "Rounds of merging with neighbours", &mut sampling.spatial_passes, 0..=4),
        ("Neighbours", "Merged in each round. Each costs two rays", &mut sampling.neighbours, 0..=8),
    ];
    for (label, hint, value, range) in numbers {
        let from_one = *range.start() == 1;
        slider(ui, label, hint, Slider::new(value, range).logarithmic(from_one));
    }
    let radius = Slider::new(&mut sampling.spatial_radius_pixels, 1.0..=256.0).logarithmic(true).fixed_decimals(0);
    slider(ui, "Spatial radius", "How far away a neighbour may be, in pixels", radius);
    ui.horizontal(|ui| {
        let hint = "Merge neighbours at every pixel, not only where history is missing";
        ui.checkbox(&mut sampling.spatial_everywhere, "Merge everywhere").on_hover_text(hint);
        let hint = "Give noisy parts of a still more reservoirs. It needs learned light choice, and no reuse";
        ui.add_enabled(still, Checkbox::new(&mut sampling.adaptive, "Adaptive")).on_hover_text(hint);
    });
}
