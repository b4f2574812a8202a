//! The picture, the split, and the marks on lamps.

use super::theme;
use crate::{
    app::{App, Session},
    edits::Emitter,
    labels::Labelled,
    messages::{Frame, Order},
    navigator::{Navigator, projector, unproject},
};
use egui::{
    Align2, Color32, ColorImage, Context, CursorIcon, FontId, Id, Mesh, PointerButton, Pos2, Rect, Sense, Stroke,
    TextureHandle, TextureOptions, Ui, epaint::Vertex, pos2, vec2,
};
use restir::{
    Camera, LightShape, Show,
    glam::{Vec2, Vec3},
};
use std::sync::Arc;

/// How near to a lamp a click must be.
const REACH_POINTS: f32 = 12.0;
/// More would hide the picture, and slow the panels.
const MOST_MARKS: usize = 2000;
/// Frames this far apart are worth anticipating.
const SLOW_FRAME_MS: f32 = 200.0;

/// Returns where the picture is.
pub fn show(ui: &mut Ui, app: &mut App) -> Rect {
    let (area, context) = (ui.max_rect(), ui.ctx().clone());
    let pixels = area.size() * context.pixels_per_point();
    let most = context.input(|input| input.max_texture_side as u32).min(restir::MAX_SIDE);
    app.layout.picture_size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, most));
    let Some(session) = &mut app.session else { return area };

    let mut handle = Rect::NOTHING;
    if let Some(frame) = &session.frame {
        let shown = draw(ui, area, frame, &session.navigator, app.layout.split);
        let camera = if session.navigator.moved { &session.navigator.camera } else { &frame.camera };
        mark_lamps(ui, shown, frame, camera, session.selected, app.layout.mark_lamps);
        if frame.pictures.len() > 1 {
            handle = split(ui, area, session, &mut app.layout.split);
        }
        let show = frame.request.controls.common.show;
        if show != Show::Light {
            tag(ui, area.left_bottom() + vec2(10.0, -10.0), Align2::LEFT_BOTTOM, show.label());
        }
    }

    let is_free = |at| {
        area.contains(at) && !handle.contains(at) && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
    };
    if let Some(clicked) = app.layout.steering.steer(&context, area, is_free, &mut session.navigator) {
        let shares = |offset: egui::Vec2| Vec2::new(offset.x / area.width(), offset.y / area.height());
        let at = shares(clicked - area.min);
        if context.input(|input| input.pointer.button_double_clicked(PointerButton::Primary)) {
            app.order(Order::FindSurface(at));
        } else {
            app.order(Order::FindLight { at, reach: shares(egui::Vec2::splat(REACH_POINTS)) });
        }
    }
    area
}

