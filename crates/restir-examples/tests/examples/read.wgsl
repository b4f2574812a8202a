@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> texels: array<vec4f>;

@compute @workgroup_size(1)
fn read(@builtin(global_invocation_id) id: vec3u) {
    texels[id.y * textureDimensions(source).x + id.x] = textureLoad(source, id.xy, 0);
}
