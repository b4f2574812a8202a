//! The textures and buffers that a view owns.

use crate::{Error, Gpu, LightChoice, Mode, Settings, Show, gpu::texture_bytes, layout, pipelines::Resources};
use wgpu::TextureFormat::{R32Uint, Rgba32Float, Rgba32Uint};

/// Tiles grow with the picture so that there are never more, which fixes the memory that learning takes.
const MOST_TILES: u32 = 2048;

/// The tiles that touch the region being rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TileGrid {
    pub size: u32,
    pub counts: [u32; 2],
}

impl TileGrid {
    fn new(settings: &Settings) -> Self {
        // A real-time frame has few rays to learn from, so it pools them over more pixels.
        let mut size = if settings.mode == Mode::Still { 16 } else { 32 };
        while settings.size.iter().map(|side| side.div_ceil(size)).product::<u32>() > MOST_TILES {
            size *= 2;
        }
        Self { size, counts: cells_touched(settings, size) }
    }
}

/// How many cells of a grid over the whole picture touch the region.
pub fn cells_touched(settings: &Settings, cell_size: u32) -> [u32; 2] {
    let region = settings.area();
    [0, 1].map(|axis| (region.origin[axis] + region.size[axis]).div_ceil(cell_size) - region.origin[axis] / cell_size)
}

/// All that decides the sizes of the targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub size: [u32; 2],
    pub tiles: TileGrid,
    pub learns: bool,
    pub pools: bool,
    pub keeps_history: bool,
    pub denoises: bool,
    /// Zero if reservoirs are not kept.
    pub reservoir_layers: u32,
    pub picture_layers: u32,
}

impl Shape {
    pub fn new(settings: &Settings) -> Self {
        let sampling = &settings.sampling;
        let shows_reservoirs = matches!(settings.show, Show::ChosenLight | Show::Confidence);
        let learns = sampling.light_choice == LightChoice::Learned;
        Self {
            size: settings.area().size,
            tiles: TileGrid::new(settings),
            learns,
            // Pixels that share a few candidates would share their noise too.
            pools: learns || sampling.candidates >= 8,
            keeps_history: sampling.history_cap > 0,
            denoises: settings.denoise,
            reservoir_layers: if sampling.reuses() {
                sampling.reservoirs
            } else {
                (shows_reservoirs || settings.denoise).into()
            },
            picture_layers: if settings.layers || settings.show == Show::Variance { 5 } else { 1 },
        }
    }
}

/// Where two of a kind take turns, the first holds the latest result.
pub struct Targets {
    pub shape: Shape,
    /// Whether the last frame wrote `finished`.
    pub antialiased: bool,
    pub surfaces: [wgpu::TextureView; 2],
    pub emission: wgpu::TextureView,
    pub past_positions: wgpu::TextureView,
    /// The latest, the next to be written, and last frame's.
    pub reservoirs: [wgpu::TextureView; 3],
    pub lobes: wgpu::TextureView,
    pub picture: [wgpu::TextureView; 2],
    pub light_history: [wgpu::TextureView; 2],
    pub signal: [wgpu::TextureView; 2],
    pub composed: wgpu::TextureView,
    pub finished: [wgpu::TextureView; 2],
    pub faults: wgpu::TextureView,
    pub tiles: [wgpu::Buffer; 2],
    /// What the targets before these had learned, until `learn` has read it.
    pub inherited_tiles: Option<wgpu::Buffer>,
    pub pool: wgpu::Buffer,
}

