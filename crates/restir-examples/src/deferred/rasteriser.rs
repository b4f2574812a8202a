use super::{HALF, bind, target};
use restir::{
    GBuffer, Id, Instance, Material, Mesh, MeshPart, Scene,
    glam::{Mat4, UVec2, Vec2, Vec3, Vec4, vec2},
    wgpu::{self, util::DeviceExt},
};

/// How depth is stored.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    /// The attachment's format.
    pub format: wgpu::TextureFormat,
    /// Whether near is 1 and far is 0.
    pub reversed: bool,
}

impl Depth {
    /// The most precise choice.
    pub const REVERSED: Self = Self { format: wgpu::TextureFormat::Depth32Float, reversed: true };
}

/// One frame's camera.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    /// The view matrix.
    pub view_from_world: Mat4,
    /// The projection, without jitter.
    pub clip_from_view: Mat4,
    /// How far the picture is shifted, right and down.
    pub jitter_pixels: Vec2,
}

/// `Draw` in gbuffer.wgsl.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Draw {
    world_from_mesh: Mat4,
    clip_from_mesh: Mat4,
    previous_clip_from_mesh: Mat4,
    retreat_from_mesh: Vec4,
    jitter: Vec4,
    roughness_and_color: Vec4,
    f0: Vec4,
}

/// The triangles of one instance that share a material.
struct Part {
    instance: Id<Instance>,
    material: Id<Material>,
    vertices: wgpu::Buffer,
    vertex_count: u32,
    previous_world_from_mesh: Option<Mat4>,
}

/// Draws untextured meshes with vertex normals into a G-buffer.
pub struct Rasteriser {
    pub(super) size: [u32; 2],
    /// restir reads only the red channel, so the diffuse colour rides in the rest.
    pub(super) roughness_and_color: wgpu::TextureView,
    pub(super) f0: wgpu::TextureView,
    normal: wgpu::TextureView,
    motion: wgpu::TextureView,
    depth: wgpu::TextureView,
    far_depth: f32,
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    parts: Vec<Part>,
    previous_eye: Option<Eye>,
}

impl Rasteriser {
    /// Uploads the scene's meshes, and allocates the G-buffer.
    pub fn new(device: &wgpu::Device, scene: &Scene, size: [u32; 2], depth: Depth) -> Self {
        let placed = scene.instances.iter().filter_map(|(id, instance)| Some((id, scene.meshes.get(instance.mesh)?)));
        let parts = placed.flat_map(|(id, mesh)| mesh.parts.iter().map(move |part| Part::new(device, id, mesh, part)));
        let [roughness_and_color, f0, normal, motion] = [(); 4].map(|()| target(device, size, HALF));
        Self {
            size,
            roughness_and_color,
            f0,
            normal,
            motion,
            depth: target(device, size, depth.format),
            far_depth: if depth.reversed { 0.0 } else { 1.0 },
            device: device.clone(),
            pipeline: pipeline(device, depth),
            parts: parts.collect(),
            previous_eye: None,
        }
    }

    /// Records the G-buffer pass, and describes its result as restir wants it.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, eye: Eye) -> GBuffer<'_> {
        let previous_eye = self.previous_eye.replace(eye).unwrap_or(eye);
        let jitter = (eye.jitter_pixels * vec2(2.0, -2.0) / UVec2::from(self.size).as_vec2()).extend(0.0);
        let mut pass = self.begin_pass(encoder);
        for part in &mut self.parts {
            let Some(instance) = scene.instances.get(part.instance) else { continue };
            let Some(material) = scene.materials.get(part.material) else { continue };
            let now = Mat4::from(instance.world_from_mesh);
            let before = part.previous_world_from_mesh.replace(now).unwrap_or(now);
            let color = material.base_color.truncate();
            let draw = Draw {
                world_from_mesh: now,
                clip_from_mesh: eye.clip_from_view * eye.view_from_world * now,
                previous_clip_from_mesh: previous_eye.clip_from_view * previous_eye.view_from_world * before,
                // Under perspective, w is the distance along the camera's axis.
                retreat_from_mesh: (previous_eye.clip_from_view * previous_eye.view_from_world * (before - now)).row(3),
                jitter: jitter.extend(0.0),
                roughness_and_color: (material.roughness, color * (1.0 - material.metallic)).into(),
                f0: Vec3::splat(0.04 * material.specular).lerp(color, material.metallic).extend(0.0),
            };
            let uniform = upload(&self.device, bytemuck::bytes_of(&draw), wgpu::BufferUsages::UNIFORM);
            let layout = self.pipeline.get_bind_group_layout(0);
            pass.set_bind_group(0, &bind(&self.device, &layout, &[uniform.as_entire_binding()]), &[]);
            pass.set_vertex_buffer(0, part.vertices.slice(..));
            pass.draw(0..part.vertex_count, 0..1);
        }
        GBuffer {
            depth: &self.depth,
            normal: &self.normal,
            roughness: &self.roughness_and_color,
            f0: &self.f0,
            motion: Some(&self.motion),
            view_from_world: eye.view_from_world,
            clip_from_view: Mat4::from_translation(jitter) * eye.clip_from_view,
        }
    }

    fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let colors = [&self.normal, &self.roughness_and_color, &self.f0, &self.motion].map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        });
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(self.far_depth),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("G-buffer"),
            color_attachments: &colors,
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass
    }
}

impl Part {
    fn new(device: &wgpu::Device, instance: Id<Instance>, mesh: &Mesh, part: &MeshPart) -> Self {
        let corners = part.triangles.as_flattened().iter().map(|&index| index as usize);
        let vertices: Vec<_> = corners.map(|index| [mesh.positions[index], mesh.normals[index]]).collect();
        Self {
            instance,
            material: part.material,
            vertices: upload(device, bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            vertex_count: vertices.len() as u32,
            previous_world_from_mesh: None,
        }
    }
}

fn upload(device: &wgpu::Device, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn pipeline(device: &wgpu::Device, depth: Depth) -> wgpu::RenderPipeline {
    use wgpu::CompareFunction::{Greater, Less};
    let module = &device.create_shader_module(wgpu::include_wgsl!("gbuffer.wgsl"));
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<[Vec3; 2]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("G-buffer"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(vertices)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[(); 4].map(|()| Some(HALF.into())),
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: depth.format,
            depth_write_enabled: Some(true),
            depth_compare: Some(if depth.reversed { Greater } else { Less }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
