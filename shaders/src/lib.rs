//! The WGSL of the restir renderer, and the means to link a pass from its modules.
//!
//! The files use [WESL](https://wesl-lang.dev) imports and conditions. Names are unique across modules and are not
//! mangled, so the host binds every resource by the name that it has here.

use std::{borrow::Cow, collections::BTreeMap, io, path::Path};

macro_rules! modules {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../wgsl/", $name, ".wgsl")))),*] };
}

const MODULES: &[(&str, &str)] = &modules![
    "alias_table",
    "brdf",
    "camera",
    "cluster_importance",
    "cut_refinement",
    "denoising",
    "display",
    "environment",
    "frame",
    "hardware_rays",
    "hit_surface",
    "hits",
    "light_search",
    "light_tree",
    "lighting",
    "lights",
    "materials",
    "math",
    "merge",
    "picture",
    "random",
    "reservoir",
    "scene",
    "software_rays",
    "surface",
    "textures",
    "tiles",
    "tone_map",
    "passes/accumulate",
    "passes/antialias",
    "passes/candidates",
    "passes/denoise_filter",
    "passes/denoise_history",
    "passes/expose",
    "passes/import_gbuffer",
    "passes/learn",
    "passes/pick",
    "passes/presample",
    "passes/present",
    "passes/present_depth",
    "passes/primary",
    "passes/shade",
    "passes/spatial",
    "passes/temporal",
];

/// Where the modules were when this crate was built. The folder exists only in a checkout.
pub const SOURCE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl");

/// The conditions that change which resources a pass binds. Every other switch is an `override`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Candidates come from each tile's pool, rather than straight from the alias table.
    pub pooled: bool,
    /// Rays are traced by ray queries.
    pub hardware_rays: bool,
}

/// Why a module could not be linked.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

/// The text of every module, by its path without `.wgsl`.
#[derive(Clone, Debug)]
pub struct Shaders {
    /// The modules. Tests and tools may add or edit some.
    pub modules: BTreeMap<&'static str, Cow<'static, str>>,
}

impl Default for Shaders {
    /// The modules that were built in.
    fn default() -> Self {
        Self { modules: MODULES.iter().map(|&(name, text)| (name, text.into())).collect() }
    }
}

impl Shaders {
    /// Reads the modules afresh from a folder.
    pub fn read(directory: &Path) -> io::Result<Self> {
        let read = |name| Ok((name, std::fs::read_to_string(directory.join(format!("{name}.wgsl")))?.into()));
        Ok(Self { modules: MODULES.iter().map(|&(name, _)| read(name)).collect::<io::Result<_>>()? })
    }

    /// The names of the passes.
    pub fn passes(&self) -> impl Iterator<Item = &'static str> {
        self.modules.keys().filter_map(|name| name.strip_prefix("passes/"))
    }

    /// Plain WGSL with a pass's entry points and all that they use.
    pub fn link(&self, pass: &str, variant: Variant) -> Result<String, LinkError> {
        let path = |name: &str| {
            wesl::ModulePath::new(wesl::syntax::PathOrigin::Absolute, name.split('/').map(String::from).collect())
        };
        let mut resolver = wesl::VirtualResolver::new();
        for (name, text) in &self.modules {
            resolver.add_module(path(name), Cow::Borrowed(text));
        }
        let mut linker = wesl::Wesl::new("").set_custom_resolver(resolver);
        linker
            .set_options(wesl::CompileOptions { validate: false, ..Default::default() })
            .set_mangler(wesl::ManglerKind::None)
            .set_features([("pooled", variant.pooled), ("hardware_rays", variant.hardware_rays)]);
        let linked = linker
            .compile(&path(&format!("passes/{pass}")))
            .map_err(|error| LinkError(anstream::adapter::strip_str(&error.to_string()).to_string()))?;
        Ok(linked.to_string())
    }
}
