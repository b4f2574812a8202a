import package::brdf::compose;
import package::frame::{frame, in_region};
import package::lighting::load_lobes;
import package::math::{brightness, is_finite};
import package::picture::{LAYER_ALBEDO, LAYER_COLOR, LAYER_DIFFUSE, LAYER_GEOMETRY, LAYER_SPECULAR, picture, picture_out};
import package::surface::{emission, load_surface, surfaces};

fn blend_in(pixel: vec2u, layer: u32, value: vec4f) {
    // Only light beyond the range of f32 gets here, but it would stay in the mean for ever.
    var mean = select(vec4f(), value, is_finite(dot(value, vec4f(1.0))));
    if frame.blend < 1.0 {
        let old = textureLoad(picture, pixel, layer, 0);
        mean = old + (mean - old) * frame.blend;
    }
    textureStore(picture_out, pixel, layer, mean);
}

/// Composes the frame, and adds it to the running mean.
@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if !in_region(pixel) { return; }
    let surface = load_surface(surfaces, pixel);
    let lobes = load_lobes(pixel);
    let color = textureLoad(emission, pixel, 0) + vec4f(surface.tint * compose(surface, lobes), 0.0);
    blend_in(pixel, LAYER_COLOR, color);
    if textureNumLayers(picture_out) > LAYER_SPECULAR {
        let level = min(brightness(color.rgb), 1e18);
        blend_in(pixel, LAYER_ALBEDO, vec4f(min(surface.albedo + surface.f0, vec3f(1.0)), level * level));
        blend_in(pixel, LAYER_GEOMETRY, vec4f(surface.normal * f32(surface.depth != 0.0), surface.depth));
        blend_in(pixel, LAYER_DIFFUSE, vec4f(surface.tint * surface.albedo * lobes.diffuse, 0.0));
        blend_in(pixel, LAYER_SPECULAR, vec4f(surface.tint * lobes.specular, 0.0));
    }
}
