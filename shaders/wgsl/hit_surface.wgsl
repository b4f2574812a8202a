// Turns a camera ray's hit into a surface: textures, shading normals, and a safe origin for further rays.

import package::frame::{frame, pixel_footprint};
import package::materials::{
    MAP_BASE_COLOR, MAP_COUNT, MAP_EMISSION, MAP_METALLIC_ROUGHNESS, MAP_NORMAL, MAP_SPECULAR, MAP_SPECULAR_COLOR,
    MAP_TRANSMISSION, MATERIAL_UNLIT, has_flag, materials,
};
import package::math::{max3, normalize_or, unpack_direction};
import package::scene::{
    Facet, MeshPoint, TEXTURED, handedness, instances, point_color, point_uvs, transform_normal, vertices,
};
import package::surface::Surface;
import package::textures::sample_texture;

struct SeenSurface {
    surface: Surface,
    emission: vec3f,
}

fn sample_maps(point: MeshPoint, facet: Facet, view: vec3f, depth: f32) -> array<vec4f, MAP_COUNT> {
    var maps = array(vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0));
    if TEXTURED {
        let ab = vertices[point.vertices.y].uvs - vertices[point.vertices.x].uvs;
        let ac = vertices[point.vertices.z].uvs - vertices[point.vertices.x].uvs;
        let uv_areas = 0.5 * abs(ab.xz * ac.yw - ab.yw * ac.xz);
        // Jitter filters too, so textures can be sharper with it.
        let width = pixel_footprint(depth) * select(1.0, 0.35, frame.jitter != 0u);
        let footprints = uv_areas * (width * width / max(facet.area * abs(dot(facet.normal, view)), 1e-30));
        let uvs = point_uvs(point);
        for (var map = 0u; map < MAP_COUNT; map++) {
            if materials[point.material].maps[map].size != 0u {
                maps[map] = sample_texture(materials[point.material].maps[map], uvs, footprints);
            }
        }
    }
    return maps;
}

fn vertex_normal(point: MeshPoint, vertex: u32, flat: vec3f) -> vec3f {
    let packed = vertices[vertex].normal;
    let normal = transform_normal(instances[point.instance].world_from_object, unpack_direction(packed));
    return select(normalize_or(normal, flat), flat, packed == 0u);
}

fn map_normal(point: MeshPoint, normal: vec3f, texel: vec3f) -> vec3f {
    let v = point.vertices;
    let sign = vertices[v.x].bitangent_sign;
    if sign == 0.0 { return normal; }
    let transform = instances[point.instance].world_from_object;
    let tangents = mat3x3f(
        unpack_direction(vertices[v.x].tangent), unpack_direction(vertices[v.y].tangent), unpack_direction(vertices[v.z].tangent),
    );
    let along = vec4f(tangents * point.weights, 0.0) * transform;
    let tangent = normalize_or(along - normal * dot(along, normal), vec3f());
    let bitangent = cross(normal, tangent) * (sign * handedness(transform));
    let local = (texel * 2.0 - 1.0) * vec3f(vec2f(materials[point.material].normal_scale), 1.0);
    return normalize_or(mat3x3f(tangent, bitangent, normal) * local, normal);
}

/// How far the curved surface that the vertex normals describe stands above the flat triangle. Starting rays from there
/// keeps facets from showing at the edge of a shadow (after Hanika 2021).
fn bulge(point: MeshPoint, facet: Facet, normals: mat3x3f, up: vec3f, depth: f32) -> f32 {
    let from_a = facet.edges * point.weights.yz;
    let heights = vec3f(
        dot(from_a, normals[0]), dot(from_a - facet.edges[0], normals[1]), dot(from_a - facet.edges[1], normals[2]),
    );
    // Normals far from the triangle's own mark a corner that was smoothed by mistake, not a curve.
    let trust = saturate((up * normals - 0.75) * 8.0);
    // A triangle that fills the view is a floor, not a facet, and rising above it would lose the shadows on it.
    let view_height = pixel_footprint(depth) * f32(frame.image_size.y);
    let smallness = saturate(2.0 - 4.0 * max(length(facet.edges[0]), length(facet.edges[1])) / view_height);
    return min(dot(max(-heights, vec3f()) * trust, point.weights) * smallness, 0.02 * view_height);
}

/// Tilts a normal until it has this cosine with the view at least. One that faced away would leave a black silhouette.
fn face_viewer(normal: vec3f, view: vec3f, cosine: f32) -> vec3f {
    return normalize_or(normal + view * max(cosine - dot(normal, view), 0.0), view);
}

fn surface_at(point: MeshPoint, facet: Facet, view: vec3f, depth: f32) -> SeenSurface {
    let m = point.material;
    let maps = sample_maps(point, facet, view, depth);
    let color = (materials[m].base_color * point_color(point) * maps[MAP_BASE_COLOR]).rgb;
    let up = select(facet.normal, -facet.normal, dot(facet.normal, view) < 0.0);

    let v = point.vertices;
    let normals = mat3x3f(
        vertex_normal(point, v.x, facet.normal), vertex_normal(point, v.y, facet.normal), vertex_normal(point, v.z, facet.normal),
    );
    var normal = normalize_or(normals * point.weights, facet.normal);
    let side = select(1.0, -1.0, dot(normal, up) < 0.0);
    if TEXTURED && materials[m].maps[MAP_NORMAL].size != 0u { normal = map_normal(point, normal, maps[MAP_NORMAL].rgb); }
    normal = face_viewer(normal * side, view, min(0.02, dot(up, view)));

    var surface = Surface();
    surface.position = facet.position + up * (facet.margin + bulge(point, facet, normals * side, up, depth));
    surface.normal = normal;
    surface.view = view;
    surface.depth = depth;
    if has_flag(m, MATERIAL_UNLIT) { return SeenSurface(surface, color); }

    let metallic = materials[m].metallic * maps[MAP_METALLIC_ROUGHNESS].b;
    let weight = materials[m].specular * maps[MAP_SPECULAR].a;
    let reflectance = min(materials[m].reflectance * maps[MAP_SPECULAR_COLOR].rgb, vec3f(1.0));
    let kept = 1.0 - weight * max3(reflectance);
    surface.albedo = color * ((1.0 - metallic) * (1.0 - materials[m].transmission * maps[MAP_TRANSMISSION].r) * kept);
    surface.diffuse_fade = select(0.0, 1.0 - (1.0 - weight) / kept, kept > 0.0);
    surface.f0 = mix(weight * reflectance, color, metallic);
    surface.f90 = mix(weight, 1.0, metallic);
    surface.roughness = materials[m].roughness * maps[MAP_METALLIC_ROUGHNESS].g;
    return SeenSurface(surface, materials[m].emission * maps[MAP_EMISSION].rgb);
}
