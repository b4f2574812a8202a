struct Draw {
    world_from_mesh: mat4x4f,
    /// Neither of these two has jitter.
    clip_from_mesh: mat4x4f,
    previous_clip_from_mesh: mat4x4f,
    /// Gives how much farther along last frame's camera axis a vertex was than it is.
    retreat_from_mesh: vec4f,
    jitter: vec4f,
    roughness_and_color: vec4f,
    f0: vec4f,
}

@group(0) @binding(0) var<uniform> draw: Draw;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) now: vec4f,
    @location(2) before: vec4f,
    @location(3) retreat: f32,
}

struct GBuffer {
    @location(0) normal: vec4f,
    @location(1) roughness_and_color: vec4f,
    @location(2) f0: vec4f,
    @location(3) motion: vec4f,
}

@vertex
fn place(@location(0) position: vec4f, @location(1) normal: vec3f) -> Varyings {
    let now = draw.clip_from_mesh * position;
    return Varyings(
        now + draw.jitter * now.w,
        (draw.world_from_mesh * vec4f(normal, 0.0)).xyz,
        now,
        draw.previous_clip_from_mesh * position,
        dot(draw.retreat_from_mesh, position),
    );
}

@fragment
fn fill(in: Varyings) -> GBuffer {
    // Texture coordinates run down, and span half as much as clip space does.
    let motion = (in.before.xy / in.before.w - in.now.xy / in.now.w) * vec2f(0.5, -0.5);
    return GBuffer(vec4f(normalize(in.normal), 0.0), draw.roughness_and_color, draw.f0, vec4f(motion, in.retreat, 0.0));
}
