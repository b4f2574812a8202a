// Draws lights from two levels of alias tables: one over emitters, then one within the emitter.

import package::frame::frame;
import package::lights::LightSample;
import package::random::random_bits;
import package::scene::{KIND_ENVIRONMENT, KIND_MESH, LightOdds, faces, instances};

/// Whether every light is as likely, whatever its power.
override UNIFORM_CHOICE = false;

struct AliasSlot {
    threshold: u32,
    /// Chosen when the coin is below the threshold.
    own: u32,
    other: u32,
}

@group(0) @binding(17) var<storage> alias_slots: array<AliasSlot>;

fn multiply_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

/// Picks a slot with `bits`, and leaves in them what that did not use, so that stratified bits stay stratified.
fn pick_slot(count: u32, bits: ptr<function, u32>, rng: ptr<function, u32>) -> u32 {
    let slot = multiply_high(*bits, count);
    *bits = *bits * count + multiply_high(random_bits(rng), count);
    return slot;
}

fn look_up_alias(slot: u32, coin: u32) -> u32 {
    return select(alias_slots[slot].other, alias_slots[slot].own, coin < alias_slots[slot].threshold);
}

fn has_faces(instance: u32) -> bool {
    return instances[instance].kind == KIND_MESH || instances[instance].kind == KIND_ENVIRONMENT;
}

/// `point` chooses the slots and the place on the light; `coins` choose within the slot at each level.
fn draw_from_alias(point: vec2u, coins: vec2u, rng: ptr<function, u32>) -> LightSample {
    var bits = point.x;
    let table = frame.scene.first_top_alias + select(0u, frame.scene.emitter_count, UNIFORM_CHOICE);
    let instance = look_up_alias(table + pick_slot(frame.scene.emitter_count, &bits, rng), coins.x);
    var primitive = 0u;
    if has_faces(instance) {
        let slot = instances[instance].tables.y + pick_slot(instances[instance].light_count, &bits, rng);
        primitive = select(look_up_alias(slot, coins.y), alias_slots[slot].own, UNIFORM_CHOICE);
    }
    return LightSample(instance, primitive, (bits >> 16u) | (point.y & 0xffff0000u));
}

/// The odds of a light within its instance.
fn inner_odds(sample: LightSample) -> LightOdds {
    if has_faces(sample.instance) { return faces[instances[sample.instance].first_face + sample.primitive].odds; }
    return LightOdds(0u, 1.0, 1.0);
}

/// The probability that `draw_from_alias` picks the sample's light.
fn alias_pmf(sample: LightSample) -> f32 {
    let by_power = instances[sample.instance].odds.alias_pmf * inner_odds(sample).alias_pmf;
    return select(by_power, f32(by_power > 0.0) / f32(frame.scene.light_count), UNIFORM_CHOICE);
}
