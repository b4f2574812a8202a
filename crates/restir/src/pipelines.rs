//! Compiles passes when they are first needed, and binds their resources by name.

use crate::{Error, Gpu};
use restir_shaders::{Shaders, Variant};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

/// All that decides a pipeline's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub pass: &'static str,
    pub variant: Variant,
    /// Values for `override`s. A pass takes those that it has.
    pub switches: Vec<(&'static str, bool)>,
    /// What a render pass draws to. Absent for a compute pass.
    pub target: Option<wgpu::TextureFormat>,
}

enum Stage {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

pub struct Pipeline {
    pub name: &'static str,
    stage: Stage,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<(u32, String)>,
}

/// A pass as naga sees it, before its overrides are set.
struct Module {
    shader: wgpu::ShaderModule,
    overrides: Vec<String>,
    bindings: Vec<(u32, String)>,
}

/// Resources, under the names that shaders give them. A later one hides an earlier one of the same name.
pub type Resources<'a> = Vec<(&'static str, wgpu::BindingResource<'a>)>;

#[derive(Default)]
pub struct Pipelines {
    shaders: Shaders,
    modules: Mutex<HashMap<(&'static str, Variant), Arc<Module>>>,
    pipelines: Mutex<HashMap<PipelineKey, Arc<Pipeline>>>,
}

/// Does not hold the lock while it makes a value, so that passes compile side by side.
fn cached<K: Eq + std::hash::Hash, V>(
    cache: &Mutex<HashMap<K, Arc<V>>>,
    key: K,
    make: impl FnOnce(&K) -> Result<V, String>,
) -> Result<Arc<V>, String> {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(value) = lock().get(&key) {
        return Ok(value.clone());
    }
    let value = Arc::new(make(&key)?);
    Ok(lock().entry(key).or_insert(value).clone())
}

impl Pipelines {
    pub fn new(shaders: Shaders) -> Self {
        Self { shaders, ..Self::default() }
    }

    pub fn get(&self, gpu: &Gpu, mut key: PipelineKey) -> Result<Arc<Pipeline>, Error> {
        let pass = key.pass;
        let failed = |cause| Error::Shader { pass, cause };
        let module =
            cached(&self.modules, (pass, key.variant), |_| self.module(gpu, pass, key.variant)).map_err(failed)?;
        key.switches.retain(|(name, _)| module.overrides.iter().any(|known| known == name));
        cached(&self.pipelines, key, |key| gpu.catch(|| build(gpu.device(), &module, key)).map_err(|e| e.to_string()))
            .map_err(failed)
    }

    fn module(&self, gpu: &Gpu, pass: &str, variant: Variant) -> Result<Module, String> {
        let text = self.shaders.link(pass, variant).map_err(|error| error.to_string())?;
        let (module, info) = parse(&text)?;
        let used = |global: naga::Handle<naga::GlobalVariable>| {
            (0..module.entry_points.len()).any(|entry| !info.get_entry_point(entry)[global].is_empty())
        };
        let bindings = (module.global_variables.iter().filter(|&(handle, _)| used(handle)))
            .filter_map(|(_, global)| Some((global.binding?.binding, global.name.clone()?)))
            .collect();
        let overrides = module.overrides.iter().filter_map(|(_, constant)| constant.name.clone()).collect();
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
        let shader =
            gpu.catch(|| gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(pass), source }));
        Ok(Module { shader: shader.map_err(|error| error.to_string())?, overrides, bindings })
    }
}

pub fn parse(text: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|error| error.emit_to_string(text))?))
}

fn build(device: &wgpu::Device, module: &Module, key: &PipelineKey) -> Pipeline {
    let constants: Vec<_> = key.switches.iter().map(|&(name, on)| (name, f64::from(on))).collect();
    // Passes clear what they need of their workgroup's memory. Clearing it all took half of `learn`.
    let compilation_options =
        wgpu::PipelineCompilationOptions { constants: &constants, zero_initialize_workgroup_memory: false };
    let (label, shader) = (Some(key.pass), &module.shader);
    let stage = match key.target {
        None => Stage::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: shader,
            entry_point: None,
            compilation_options,
            cache: None,
        })),
        Some(format) => Stage::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: None,
            vertex: wgpu::VertexState {
                module: shader,
                entry_point: None,
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: shader,
                entry_point: None,
                compilation_options,
                targets: format.has_color_aspect().then(|| Some(format.into())).as_slice(),
            }),
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil: format.has_depth_aspect().then(|| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState::default(),
            multiview_mask: None,
            cache: None,
        })),
    };
    let layout = match &stage {
        Stage::Compute(pipeline) => pipeline.get_bind_group_layout(0),
        Stage::Render(pipeline) => pipeline.get_bind_group_layout(0),
    };
    Pipeline { name: key.pass, stage, layout, bindings: module.bindings.clone() }
}

impl Pipeline {
    /// A resource that is missing is left out, and wgpu names its binding.
    fn bind(&self, gpu: &Gpu, resources: &Resources) -> wgpu::BindGroup {
        let entry = |(binding, wanted): &(u32, String)| {
            let (_, resource) = resources.iter().rfind(|(name, _)| name == wanted)?;
            Some(wgpu::BindGroupEntry { binding: *binding, resource: resource.clone() })
        };
        let entries: Vec<_> = self.bindings.iter().filter_map(entry).collect();
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.name),
            layout: &self.layout,
            entries: &entries,
        })
    }

    pub fn dispatch(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        resources: &Resources,
        [x, y, z]: [u32; 3],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let Stage::Compute(pipeline) = &self.stage else { return };
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(self.name), timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(gpu, resources), &[]);
        pass.dispatch_workgroups(x, y, z);
    }

    /// Covers the target with one triangle.
    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        resources: &Resources,
        target: &wgpu::TextureView,
    ) {
        let Stage::Render(pipeline) = &self.stage else { return };
        let color = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store });
        let depth = wgpu::RenderPassDepthStencilAttachment { view: target, depth_ops, stencil_ops: None };
        let is_depth = target.texture().format().has_depth_aspect();
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(self.name),
            color_attachments: (!is_depth).then_some(Some(color)).as_slice(),
            depth_stencil_attachment: is_depth.then_some(depth),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(gpu, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}
