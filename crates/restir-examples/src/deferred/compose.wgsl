@group(0) @binding(0) var roughness_and_color: texture_2d<f32>;
@group(0) @binding(1) var f0: texture_2d<f32>;
@group(0) @binding(2) var diffuse: texture_2d<f32>;
@group(0) @binding(3) var specular: texture_2d<f32>;
/// The sum of the frames' light, and their number.
@group(0) @binding(4) var<storage, read_write> sums: array<vec4f>;

@compute @workgroup_size(8, 8)
fn compose(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(diffuse);
    if any(id.xy >= size) { return; }
    // An engine adds emission, the sky and indirect light here.
    let light = textureLoad(diffuse, id.xy, 0).rgb * textureLoad(roughness_and_color, id.xy, 0).gba
        + textureLoad(specular, id.xy, 0).rgb * max(textureLoad(f0, id.xy, 0).rgb, vec3f(0.01));
    sums[id.y * size.x + id.x] += vec4f(light, 1.0);
}
