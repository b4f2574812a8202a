//! Checks every shader variant, and the host's copies of their structs and constants, with no GPU.

use super::*;
use naga::{Expression, Literal, TypeInner, back};
use restir_shaders::{Shaders, Variant};
use std::sync::LazyLock;

struct Linked {
    pass: &'static str,
    variant: Variant,
    module: naga::Module,
    info: naga::valid::ModuleInfo,
}

static LINKED: LazyLock<Vec<Linked>> = LazyLock::new(|| {
    let shaders = Shaders::default();
    let variants = [false, true].map(|pooled| [false, true].map(|hardware_rays| Variant { pooled, hardware_rays }));
    let mut seen = std::collections::HashSet::new();
    let mut linked = Vec::new();
    for (pass, &variant) in shaders.passes().flat_map(|pass| variants.as_flattened().iter().map(move |v| (pass, v))) {
        let text = shaders.link(pass, variant).unwrap_or_else(|error| panic!("{pass} {variant:?}: {error}"));
        let (module, info) =
            crate::pipelines::parse(&text).unwrap_or_else(|error| panic!("{pass} {variant:?}: {error}"));
        if seen.insert(text) {
            linked.push(Linked { pass, variant, module, info });
        }
    }
    linked
});

fn shader_struct(name: &str) -> (&'static [naga::StructMember], u32) {
    let types = LINKED.iter().flat_map(|linked| linked.module.types.iter());
    let mut named = types.filter(|(_, ty)| ty.name.as_deref() == Some(name));
    match named.next().map(|(_, ty)| &ty.inner) {
        Some(TypeInner::Struct { members, span }) => (members, *span),
        _ => panic!("no shader has a struct {name}"),
    }
}

#[test]
fn shared_structs_have_the_same_fields_offsets_and_size() {
    for &(name, size, fields) in LAYOUTS {
        let (members, span) = shader_struct(name);
        let theirs: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let ours: Vec<_> = fields.iter().copied().filter(|(field, _)| *field != "_padding").collect();
        assert_eq!((ours, size), (theirs, span as usize), "{name}");
    }
    assert_eq!(TILE_BYTES, u64::from(shader_struct("Tile").1));
    assert_eq!(CANDIDATE_BYTES, u64::from(shader_struct("Candidate").1));
}

#[test]
fn shared_constants_are_equal() {
    for &(name, ours) in CONSTANTS {
        let theirs = LINKED.iter().find_map(|Linked { module, .. }| {
            let (_, constant) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name))?;
            Some(module.global_expressions[constant.init].clone())
        });
        assert_eq!(theirs, Some(Expression::Literal(Literal::U32(ours))), "{name}");
    }
}

#[test]
fn every_pass_keeps_to_the_bindings_that_webgpu_guarantees() {
    let limits = wgpu::Limits::default();
    for Linked { pass, variant, module, .. } in LINKED.iter() {
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let buffers = globals().filter(|global| matches!(global.space, naga::AddressSpace::Storage { .. })).count();
        let is_storage = |ty| matches!(ty, &TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. });
        let textures = globals().filter(|global| is_storage(&module.types[global.ty].inner)).count();
        let in_workgroup = globals().filter(|global| global.space == naga::AddressSpace::WorkGroup);
        let shared: u32 = in_workgroup.map(|global| module.types[global.ty].inner.size(module.to_ctx())).sum();
        assert!(buffers as u32 <= limits.max_storage_buffers_per_shader_stage, "{pass} {variant:?}: {buffers} buffers");
        assert!(
            textures as u32 <= limits.max_storage_textures_per_shader_stage,
            "{pass} {variant:?}: {textures} textures"
        );
        assert!(shared <= limits.max_compute_workgroup_storage_size, "{pass} {variant:?}: {shared} bytes shared");
    }
}

#[test]
fn every_software_pass_translates_to_spirv_msl_and_hlsl() {
    for linked in LINKED.iter().filter(|linked| !linked.variant.hardware_rays) {
        let constants = Default::default();
        let (module, info) =
            back::pipeline_constants::process_overrides(&linked.module, &linked.info, None, &constants).unwrap();
        let check = |language, result: Result<(), String>| assert_eq!(result, Ok(()), "{} in {language}", linked.pass);
        let spirv = back::spv::write_vec(&module, &info, &Default::default(), None);
        check("SPIR-V", spirv.map(drop).map_err(|error| error.to_string()));

        let options = back::msl::Options { lang_version: (2, 4), ..Default::default() };
        let (_, msl) = back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        check(
            "MSL",
            msl.entry_point_names.into_iter().try_for_each(|name| name.map(drop).map_err(|error| error.to_string())),
        );

        let (mut text, options, pipeline) = (String::new(), Default::default(), Default::default());
        let hlsl = back::hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        check(
            "HLSL",
            hlsl.entry_point_names.into_iter().try_for_each(|name| name.map(drop).map_err(|error| error.to_string())),
        );
    }
}