impl Targets {
    pub fn new(gpu: &Gpu, shape: Shape) -> Result<Self, Error> {
        use wgpu::TextureUsages as Usage;
        let texture = |label, wanted: bool, layers, format| {
            let size = if wanted { shape.size } else { [1, 1] };
            gpu.texture(label, size, layers, format, Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC)
        };
        let tile_count = u64::from(shape.tiles.counts[0] * shape.tiles.counts[1]);
        let per_tile = |label, wanted: bool, bytes: u64| {
            gpu.buffer(label, bytes * if wanted { tile_count } else { 1 }, wgpu::BufferUsages::STORAGE)
        };
        let reservoirs = |wanted| {
            texture("reservoirs", wanted && shape.reservoir_layers > 0, Some(shape.reservoir_layers.max(1)), Rgba32Uint)
        };
        gpu.allocate("the picture", "Lower its size, or the number of reservoirs", || Self {
            shape,
            antialiased: false,
            surfaces: [true, shape.keeps_history || shape.denoises]
                .map(|wanted| texture("surfaces", wanted, Some(3), Rgba32Uint)),
            emission: texture("emission", true, None, Rgba32Float),
            past_positions: texture("past_positions", true, None, Rgba32Float),
            reservoirs: [true, true, shape.keeps_history].map(reservoirs),
            lobes: texture("lobes", true, Some(2), Rgba32Float),
            picture: [(); 2].map(|()| texture("picture", true, Some(shape.picture_layers), Rgba32Float)),
            light_history: [(); 2].map(|()| texture("light_history", shape.denoises, Some(2), Rgba32Uint)),
            signal: [(); 2].map(|()| texture("signal", shape.denoises, None, Rgba32Uint)),
            composed: texture("composed", shape.denoises, None, Rgba32Float),
            finished: [(); 2].map(|()| texture("finished", shape.denoises, Some(2), Rgba32Float)),
            faults: texture("faults", false, None, R32Uint),
            tiles: [(); 2].map(|()| per_tile("tiles", shape.learns, layout::TILE_BYTES)),
            inherited_tiles: None,
            pool: per_tile("pool", shape.pools, layout::CANDIDATE_BYTES * u64::from(layout::POOL_SIZE)),
        })
    }

    /// The texture whose first layer is the picture that the user asked for.
    pub fn result(&self) -> &wgpu::TextureView {
        if self.antialiased { &self.finished[0] } else { &self.picture[0] }
    }

    fn textures(&self) -> [(&'static str, &wgpu::TextureView); 23] {
        [
            ("surfaces", &self.surfaces[0]),
            ("surfaces_out", &self.surfaces[0]),
            ("previous_surfaces", &self.surfaces[1]),
            ("emission", &self.emission),
            ("emission_out", &self.emission),
            ("past_positions", &self.past_positions),
            ("past_positions_out", &self.past_positions),
            ("reservoirs", &self.reservoirs[0]),
            ("reservoirs_out", &self.reservoirs[1]),
            ("previous_reservoirs", &self.reservoirs[2]),
            ("lobes", &self.lobes),
            ("lobes_out", &self.lobes),
            ("picture", &self.picture[0]),
            ("picture_out", &self.picture[1]),
            ("light_history", &self.light_history[0]),
            ("light_history_out", &self.light_history[1]),
            ("signal", &self.signal[0]),
            ("signal_out", &self.signal[1]),
            ("composed", &self.composed),
            ("composed_out", &self.composed),
            ("finished", &self.finished[0]),
            ("finished_out", &self.finished[1]),
            ("faults", &self.faults),
        ]
    }

    pub fn resources(&self) -> Resources<'_> {
        let buffers = [
            ("tiles", &self.tiles[0]),
            ("previous_tiles", self.inherited_tiles.as_ref().unwrap_or(&self.tiles[1])),
            ("pool", &self.pool),
            ("pool_out", &self.pool),
        ];
        let textures = self.textures().map(|(name, view)| (name, wgpu::BindingResource::TextureView(view)));
        buffers.map(|(name, buffer)| (name, buffer.as_entire_binding())).into_iter().chain(textures).collect()
    }

    pub fn gpu_bytes(&self) -> u64 {
        let mut views: Vec<_> = self.textures().map(|(_, view)| view).into();
        // A texture that is both read and written has two names in a row.
        views.dedup();
        views.into_iter().map(texture_bytes).sum::<u64>() + 2 * self.tiles[0].size() + self.pool.size()
    }
}
