const PI = 3.141592653589793;
const TAU = 6.283185307179586;
/// The length of a ray that does not end.
const FAR = 1e30;
/// The gap between floats just below one.
const UNIT_STEP = 1.0 / 16777216.0;
const BELOW_ONE = 1.0 - UNIT_STEP;

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

/// The one number that sampling sees of a colour. Luminance would starve blue lights.
fn brightness(color: vec3f) -> f32 {
    return (color.r + color.g + color.b) * (1.0 / 3.0);
}

/// Tests the exponent, since compilers may assume that `x != x` is false.
fn is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7f800000u) != 0x7f800000u;
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let scale = max3(abs(v));
    return select(fallback, normalize(v / scale), scale > 1e-37);
}

/// An orthonormal basis whose z is `n` (Duff et al. 2017).
fn basis_around(n: vec3f) -> mat3x3f {
    let s = select(-1.0, 1.0, n.z >= 0.0);
    let a = -1.0 / (s + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3f(b, s + n.y * n.y * a, -n.y), n);
}

fn on_circle(turns: f32) -> vec2f {
    // Drivers promise accuracy only within half a turn of zero.
    let angle = TAU * (turns - 0.5);
    return -vec2f(cos(angle), sin(angle));
}

/// The inverse of `on_circle`.
fn turns_of(v: vec2f) -> f32 {
    return select(fract(atan2(v.y, v.x) / TAU), 0.0, all(v == vec2f()));
}

fn fold_octahedron(v: vec2f) -> vec2f {
    return (1.0 - abs(v.yx)) * select(vec2f(-1.0), vec2f(1.0), v >= vec2f());
}

fn pack_direction(v: vec3f) -> u32 {
    let flat = v.xy / (abs(v.x) + abs(v.y) + abs(v.z));
    return pack2x16snorm(select(flat, fold_octahedron(flat), v.z < 0.0));
}

fn unpack_direction(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3f(select(flat, fold_octahedron(flat), z < 0.0), z));
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}
