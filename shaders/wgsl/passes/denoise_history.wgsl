// Averages each surface's light over the last frames, and lets that history go where the light has changed.

import package::denoising::{Signal, light_history, light_history_out, pack_coarse, specular_color, store_signal, unpack_coarse};
import package::frame::{frame, in_region, scene_changed};
import package::lighting::{load_lobes, sample_incidence, unshadowed_target};
import package::math::{brightness, is_finite, max3};
import package::reservoir::{Reservoir, load_reservoir, previous_reservoirs, reservoirs};
import package::surface::{Surface, likeness, load_surface, past_positions, previous_surfaces, reflects, screen_motion, surfaces};

const MOST_FRAMES = 32.0;
/// What a frame adds to the length of the history. The first frames after a cut are the worst, so they must fade.
const GROWTH = 0.4;
/// Moving shadows can only be noticed by statistics, which are slow, so a changing scene has a short memory.
const MOST_FRAMES_IN_CHANGE = 6.0;
/// Squares of light must stay finite.
const BRIGHTEST = 1e16;

struct History {
    diffuse: vec3f,
    specular: vec3f,
    deviations: vec2f,
    frames: f32,
}

/// Signs of change, summed over a workgroup, since one pixel is too noisy to tell.
struct Evidence {
    /// The history's brightness; the frame's, less that; the square of the difference; the number of pixels.
    light: vec4f,
    /// What the same samples give with this frame's lights, and with last frame's.
    lights: vec2f,
}

var<workgroup> evidence: array<Evidence, 64>;
var<workgroup> row_evidence: array<Evidence, 8>;

fn recall(pixel: vec2u, surface: Surface) -> History {
    var sum = History();
    let past = textureLoad(past_positions, pixel, 0);
    if frame.has_filtered == 0u || past.w == 0.0 || !reflects(surface) { return sum; }
    let at = vec2f(pixel) + screen_motion(surface, past.xyz);
    var total = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        // The taps lean toward the sample, which jitter may have put on a surface that only a neighbour saw.
        let place = floor(at + 0.25 * sign(package::frame::project(frame.camera, surface.position) - vec2f(pixel) - 0.5))
            + vec2f(vec2u(corner & 1u, corner >> 1u));
        let there = bitcast<vec2u>(vec2i(place));
        if !in_region(there) { continue; }
        let shares = max(1.0 - abs(at - place), vec2f(0.02));
        let first = textureLoad(light_history, there, 0, 0);
        let second = textureLoad(light_history, there, 1, 0);
        let alike = likeness(previous_surfaces, there, surface, past.xyz);
        let weight = shares.x * shares.y * alike * alike * f32(first.w != 0u);
        sum.diffuse += weight * bitcast<vec3f>(first.xyz);
        sum.specular += weight * bitcast<vec3f>(second.xyz);
        sum.deviations += weight * unpack_coarse(second.w);
        sum.frames += weight * bitcast<f32>(first.w) * min(2.0 * alike, 1.0);
        total += weight;
    }
    let scale = 1.0 / max(total, 1e-20);
    return History(sum.diffuse * scale, sum.specular * scale, sum.deviations * scale, sum.frames * scale);
}

/// A sample's light now and last frame. Unlike the difference of two frames, this has no noise.
fn light_then_and_now(surface: Surface, reservoir: Reservoir) -> vec2f {
    // FXC cannot store to a component of a vector that a loop chooses.
    var light = array<f32, 2>();
    for (var past = 0u; past < 2u && reservoir.unbiased_contribution_weight > 0.0; past++) {
        light[past] = unshadowed_target(surface, sample_incidence(surface, reservoir.sample, past == 1u));
    }
    return min(vec2f(light[0], light[1]) * reservoir.unbiased_contribution_weight, vec2f(BRIGHTEST));
}

fn add_evidence(a: Evidence, b: Evidence) -> Evidence {
    return Evidence(a.light + b.light, a.lights + b.lights);
}

