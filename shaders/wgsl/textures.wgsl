// Every image, with its mip levels, is one run of texels in one long stream.
//
// An atlas would let the hardware filter, but the border that it needs makes a 4096² image fill a whole 8192² page.

import package::math::linear_from_srgb;

const WRAP_CLAMP = 1u;
const WRAP_MIRROR = 2u;
const TEXTURE_SRGB = 16u;
const TEXTURE_NEAREST = 32u;
const TEXTURE_SECOND_UVS = 64u;

struct Texture {
    transform: mat3x2f,
    first_texel: u32,
    /// Width, and height in the upper half. Zero if there is no texture.
    size: u32,
    /// Two bits for each axis's wrap mode, and the flags above.
    flags: u32,
}

/// The stream, in layers of 4096 x 1024.
@group(0) @binding(15) var texels: texture_2d_array<u32>;

fn texel_bits(index: u32) -> u32 {
    return textureLoad(texels, vec2u(index & 4095u, (index >> 12u) & 1023u), index >> 22u, 0).r;
}

fn wrap_texel(at: vec2f, size: vec2f, modes: vec2u) -> vec2u {
    let tile = floor((at + 0.5) / size);
    let repeated = at - tile * size;
    let mirrored = select(repeated, size - 1.0 - repeated, fract(tile * 0.5) > vec2f(0.25));
    let wrapped = select(select(repeated, mirrored, modes == vec2u(WRAP_MIRROR)), at, modes == vec2u(WRAP_CLAMP));
    return vec2u(clamp(wrapped, vec2f(), size - 1.0));
}

/// Filters trilinearly. `footprints` holds the area that a pixel covers in each set of coordinates.
fn sample_texture(texture: Texture, uvs: vec4f, footprints: vec2f) -> vec4f {
    if texture.size == 0u { return vec4f(1.0); }
    let second = (texture.flags & TEXTURE_SECOND_UVS) != 0u;
    let uv = texture.transform * vec3f(select(uvs.xy, uvs.zw, second), 1.0);
    let modes = vec2u(texture.flags, texture.flags >> 2u) & vec2u(3u);
    var size = vec2u(texture.size & 0xffffu, texture.size >> 16u);
    var first = texture.first_texel;

    let stretch = abs(determinant(mat2x2f(texture.transform[0], texture.transform[1])));
    let covered = select(footprints.x, footprints.y, second) * stretch * f32(size.x * size.y);
    let level = min(0.5 * log2(max(covered, 1.0)), f32(firstLeadingBit(max(size.x, size.y))));

    var sum = vec4f();
    for (var mip = 0.0; mip < level + 1.0; mip += 1.0) {
        let share = 1.0 - abs(level - mip);
        if share > 0.0 {
            var at = uv * vec2f(size) - 0.5;
            if mip == 0.0 && (texture.flags & TEXTURE_NEAREST) != 0u { at = floor(at + 0.5); }
            for (var corner = 0u; corner < 4u; corner++) {
                let place = floor(at) + vec2f(vec2u(corner & 1u, corner >> 1u));
                let weights = 1.0 - min(abs(at - place), vec2f(1.0));
                let texel = wrap_texel(place, vec2f(size), modes);
                var color = unpack4x8unorm(texel_bits(first + texel.y * size.x + texel.x));
                if (texture.flags & TEXTURE_SRGB) != 0u { color = vec4f(linear_from_srgb(color.rgb), color.a); }
                sum += color * (share * weights.x * weights.y);
            }
        }
        first += size.x * size.y;
        size = max(size >> vec2u(1u), vec2u(1u));
    }
    return sum;
}
