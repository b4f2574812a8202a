// Random bits and low-discrepancy points. All are functions of the seed, the frame and the absolute pixel.

import package::frame::frame;
import package::math::UNIT_STEP;

// Each use of randomness has a stream of its own.
const STREAM_JITTER = 1u;
const STREAM_COVERAGE = 2u;
const STREAM_PROBES = 3u;
const STREAM_POOL = 4u;
const STREAM_DEAL = 5u;
const STREAM_CANDIDATES = 6u;
const STREAM_TEMPORAL = 7u;
const STREAM_SPATIAL = 8u;

/// An avalanche mix of 32 bits, with Wellons's constants.
fn hash(bits: u32) -> u32 {
    var x = (bits ^ (bits >> 16u)) * 0x21f0aaadu;
    x = (x ^ (x >> 15u)) * 0x735a2d97u;
    return x ^ (x >> 15u);
}

fn hash_pair(a: u32, b: u32) -> u32 {
    return hash(a ^ hash(b + 0x9e3779b9u));
}

/// A key for a place and a stream that is the same in every frame.
fn stream_key(place: vec2u, stream: u32) -> u32 {
    return hash_pair(place.x | (place.y << 16u), hash_pair(frame.seed, stream));
}

/// A generator for a place and a stream that is new in every frame and round.
fn seed_rng(place: vec2u, stream: u32) -> u32 {
    return hash_pair(stream_key(place, stream + 16u * frame.round), frame.index);
}

fn random_bits(rng: ptr<function, u32>) -> u32 {
    *rng += 0x9e3779b9u;
    return hash(*rng);
}

/// In [0, 1).
fn unit_float(bits: u32) -> f32 {
    return f32(i32(bits >> 8u)) * UNIT_STEP;
}

fn unit_floats(bits: vec2u) -> vec2f {
    return vec2f(unit_float(bits.x), unit_float(bits.y));
}

fn random(rng: ptr<function, u32>) -> f32 {
    return unit_float(random_bits(rng));
}

/// A random permutation in which each bit depends only on the bits below it (Laine and Karras 2011, Vegdahl 2021).
fn scramble_upward(bits: u32, key: u32) -> u32 {
    var x = bits ^ (bits * 0x3d20adeau);
    x = (x + key) * ((key >> 16u) | 1u);
    x ^= x * 0x05526c56u;
    return x ^ (x * 0x53a22864u);
}

/// Point `index` of a shuffled, Owen-scrambled 2D Sobol sequence (Burley 2020). Each key gives an independent sequence.
fn sobol(index: u32, key: u32) -> vec2u {
    let first = reverseBits(scramble_upward(reverseBits(index), hash(key)));
    // Multiplies by Pascal's triangle modulo 2, which is Sobol's second matrix.
    var second = first ^ (first >> 16u);
    second ^= (second & 0xff00ff00u) >> 8u;
    second ^= (second & 0xf0f0f0f0u) >> 4u;
    second ^= (second & 0xccccccccu) >> 2u;
    second ^= (second & 0xaaaaaaaau) >> 1u;
    return reverseBits(vec2u(scramble_upward(first, hash(key + 1u)), scramble_upward(second, hash(key + 2u))));
}
