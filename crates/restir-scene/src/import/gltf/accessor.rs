//! Typed arrays. An accessor is checked once, when it is opened, and any element can then be read on its own.

use super::{
    document::{self, Int, get},
    source::Source,
};
use crate::import::{At, Result, ensure};
use std::{borrow::Cow, ops::RangeInclusive};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Int) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("componentType {code} is unknown")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_index(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    fn unsigned(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bytes: &[u8]) -> f32 {
        let bits = self.unsigned(bytes);
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::F32 => f32::from_bits(bits),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
        }
    }

    fn normalize(self, value: f32) -> f32 {
        match self {
            Self::I8 => (value / 127.0).max(-1.0),
            Self::U8 => value / 255.0,
            Self::I16 => (value / 32767.0).max(-1.0),
            Self::U16 => value / 65535.0,
            Self::U32 => value / u32::MAX as f32,
            Self::F32 => value,
        }
    }
}

pub struct Accessor<'a> {
    index: Int,
    pub count: usize,
    /// Components to an element.
    pub width: usize,
    component: Component,
    /// The integer type whose range stands for 0 or -1 to 1.
    normalized_from: Option<Component>,
    /// Empty if every element that is not sparse is zero.
    dense: Cow<'a, [u8]>,
    stride: usize,
    /// Rising.
    sparse_indices: Vec<u32>,
    sparse_values: &'a [u8],
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of these numbers of components.
    pub fn open(source: &'a Source, index: Int, widths: RangeInclusive<usize>) -> Result<Self> {
        let json = get(&source.document.accessors, "accessors", index)?;
        let opened = Self::describe(json, index, widths).and_then(|accessor| accessor.attach(source, json));
        opened.at(format_args!("accessors[{index}]"))
    }

    /// Opens an accessor whose values come from a decompressor, which is told how many components to give.
    pub fn decompressed(
        source: &Source,
        index: Int,
        widths: RangeInclusive<usize>,
        values: impl FnOnce(usize) -> (Vec<f32>, bool),
    ) -> Result<Self> {
        let json = get(&source.document.accessors, "accessors", index)?;
        let described = Self::describe(json, index, widths).at(format_args!("accessors[{index}]"))?;
        let (values, were_integers) = values(described.width);
        Ok(Self {
            count: values.len() / described.width,
            component: Component::F32,
            normalized_from: described.normalized_from.filter(|_| were_integers),
            dense: values.into_iter().flat_map(f32::to_le_bytes).collect(),
            stride: 4 * described.width,
            ..described
        })
    }

    fn describe(json: &document::Accessor, index: Int, widths: RangeInclusive<usize>) -> Result<Self> {
        let types = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let fitting = || types.iter().filter(|(_, width)| widths.contains(width));
        let Some(&(_, width)) = fitting().find(|(name, _)| *name == json.r#type) else {
            let expected: Vec<_> = fitting().map(|(name, _)| *name).collect();
            return Err(format!("its type is {:?} where {} is needed", json.r#type, expected.join(" or ")));
        };
        let component = Component::from_code(json.component_type)?;
        ensure!(u32::try_from(json.count.0).is_ok(), "its count of {} is more than can be indexed", json.count);
        Ok(Self {
            index,
            count: json.count.0,
            width,
            component,
            normalized_from: json.normalized.then_some(component),
            dense: Cow::Borrowed(&[]),
            stride: width * component.size(),
            sparse_indices: Vec::new(),
            sparse_values: &[],
        })
    }

    fn attach(mut self, source: &'a Source, json: &document::Accessor) -> Result<Self> {
        let size = self.element_size();
        if let Some(view) = json.buffer_view {
            let stride = get(&source.document.buffer_views, "bufferViews", view)?.byte_stride.0;
            ensure!(stride == 0 || stride >= size, "its elements of {size} bytes overlap at a byteStride of {stride}");
            self.stride = stride.max(size);
            self.dense = elements(source, view, json.byte_offset, self.count, self.stride, size)?.into();
        }
        if let Some(document::Sparse { count, indices, values }) = &json.sparse {
            let kind = Component::from_code(indices.component_type).at("sparse.indices")?;
            ensure!(kind.is_index(), "its sparse indices are not unsigned integers");
            let bytes = elements(source, indices.buffer_view, indices.byte_offset, count.0, kind.size(), kind.size());
            self.sparse_indices = bytes.at("sparse.indices")?.chunks(kind.size()).map(|b| kind.unsigned(b)).collect();
            self.sparse_values =
                elements(source, values.buffer_view, values.byte_offset, count.0, size, size).at("sparse.values")?;
            ensure!(self.sparse_indices.is_sorted(), "its sparse indices do not rise");
            if let Some(&last) = self.sparse_indices.last() {
                ensure!((last as usize) < self.count, "sparse index {last} is past its {} elements", self.count);
            }
        }
        Ok(self)
    }

    /// Every element's index. Zeros take no room in a file, so a huge run of them is refused rather than allocated.
    pub fn all(&self) -> Result<std::ops::Range<u32>> {
        const MOST_IMPLIED_ZEROS: usize = 1 << 20;
        ensure!(
            !self.dense.is_empty() || self.count - self.sparse_indices.len().min(self.count) <= MOST_IMPLIED_ZEROS,
            "accessors[{}]: it has {} elements but no bufferView",
            self.index,
            self.count
        );
        Ok(0..self.count as u32)
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        ensure!(self.component.is_index(), "accessors[{}]: indices must be unsigned integers", self.index);
        Ok(self.all()?.map(|index| self.element(index).map_or(0, |bytes| self.component.unsigned(bytes))).collect())
    }

    /// Every component of every element, which must all be finite.
    pub fn floats(&self) -> Result<Vec<f32>> {
        let values: Vec<_> = self.all()?.flat_map(|index| self.get::<16>(index).into_iter().take(self.width)).collect();
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(format!("accessors[{}]: element {} is not finite", self.index, at / self.width)),
            None => Ok(values),
        }
    }

    /// The element at an index below `count`. Components that it lacks are 1, as an absent alpha is.
    pub fn get<const N: usize>(&self, index: u32) -> [f32; N] {
        let bytes = self.element(index);
        std::array::from_fn(|component| match bytes {
            _ if component >= self.width => 1.0,
            None => 0.0,
            Some(bytes) => {
                let value = self.component.float(&bytes[component * self.component.size()..]);
                self.normalized_from.map_or(value, |range| range.normalize(value))
            }
        })
    }

    fn element(&self, index: u32) -> Option<&[u8]> {
        match self.sparse_indices.binary_search(&index) {
            Ok(position) => Some(&self.sparse_values[position * self.element_size()..]),
            Err(_) if self.dense.is_empty() => None,
            Err(_) => Some(&self.dense[index as usize * self.stride..]),
        }
    }

    fn element_size(&self) -> usize {
        self.width * self.component.size()
    }
}

/// The bytes of a view from the first element's start to the last one's end.
fn elements<'a>(
    source: &'a Source,
    view: Int,
    offset: Int,
    count: usize,
    stride: usize,
    size: usize,
) -> Result<&'a [u8]> {
    let bytes = source.view(view)?;
    let length = count.checked_sub(1).map_or(0, |before_last| before_last.saturating_mul(stride).saturating_add(size));
    let end = offset.0.saturating_add(length);
    let too_short = || format!("its {count} elements end at byte {end}, but bufferViews[{view}] has {}", bytes.len());
    bytes.get(offset.0..end).ok_or_else(too_short)
}
