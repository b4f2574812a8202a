// Streams light and BRDF candidates through each pixel's reservoirs, and traces a shadow ray to each winner.
//
// A workgroup's pixels all read the same entries of their tile's pool, which makes a candidate nearly free. So that
// neighbours still differ, each workgroup takes one pixel from every 2 x 4 cell of a 16 x 16 block, dealt at random.

import package::alias_table::draw_from_alias;
import package::brdf::{Lobes, add_lobes, compose, evaluate_brdf, reflect_light, sample_brdf};
import package::frame::{frame, in_region};
import package::light_search::find_light;
import package::lighting::{shade_incidence, store_lobes, transmittance};
import package::lights::{LightSample, exact_light_point, incidence};
import package::math::{brightness, max3};
import package::random::{
    STREAM_CANDIDATES, STREAM_DEAL, hash_pair, random_bits, seed_rng, sobol, stream_key, unit_float, unit_floats,
};
import package::reservoir::{Reservoir, begin_stream, contribution_weight, offer, store_reservoir};
import package::surface::{Surface, load_surface, reflects, surfaces};
import package::tiles::{
    Candidate, LEARNED, PANEL_REACH, POOL_SIZE, Panel, alias_candidate, cluster_holding, describe_candidate, first_tile,
    tile_index, tiles,
};

/// Whether later passes merge the reservoirs. If not, this pass shades.
override REUSED = false;
override BRDF_CANDIDATES = true;
/// Whether the reservoirs are kept, for later passes or for display.
override KEEPS_RESERVOIRS = true;

const BRDF_ALWAYS = 2u;
/// Workgroups in a block.
const HANDS = 8u;

@if(pooled) @group(0) @binding(43) var<storage> pool: array<Candidate>;

/// Where one reservoir's light candidates come from.
struct Supply {
    tile: u32,
    count: u32,
    /// For a pool, the place of the first and the distance between them, in 65,536ths of the pool. Otherwise the index
    /// of the first in the pixel's sequence, and that sequence's key.
    first: u32,
    step: u32,
}

@if(pooled)
fn light_candidate(supply: Supply, index: u32, rng: ptr<function, u32>) -> Candidate {
    return pool[supply.tile * POOL_SIZE + ((((supply.first + index * supply.step) & 0xffffu) * POOL_SIZE) >> 16u)];
}

@if(!pooled)
fn light_candidate(supply: Supply, index: u32, rng: ptr<function, u32>) -> Candidate {
    let sample = draw_from_alias(sobol(supply.first + index, supply.step), sobol(supply.first + index, supply.step + 3u), rng);
    return alias_candidate(sample);
}

@if(pooled)
fn found_candidate(tile: u32, sample: LightSample) -> Candidate {
    var cluster = 0u;
    if LEARNED { cluster = cluster_holding(tile, sample); }
    return describe_candidate(tile, cluster, sample);
}

@if(!pooled)
fn found_candidate(tile: u32, sample: LightSample) -> Candidate {
    return alias_candidate(sample);
}

/// Returns the target, and the density of all the reservoir's candidates together: the balance heuristic's divisor.
fn weigh(surface: Surface, candidate: Candidate, light_count: u32, with_brdf: bool) -> vec2f {
    let arrival = incidence(candidate.point, candidate.sample.instance, surface.position);
    let reflection = evaluate_brdf(surface, arrival.direction);
    let unshadowed = brightness(compose(surface, reflect_light(reflection, arrival.light)));
    let brdf_pdf = select(0.0, reflection.pdf * arrival.hittable_solid_angle, BRDF_CANDIDATES && with_brdf);
    return vec2f(unshadowed * candidate.trust, f32(light_count) * candidate.pdf + brdf_pdf);
}

struct Choice {
    candidate: Candidate,
    unbiased_contribution_weight: f32,
}

/// `points` are stratified: two numbers for the BRDF's direction, one for its lobe, and one for the choice.
fn choose(surface: Surface, supply: Supply, with_brdf: bool, points: vec4f, rng: ptr<function, u32>) -> Choice {
    var stream = begin_stream(points.w);
    var chosen = Candidate();
    var chosen_target = 0.0;
    for (var i = 0u; i < supply.count; i++) {
        let candidate = light_candidate(supply, i, rng);
        let terms = weigh(surface, candidate, supply.count, with_brdf);
        if offer(&stream, terms.x / terms.y) {
            chosen = candidate;
            chosen_target = terms.x;
        }
    }
    if BRDF_CANDIDATES && with_brdf {
        let direction = sample_brdf(surface, points.z, points.xy);
        if dot(direction, surface.normal) > 0.0 {
            let found = find_light(surface.position, direction, random_bits(rng));
            if found.among > 0u {
                var candidate = found_candidate(supply.tile, found.sample);
                // Rounding shows in a mirror near a vast emitter. Only a sample that is reused has to put up with it.
                if !REUSED { candidate.point = exact_light_point(found.sample, found.uv, false); }
                let terms = weigh(surface, candidate, supply.count, true);
                if offer(&stream, f32(found.among) * terms.x / terms.y) {
                    chosen = candidate;
                    chosen_target = terms.x;
                }
            }
        }
    }
    return Choice(chosen, contribution_weight(stream, chosen_target));
}

