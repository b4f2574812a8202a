//! The arrays of one primitive, whether they are stored plainly or with Draco.

use super::{
    accessor::Accessor,
    document::{Draco, Int, Primitive, get},
    source::Source,
};
use crate::import::{At, Result, contained, ensure};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    Triangles,
    Strip,
    Fan,
}

/// What a primitive says of itself, before any of its data is read.
pub struct Extent {
    pub topology: Topology,
    pub vertices: u64,
    pub triangles: u64,
}

impl Extent {
    pub fn of(source: &Source, primitive: &Primitive) -> Result<Self> {
        let topology = match primitive.mode.map_or(4, |mode| mode.0) {
            0 => Topology::Points,
            1..=3 => Topology::Lines,
            4 => Topology::Triangles,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(format!("mode {mode} is unknown")),
        };
        let count = |index: Int| get(&source.document.accessors, "accessors", index).map(|json| json.count.0 as u64);
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            return Ok(Self { topology, vertices: 0, triangles: 0 });
        };
        let vertices = count(positions).at("POSITION")?;
        let corners = primitive.indices.map_or(Ok(vertices), count).at("indices")?;
        let triangles = match topology {
            Topology::Points | Topology::Lines => 0,
            Topology::Triangles => corners / 3,
            Topology::Strip | Topology::Fan => corners.saturating_sub(2),
        };
        Ok(Self { topology, vertices, triangles })
    }
}

pub struct Arrays<'a> {
    source: &'a Source<'a>,
    primitive: &'a Primitive,
    decompressed: Option<(&'a Draco, draco_core::Mesh)>,
    pub vertex_count: usize,
}

impl<'a> Arrays<'a> {
    pub fn open(source: &'a Source, primitive: &'a Primitive, extent: &Extent) -> Result<Self> {
        let mut arrays = Self { source, primitive, decompressed: None, vertex_count: extent.vertices as usize };
        if let Some(draco) = &primitive.extensions.draco {
            let mesh = decompress(source.view(draco.buffer_view)?, extent).at("KHR_draco_mesh_compression")?;
            arrays.vertex_count = mesh.num_points();
            arrays.decompressed = Some((draco, mesh));
        }
        Ok(arrays)
    }

    /// An attribute, with an element for every vertex, if the primitive has it.
    pub fn attribute(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let Some((&id, mesh)) =
            self.decompressed.as_ref().and_then(|(draco, mesh)| Some((draco.attributes.get(name)?, mesh)))
        else {
            return self.per_vertex(index, widths).at(name).map(Some);
        };
        let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| format!("{name}: the Draco data has no attribute {id}"))?;
        let integers = !matches!(attribute.data_type(), DataType::Float32 | DataType::Float64);
        let values = |width| (attribute.read_f32s(self.vertex_count, width), integers);
        Accessor::decompressed(self.source, index, widths, values).at(name).map(Some)
    }

    /// A plain accessor that must have an element for every vertex.
    pub fn per_vertex(&self, index: Int, widths: RangeInclusive<usize>) -> Result<Accessor<'a>> {
        let accessor = Accessor::open(self.source, index, widths)?;
        let (found, needed) = (accessor.count, self.vertex_count);
        ensure!(found >= needed, "accessors[{index}] has {found} elements, but there are {needed} vertices");
        Ok(accessor)
    }

    /// The triangles, with indices that are in range.
    pub fn triangles(&self, topology: Topology, positions: &Accessor) -> Result<Vec<[u32; 3]>> {
        let triangles: Vec<[u32; 3]> = match (&self.decompressed, self.primitive.indices) {
            (Some((_, mesh)), _) => mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect(),
            (None, Some(index)) => {
                assemble(topology, &Accessor::open(self.source, index, 1..=1).and_then(|a| a.indices()).at("indices")?)
            }
            (None, None) => assemble(topology, &positions.all().at("POSITION")?.collect::<Vec<_>>()),
        };
        if let Some(&highest) = triangles.as_flattened().iter().max() {
            let count = self.vertex_count;
            ensure!((highest as usize) < count, "index {highest} is out of range: there are {count} vertices");
        }
        Ok(triangles)
    }
}

fn assemble(topology: Topology, corners: &[u32]) -> Vec<[u32; 3]> {
    let joined = corners.windows(3).enumerate().map(|(index, run)| match topology {
        Topology::Fan => [run[1], run[2], corners[0]],
        _ if index % 2 == 0 => [run[0], run[1], run[2]],
        _ => [run[0], run[2], run[1]],
    });
    match topology {
        Topology::Points | Topology::Lines => Vec::new(),
        Topology::Triangles => corners.as_chunks().0.to_vec(),
        // Repeating a corner is how strips are stitched together, and is no fault.
        Topology::Strip | Topology::Fan => joined.filter(|[a, b, c]| a != b && b != c && c != a).collect(),
    }
}

fn decompress(bytes: &[u8], extent: &Extent) -> Result<draco_core::Mesh> {
    // The declared counts were held to our limits, so the stream is held to them in turn, with room for writers that
    // declare the counts from before compression, or none for the indices.
    let faces = 2 * extent.triangles.max(extent.vertices.min(3 * extent.triangles + 2));
    let limits = DecodeLimits::default().with_max_faces(faces).with_max_points(3 * faces);
    contained(|| {
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map_err(|error| error.to_string())?;
        ensure!(mesh.num_points() as u64 <= 3 * faces, "it has {} vertices, more than declared", mesh.num_points());
        Ok(mesh)
    })
}