/// The relative change of light over the workgroup that noise does not explain.
fn pooled_change(lane: u32, own: Evidence) -> f32 {
    evidence[lane] = own;
    workgroupBarrier();
    if lane < 8u {
        var row = Evidence();
        for (var i = 0u; i < 8u; i++) { row = add_evidence(row, evidence[lane * 8u + i]); }
        row_evidence[lane] = row;
    }
    workgroupBarrier();
    var sum = Evidence();
    for (var i = 0u; i < 8u; i++) { sum = add_evidence(sum, row_evidence[i]); }
    let noise = sqrt(max(sum.light.z - sum.light.y * sum.light.y / max(sum.light.w, 1.0), 0.0));
    let seen = (abs(sum.light.y) - 3.0 * noise) / (sum.light.x + max(sum.light.y, 0.0) + 1e-30) - 0.1;
    let known = abs(sum.lights.x - sum.lights.y) / (max(sum.lights.x, sum.lights.y) + 1e-30);
    return saturate(max(2.0 * seen, 8.0 * known));
}

@compute @workgroup_size(8, 8)
fn denoise_history(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let pixel = min(id.xy, frame.size - 1u);
    let surface = load_surface(surfaces, pixel);
    let lobes = load_lobes(pixel);
    let finite = is_finite(brightness(lobes.diffuse + lobes.specular));
    let diffuse = select(vec3f(), min(lobes.diffuse, vec3f(BRIGHTEST)), finite);
    let specular = select(vec3f(), min(lobes.specular / specular_color(surface), vec3f(BRIGHTEST)), finite);
    let old = recall(pixel, surface);

    let before = vec2f(brightness(old.diffuse), brightness(old.specular));
    let now = vec2f(brightness(diffuse), brightness(specular));
    let colors = vec2f(brightness(surface.albedo), brightness(surface.f0));
    let difference = dot(now - before, colors);
    let changing = scene_changed();
    var change = 0.0;
    if changing {
        // Last frame's samples know of lights that went out, and this frame's of lights that came on.
        var reservoir = load_reservoir(reservoirs, pixel, 0u);
        if ((pixel.x ^ pixel.y) & 1u) == 0u && frame.has_history != 0u { reservoir = load_reservoir(previous_reservoirs, pixel, 0u); }
        let light = vec4f(dot(before, colors), difference, difference * difference, 1.0) * f32(old.frames > 0.0);
        change = pooled_change(lane, Evidence(light, light_then_and_now(surface, reservoir)));
    }
    if !in_region(id.xy) { return; }

    let most = select(1e6, select(MOST_FRAMES, MOST_FRAMES_IN_CHANGE, changing), frame.moved != 0u);
    let frames = min(clamp(old.frames + GROWTH, 1.0, most), 1.0 / max(change, 1e-6));
    // A reflection slides over a smooth surface as the view changes, so the surface's own past is a poor guide to it.
    let glossy_frames = min(frames, select(most, 2.0 + 200.0 * surface.roughness * surface.roughness, frame.moved != 0u));
    let blend = 1.0 / vec2f(frames, glossy_frames);
    let mean_diffuse = mix(old.diffuse, diffuse, blend.x);
    let mean_specular = mix(old.specular, specular, blend.y);
    let error = select(now, now - before, old.frames > 0.0);
    let deviations = sqrt(mix(old.deviations * old.deviations, error * error, blend));

    textureStore(light_history_out, pixel, 0, bitcast<vec4u>(vec4f(mean_diffuse, frames * f32(reflects(surface)))));
    textureStore(light_history_out, pixel, 1, vec4u(bitcast<vec3u>(mean_specular), pack_coarse(deviations)));
    // Reuse makes frames alike, so their mean settles more slowly than that of independent ones.
    let noise = deviations * sqrt(blend) * select(1.0, 2.2, frame.history_cap > 0u);
    store_signal(pixel, Signal(
        vec4f(mean_diffuse, select(-1.0, noise.x, max3(surface.albedo) > 0.0)),
        vec4f(mean_specular, select(-1.0, noise.y, surface.f90 > 0.0)),
    ));
}
