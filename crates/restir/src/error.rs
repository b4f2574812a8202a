use std::path::PathBuf;

/// Why something could not be rendered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The machine has no adapter that wgpu can use.
    #[error(
        "no graphics adapter was found. Install your GPU's Vulkan driver, or a software one: on Debian and Ubuntu, \
         `sudo apt-get install mesa-vulkan-drivers`"
    )]
    NoAdapter,
    /// The adapter or device is unknown, lacks something, or has failed.
    #[error("{0}")]
    Device(String),
    /// A setting is out of its range.
    #[error("{0}")]
    Settings(String),
    /// The scene contradicts itself.
    #[error("invalid scene: {0}")]
    Scene(String),
    /// A file could not be read.
    #[error(transparent)]
    Load(#[from] restir_scene::LoadError),
    /// Something is more than the device can hold.
    #[error("{what} would not fit on this device: {cause}. {advice}")]
    TooLarge {
        /// What did not fit.
        what: &'static str,
        /// The limit that it broke.
        cause: String,
        /// What to lower.
        advice: &'static str,
    },
    /// A shader did not compile. The built-in ones always do.
    #[error("the {pass} pass did not compile: {cause}")]
    Shader {
        /// The pass.
        pass: &'static str,
        /// The compiler's message.
        cause: String,
    },
    /// A ray could not be followed to its end, so the picture would be wrong. The view has been reset.
    #[error(
        "a ray passed too much overlapping geometry to be traced to its end. Remove duplicates from the scene. \
         Mesa before version 24 cuts long shader loops short: if you use that, update it, or use fewer reservoirs and \
         neighbours"
    )]
    TraversalExhausted,
    /// A picture could not be written. Any file that was there is as it was.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
}