/// A frame or a sill gets most of its light from a tiny part of a window, which light candidates seldom land on.
fn borders(surface: Surface, panel: Panel) -> bool {
    let offset = surface.position - panel.centre;
    let height = dot(offset, panel.facing);
    return length(offset) < PANEL_REACH * panel.radius && height >= 0.0 && height < 0.2 * panel.radius && dot(surface.normal, panel.facing) < 0.7;
}

fn wants_brdf_candidates(surface: Surface, tile: u32) -> bool {
    if frame.brdf_candidates == BRDF_ALWAYS { return true; }
    // The tile's guess widens each lobe to its cluster, so it understates what a narrow lobe has to gain.
    let narrowness = select(1.0, clamp(4.0 * surface.roughness * surface.roughness, 0.02, 1.0), surface.f90 > 0.0);
    if LEARNED { return tiles[tile].brdf_share > 0.1 * narrowness || borders(surface, tiles[tile].panel); }
    return surface.f90 > 0.0 && surface.roughness < 0.3;
}

@compute @workgroup_size(32)
fn candidates(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = frame.origin / 16u + vec2u(group.x / HANDS, group.y);
    let hand = group.x % HANDS;
    let cell = block * vec2u(8u, 4u) + vec2u((lane & 3u) | ((lane >> 1u) & 4u), ((lane >> 2u) & 1u) | ((lane >> 3u) & 2u));
    // A pixel holds each hand once before the cell is dealt again.
    let seat = (hand ^ hash_pair(stream_key(cell, STREAM_DEAL), frame.index / HANDS) ^ (reverseBits(frame.index) >> 29u)) % HANDS;
    let place = cell * vec2u(2u, 4u) + vec2u(seat & 1u, seat >> 1u);
    let pixel = place - frame.origin;
    if !in_region(pixel) { return; }

    let tile = tile_index(block * 16u / frame.tile_size - first_tile());
    let surface = load_surface(surfaces, pixel);
    let lit = reflects(surface) && frame.scene.emitter_count > 0u;
    let with_brdf = wants_brdf_candidates(surface, tile);
    var count = frame.reservoirs;
    if LEARNED && frame.adaptive != 0u { count = tiles[tile].reservoirs; }
    var rng = seed_rng(place, STREAM_CANDIDATES);
    // What a tile has learned depends on earlier frames' numbers, so this frame's must not.
    @if(pooled) let key = random_bits(&rng);
    @if(!pooled) let key = stream_key(place, STREAM_CANDIDATES);

    var sum = Lobes();
    for (var layer = 0u; layer < count; layer++) {
        var reservoir = Reservoir();
        if lit {
            let index = frame.index * count + layer;
            @if(!pooled) let supply = Supply(tile, frame.candidates, index * frame.candidates, key);
            @if(pooled) let supply = pool_supply(tile, block, hand, layer, count);
            let points = vec4f(unit_floats(sobol(index, key + 6u)), unit_floats(sobol(index, key + 9u)));
            let choice = choose(surface, supply, with_brdf, points, &rng);
            reservoir = Reservoir(choice.candidate.sample, 0.0, 1u);
            if choice.unbiased_contribution_weight > 0.0 {
                let arrival = incidence(choice.candidate.point, reservoir.sample.instance, surface.position);
                let through = transmittance(surface, arrival, false);
                let arrived = max3(through) > 0.0;
                @if(pooled) if LEARNED { package::tiles::report_ray(tile, block, choice.candidate.cluster, arrived); }
                reservoir.unbiased_contribution_weight = select(0.0, choice.unbiased_contribution_weight, arrived);
                if !REUSED {
                    sum = add_lobes(sum, shade_incidence(surface, arrival, through * (choice.unbiased_contribution_weight / f32(count))));
                }
            }
        }
        if KEEPS_RESERVOIRS && layer < textureNumLayers(package::reservoir::reservoirs_out) { store_reservoir(pixel, layer, reservoir); }
    }
    if !REUSED { store_lobes(pixel, sum); }
}

/// A pixel's candidates lie evenly over the pool, from a random start, so that each entry is as likely to be used.
@if(pooled)
fn pool_supply(tile: u32, block: vec2u, hand: u32, layer: u32, layers: u32) -> Supply {
    let spacing = 65536u / (layers * frame.candidates);
    let start = hand * spacing / HANDS + (seed_rng(block, STREAM_DEAL) >> 16u);
    return Supply(tile, frame.candidates, start + layer * spacing, layers * spacing);
}
