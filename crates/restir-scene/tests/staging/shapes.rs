use restir_scene::{
    Material, Mesh, Table,
    glam::{Vec2, Vec3},
};
use std::f32::consts::PI;

/// Each shape, with its exact area and, if it is closed, its volume.
fn shapes() -> Vec<(Mesh, f32, Option<f32>)> {
    let material = Table::default().add(Material::default());
    let can = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (1.0, 2.0), (0.0, 2.0)].map(Vec2::from);
    vec![
        (Mesh::rectangle(Vec2::new(2.0, 3.0), material), 6.0, None),
        (Mesh::cuboid(Vec3::new(1.0, 2.0, 3.0), material), 22.0, Some(6.0)),
        (Mesh::sphere(2.0, 128, material), 16.0 * PI, Some(32.0 / 3.0 * PI)),
        (Mesh::cylinder(1.0, 1.0, 3.0, 128, material), 8.0 * PI, Some(3.0 * PI)),
        (Mesh::cylinder(3.0, 0.0, 4.0, 128, material), 24.0 * PI, Some(12.0 * PI)),
        (Mesh::torus(2.0, 0.5, 128, material), 4.0 * PI * PI, Some(PI * PI)),
        (Mesh::lathe(&can, 128, material), 6.0 * PI, Some(2.0 * PI)),
        (Mesh::tube(&[Vec3::ZERO, Vec3::new(3.0, 4.0, 0.0)], 0.5, 128, material), 5.0 * PI, None),
    ]
}

#[test]
fn shapes_have_their_area_and_volume() {
    for (index, (mesh, area, volume)) in shapes().into_iter().enumerate() {
        mesh.validate().unwrap();
        let corners = || mesh.parts[0].triangles.iter().map(|triangle| triangle.map(|i| mesh.positions[i as usize]));
        let measured: f32 = corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        // A polygon of 64 sides has 0.16% less area than its circle.
        assert!((measured / area - 1.0).abs() < 0.003, "shape {index} has area {measured}");
        let measured: f32 = corners().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!(volume.is_none_or(|volume| (measured / volume - 1.0).abs() < 0.003), "shape {index} holds {measured}");
    }
}

#[test]
fn normals_and_tangents_agree_with_winding_and_texture_coordinates() {
    for (index, (mesh, ..)) in shapes().into_iter().enumerate() {
        for triangle in &mesh.parts[0].triangles {
            let [a, b, c] = triangle.map(|i| mesh.positions[i as usize]);
            let [uv_a, uv_b, uv_c] = triangle.map(|i| mesh.uvs[0][i as usize]);
            let (first, second) = (uv_b - uv_a, uv_c - uv_a);
            let along_u = ((b - a) * second.y - (c - a) * first.y) / first.perp_dot(second);
            let along_v = ((c - a) * first.x - (b - a) * second.x) / first.perp_dot(second);
            for vertex in triangle.map(|i| i as usize) {
                let (normal, [x, y, z, sign]) = (mesh.normals[vertex], mesh.tangents[vertex]);
                let tangent = Vec3::new(x, y, z);
                assert!(normal.dot((b - a).cross(c - a).normalize()) > 0.99, "normal of shape {index}");
                assert!(tangent.dot(along_u.normalize()) > 0.99, "tangent of shape {index}");
                // glTF's bitangent points up the picture, and v runs down it.
                assert!((normal.cross(tangent) * sign).dot(along_v) < 0.0, "bitangent of shape {index}");
            }
        }
    }
}

#[test]
fn too_few_points_give_an_empty_mesh() {
    let material = Table::default().add(Material::default());
    for count in 0..2 {
        assert_eq!(Mesh::lathe(&vec![Vec2::ONE; count], 0, material).triangle_count(), 0);
        assert_eq!(Mesh::tube(&vec![Vec3::ONE; count], 1.0, 0, material).triangle_count(), 0);
    }
}
