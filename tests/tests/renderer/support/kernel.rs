//! Runs a few lines of WGSL that call the renderer's own functions.

use super::gpu;
use restir::{
    shaders::{Shaders, Variant},
    wgpu::{self, BufferUsages as Usage, util::DeviceExt},
};

/// Calls `fn run(id: u32, rng: ptr<function, u32>) -> vec4u` of `source` for each id below `count`. `buffers` are the
/// storage buffers that it uses, by name.
pub fn run<T: bytemuck::Pod>(source: &str, count: u32, buffers: &[(&str, &[u8])]) -> Vec<[T; 4]> {
    let kernel = format!(
        "{source}
        @group(0) @binding(99) var<storage, read_write> results: array<vec4u>;
        @compute @workgroup_size(64)
        fn kernel(@builtin(global_invocation_id) id: vec3u) {{
            var rng = package::random::hash_pair(id.x, 7u);
            if id.x < arrayLength(&results) {{ results[id.x] = run(id.x, &rng); }}
        }}"
    );
    let mut shaders = Shaders::default();
    shaders.modules.insert("passes/kernel", kernel.into());
    let text = shaders.link("kernel", Variant::default()).unwrap();
    let globals = wgpu::naga::front::wgsl::parse_str(&text).unwrap().global_variables;
    let binding = |name: &str| {
        let (_, global) = globals.iter().find(|(_, global)| global.name.as_deref() == Some(name)).unwrap();
        global.binding.unwrap().binding
    };

    let device = gpu().device();
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(text.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let zeros = vec![0; 16 * count as usize];
    let results = buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC);
    let readback = buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST);
    let inputs = buffers.iter().map(|&(name, bytes)| (name, buffer(bytes, Usage::STORAGE)));
    let bound: Vec<_> = inputs.chain([("results", results.clone())]).collect();
    let entries: Vec<_> = (bound.iter())
        .map(|(name, buffer)| wgpu::BindGroupEntry { binding: binding(name), resource: buffer.as_entire_binding() })
        .collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(count.div_ceil(64), 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &readback, 0, None);
    let (sender, mapped) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    gpu().queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    // Another test's poll may be the one that maps it.
    mapped.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}
