// Curves from exposed light to linear display colour.

import package::math::max3;

const TONE_MAP_AGX = 0u;
const TONE_MAP_NEUTRAL = 1u;

/// Sobotka's AgX, with Wrensch's polynomial for its sigmoid.
fn agx(color: vec3f) -> vec3f {
    let inset = mat3x3f(0.84247906, 0.04232824, 0.04237565, 0.0784336, 0.87846864, 0.0784336, 0.07922375, 0.07916613, 0.87914297);
    let outset = mat3x3f(1.196879, -0.05289685, -0.05297164, -0.09802088, 1.1519031, -0.09804345, -0.09902974, -0.09896118, 1.1510737);
    let x = saturate((log2(max(inset * color, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * curved, vec3f(1e-10)), vec3f(2.2));
}

/// Khronos PBR Neutral.
fn neutral(light: vec3f) -> vec3f {
    let knee = 0.76;
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max3(color);
    if peak < knee { return color; }
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(compressed), color * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

fn tone_map(curve: u32, light: vec3f) -> vec3f {
    let color = clamp(light, vec3f(), vec3f(1e9));
    if curve == TONE_MAP_AGX { return saturate(agx(color)); }
    if curve == TONE_MAP_NEUTRAL { return saturate(neutral(color)); }
    return saturate(color);
}
