// Instances and their triangles. Lamps and the environment are instances too, so that every light's id is
// (instance, primitive).

/// Whether any material has a texture.
override TEXTURED = true;
/// Whether any material lets light through.
override TRANSLUCENT = true;
/// Whether there are lights without a mesh, the environment apart.
override LAMPS = true;
override ENVIRONMENT = true;

// A lamp of any other kind is a rectangle.
const KIND_MESH = 1u;
const KIND_SPHERE = 2u;
const KIND_DISC = 4u;
const KIND_DISTANT = 5u;
const KIND_ENVIRONMENT = 6u;

/// The instance that is the environment, if there is one.
const ENVIRONMENT_INSTANCE = 0u;

/// How likely a light is to be drawn: among all for an instance, and within its instance for a face.
struct LightOdds {
    /// Its leaf, counted from the root of its tree.
    leaf: u32,
    /// The probability of reaching that leaf from the root.
    tree_pmf: f32,
    alias_pmf: f32,
}

struct Instance {
    /// Rows, so multiply from the left.
    world_from_object: mat3x4f,
    /// A lamp's colour times its intensity, or the factor on the environment.
    emission: vec3f,
    /// Zero if the slot is vacant.
    kind: u32,
    first_face: u32,
    primitive_count: u32,
    first_vertex: u32,
    /// The record of this slot as it was last frame.
    past: u32,
    /// A lamp's radius, half sides, or 1 - cos of its angular radius; the environment's columns and rows of cells.
    size: vec2f,
    /// The scale and offset of a spot light's falloff.
    cone: vec2f,
    odds: LightOdds,
    /// Whether BRDF rays can find it.
    hittable: u32,
    /// A mesh or environment's light tree and alias table; a lamp's profile, and its columns and rows.
    tables: vec2u,
    light_count: u32,
    /// One over the range squared, or zero.
    range_falloff: f32,
}

/// A triangle of a mesh or a cell of the environment.
struct Face {
    vertices: vec3u,
    material: u32,
    odds: LightOdds,
}

struct Vertex {
    position: vec3f,
    /// Zero for flat shading.
    normal: u32,
    uvs: vec4f,
    color: vec2u,
    tangent: u32,
    /// Zero if there is no tangent.
    bitangent_sign: f32,
}

@group(0) @binding(10) var<storage> instances: array<Instance>;
@group(0) @binding(11) var<storage> faces: array<Face>;
@group(0) @binding(12) var<storage> vertices: array<Vertex>;

/// A point on a triangle.
struct MeshPoint {
    instance: u32,
    vertices: vec3u,
    material: u32,
    weights: vec3f,
}

fn instance_at(slot: u32, past: bool) -> u32 {
    if past && package::frame::scene_changed() { return instances[slot].past; }
    return slot;
}

fn mesh_point(instance: u32, primitive: u32, barycentrics: vec2f) -> MeshPoint {
    let face = instances[instance].first_face + primitive;
    let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    return MeshPoint(instance, faces[face].vertices + instances[instance].first_vertex, faces[face].material, weights);
}

fn point_uvs(point: MeshPoint) -> vec4f {
    let v = point.vertices;
    return mat3x4f(vertices[v.x].uvs, vertices[v.y].uvs, vertices[v.z].uvs) * point.weights;
}

fn vertex_color(vertex: u32) -> vec4f {
    return vec4f(unpack2x16unorm(vertices[vertex].color.x), unpack2x16unorm(vertices[vertex].color.y));
}

fn point_color(point: MeshPoint) -> vec4f {
    let v = point.vertices;
    return mat3x4f(vertex_color(v.x), vertex_color(v.y), vertex_color(v.z)) * point.weights;
}

/// The shape of a triangle in the world, around a point on it.
struct Facet {
    position: vec3f,
    /// From the first corner to the other two.
    edges: mat2x3f,
    /// Toward the front.
    normal: vec3f,
    area: f32,
    /// How far along the normal rounding may have moved the point, or the triangle as rays see it.
    margin: f32,
}

fn facet_at(point: MeshPoint) -> Facet {
    let transform = instances[point.instance].world_from_object;
    let a = vertices[point.vertices.x].position;
    let ab = vertices[point.vertices.y].position - a;
    let ac = vertices[point.vertices.z].position - a;
    let position = vec4f(a + ab * point.weights.y + ac * point.weights.z, 1.0) * transform;
    let edges = mat2x3f(vec4f(ab, 0.0) * transform, vec4f(ac, 0.0) * transform);
    let across = cross(edges[0], edges[1]) * handedness(transform);
    let normal = package::math::normalize_or(across, vec3f(0.0, 1.0, 0.0));

    // Rounding errors grow with the size of the terms, not of their sum.
    let terms = vec4f(abs(a) + abs(ab) + abs(ac), 1.0) * mat3x4f(abs(transform[0]), abs(transform[1]), abs(transform[2]));
    let margin = 4e-7 * dot(terms, abs(normal) + 0.125);
    return Facet(position, edges, normal, 0.5 * dot(across, normal), margin);
}

/// -1 for a transform that mirrors.
fn handedness(transform: mat3x4f) -> f32 {
    return select(1.0, -1.0, dot(cross(transform[0].xyz, transform[1].xyz), transform[2].xyz) < 0.0);
}

/// Carries a normal into the world, without normalising it.
fn transform_normal(transform: mat3x4f, normal: vec3f) -> vec3f {
    let x = transform[0].xyz;
    let y = transform[1].xyz;
    let z = transform[2].xyz;
    return normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * handedness(transform);
}
