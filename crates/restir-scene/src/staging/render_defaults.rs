/// How a scene file asks to be rendered. Whatever the user says overrides it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderDefaults {
    /// The picture's width and height, in pixels.
    pub size: Option<[u32; 2]>,
    /// How many frames to run.
    pub frames: Option<u32>,
    /// In stops: the picture is multiplied by 2^`exposure`. Absent means automatic.
    pub exposure: Option<f32>,
    /// `agx`, `neutral` or `none`.
    pub tone_map: Option<String>,
    /// `default`, `paper`, `ris`, `power` or `uniform`.
    pub preset: Option<String>,
    /// Chooses the random sequence.
    pub seed: Option<u32>,
    /// Whether to filter the picture.
    pub denoise: Option<bool>,
    /// Whether the background is transparent.
    pub transparent: Option<bool>,
    /// Whether the file chose its environment, or chose to have none. No default may then replace it.
    pub chose_environment: bool,
}