/// Returns the rectangle that the whole picture covers. One of another shape, as during a resize, keeps its own.
fn draw(ui: &Ui, area: Rect, frame: &Frame, navigator: &Navigator, split: f32) -> Rect {
    let [width, height] = frame.request.size.map(|side| side as f32);
    let shown = Rect::from_center_size(area.center(), vec2(area.height() * width / height, area.height()));
    let sheet = poster(shown, frame, navigator).unwrap_or_else(|| {
        let mut flat = Mesh::default();
        flat.add_rect_with_uv(shown, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        flat
    });
    let divide = area.lerp_inside([split, 0.0]).x;
    let parts = [if frame.pictures.len() > 1 { area.with_max_x(divide) } else { area }, area.with_min_x(divide)];
    for (side, (picture, part)) in frame.pictures.iter().zip(parts).enumerate() {
        ui.painter_at(part).add(Mesh { texture_id: texture(ui.ctx(), side, picture), ..sheet.clone() });
    }
    shown
}

/// A slow frame's picture as a poster, standing where it was taken and seen from where the camera is now. It answers
/// the hand at once, while the next frame is on its way.
fn poster(shown: Rect, frame: &Frame, navigator: &Navigator) -> Option<Mesh> {
    const CELLS: u32 = 8;
    let (taken, size) = (&frame.camera, frame.request.size);
    let is_alike = navigator.forward().dot(-Vec3::from(taken.world_from_camera.z_axis).normalize()) > 0.2;
    let is_slow = frame.frame_ms.max(1e3 * frame.made_at.elapsed().as_secs_f32()) > SLOW_FRAME_MS;
    if !is_slow || !navigator.moved || navigator.camera == *taken || !is_alike {
        return None;
    }
    let (_, depth) = projector(taken, size)(navigator.pivot())?;
    let (project, mut mesh) = (projector(&navigator.camera, size), Mesh::default());
    for index in 0..(CELLS + 1).pow(2) {
        let (column, row) = (index % (CELLS + 1), index / (CELLS + 1));
        let uv = Vec2::new(column as f32, row as f32) / CELLS as f32;
        let (at, _) = project(unproject(taken, size, uv, depth))?;
        mesh.vertices.push(Vertex {
            pos: shown.lerp_inside([at.x, at.y]),
            uv: pos2(uv.x, uv.y),
            color: Color32::WHITE,
        });
        if column < CELLS && row < CELLS {
            mesh.indices.extend([0, 1, CELLS + 1, 1, CELLS + 2, CELLS + 1].map(|offset| index + offset));
        }
    }
    Some(mesh)
}

/// Textures are kept in the context, so that they go with it when the screen is lost.
fn texture(context: &Context, side: usize, picture: &Arc<ColorImage>) -> egui::TextureId {
    let (key, options) = (Id::unique(("picture", side)), TextureOptions::LINEAR);
    let handle = match context.data(|data| data.get_temp::<(Arc<ColorImage>, TextureHandle)>(key)) {
        Some((held, handle)) if Arc::ptr_eq(&held, picture) => handle,
        Some((held, mut handle)) if held.resolution() == picture.resolution() => {
            handle.set_partial([0, 0], picture.clone(), options);
            handle
        }
        _ => context.load_texture("picture", picture.clone(), options),
    };
    context.data_mut(|data| data.insert_temp(key, (picture.clone(), handle.clone())));
    handle.id()
}

/// Returns the strip that drags it.
fn split(ui: &Ui, area: Rect, session: &Session, share: &mut f32) -> Rect {
    let middle = area.lerp_inside([*share, 0.5]);
    let strip = Rect::from_center_size(middle, vec2(24.0, area.height()));
    let response =
        ui.interact(strip, ui.scope_id().with("split"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
    if let Some(pointer) = response.interact_pointer_pos() {
        *share = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
    }
    let painter = ui.painter_at(area);
    painter.vline(middle.x, area.y_range(), Stroke::new(1.0, Color32::WHITE));
    painter.circle(middle, 11.0, theme::PANEL, Stroke::new(1.0, Color32::WHITE));
    for way in [-1.0, 1.0] {
        let arrow = [vec2(3.0 * way, -4.0), vec2(7.0 * way, 0.0), vec2(3.0 * way, 4.0)];
        painter.line(arrow.map(|offset| middle + offset).into(), Stroke::new(1.5, Color32::WHITE));
    }
    let (controls, y) = (&session.controls, area.top() + 10.0);
    tag(ui, pos2(middle.x - 8.0, y), Align2::RIGHT_TOP, &super::settings::preset_name(controls));
    tag(ui, pos2(middle.x + 8.0, y), Align2::LEFT_TOP, controls.rival.map_or("", Labelled::label));
    strip
}

fn tag(ui: &Ui, at: Pos2, anchor: Align2, text: &str) {
    let (painter, padding) = (ui.painter(), vec2(8.0, 3.0));
    let text = painter.layout_no_wrap(text.into(), FontId::proportional(13.0), Color32::WHITE);
    let plate = anchor.anchor_size(at, text.size() + 2.0 * padding);
    painter.rect_filled(plate, 4, Color32::from_black_alpha(170));
    painter.galley(plate.min + padding, text, Color32::WHITE);
}

fn mark_lamps(ui: &Ui, shown: Rect, frame: &Frame, camera: &Camera, selected: Option<Emitter>, all: bool) {
    let project = projector(camera, frame.request.size);
    let place = |lamp: &restir::Light| {
        let (at, depth) = project(lamp.world_from_light.translation.into())?;
        let at = shown.lerp_inside([at.x, at.y]);
        (shown.contains(at) && !matches!(lamp.shape, LightShape::Distant { .. })).then_some((at, depth))
    };
    if all {
        let mut marks: Vec<_> = frame.scene.lights.iter().filter_map(|(_, lamp)| Some((place(lamp)?, lamp))).collect();
        if marks.len() > MOST_MARKS {
            marks.select_nth_unstable_by(MOST_MARKS, |a, b| a.0.1.total_cmp(&b.0.1));
        }
        for ((at, _), lamp) in marks.into_iter().take(MOST_MARKS) {
            let color = lamp.color / lamp.color.max_element().max(f32::MIN_POSITIVE);
            ui.painter().circle_filled(at, 4.0, Color32::BLACK);
            ui.painter().circle_filled(at, 3.0, egui::Rgba::from_rgb(color.x, color.y, color.z));
        }
    }
    if let Some(Emitter::Lamp(slot)) = selected
        && let Some((at, _)) = frame.scene.lights.at(slot).and_then(|(_, lamp)| place(lamp))
    {
        ui.painter().circle_stroke(at, REACH_POINTS, Stroke::new(4.0, Color32::from_black_alpha(160)));
        ui.painter().circle_stroke(at, REACH_POINTS + 1.0, Stroke::new(2.0, theme::ACCENT));
    }
}
