import package::brdf::compose;
import package::frame::{frame, in_region};
import package::lighting::load_lobes;
import package::math::{brightness, is_finite};
import package::picture::{LAYER_ALBEDO, LAYER_COLOR, LAYER_DIFFUSE, LAYER_GEOMETRY, LAYER_SPECULAR, picture, picture_out};
import package::surface::{emission, load_surface, surfaces};
import package::tiles::{tile_of, tiles};

fn blend_in(pixel: vec2u, layer: u32, value: vec4f) {
    // Only light beyond the range of f32 gets here, but it would stay in the mean for ever.
    var mean = select(vec4f(), value, is_finite(dot(value, vec4f(1.0))));
    if frame.blend < 1.0 {
        let old = textureLoad(picture, pixel, layer, 0);
        mean = old + (mean - old) * frame.blend;
    }
    textureStore(picture_out, pixel, layer, mean);
}

/// Tells the tile how far this frame is from the mean so far.
fn report_error(pixel: vec2u, color: vec3f) {
    // More light samples would do nothing for the edge of an emitter.
    if any(textureLoad(emission, pixel, 0).rgb != vec3f()) { return; }
    let mean = textureLoad(picture, pixel, LAYER_COLOR, 0).rgb;
    let level = mix(brightness(mean), brightness(color), frame.blend);
    let error = (color - mean) / level;
    if level > 0.0 { atomicAdd(&tiles[tile_of(pixel)].squared_errors, u32(64.0 * min(brightness(error * error), 64.0) + 0.5)); }
}

/// Composes the frame, and adds it to the running mean.
@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !in_region(pixel) { return; }
    let surface = load_surface(surfaces, pixel);
    let lobes = load_lobes(pixel);
    let color = textureLoad(emission, pixel, 0) + vec4f(surface.tint * compose(surface, lobes), 0.0);
    if frame.adaptive != 0u && frame.blend < 1.0 { report_error(pixel, color.rgb); }
    blend_in(pixel, LAYER_COLOR, color);
    if textureNumLayers(picture_out) > LAYER_SPECULAR {
        let level = min(brightness(color.rgb), 1e18);
        blend_in(pixel, LAYER_ALBEDO, vec4f(min(surface.albedo + surface.f0, vec3f(1.0)), level * level));
        blend_in(pixel, LAYER_GEOMETRY, vec4f(surface.normal * f32(surface.depth != 0.0), surface.depth));
        blend_in(pixel, LAYER_DIFFUSE, vec4f(surface.tint * surface.albedo * lobes.diffuse, 0.0));
        blend_in(pixel, LAYER_SPECULAR, vec4f(surface.tint * lobes.specular, 0.0));
    }
}
