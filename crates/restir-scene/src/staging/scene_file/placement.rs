//! Where an item goes, and how it repeats.

use super::{
    MAX_OBJECTS,
    problem::{Problem, Result},
    value::{Fields, Value},
};
use crate::{light::aim, noise};
use glam::{Affine3A, Quat, UVec3, Vec3};
use std::ops::Range;

/// The random choices of one copy of one item.
///
/// Each is a hash of the way that the copy was reached. Editing one item therefore never reshuffles another, and two
/// items with the same seed make the same choices.
#[derive(Clone, Copy, Default)]
pub(super) struct Dice(pub u32);

impl Dice {
    pub fn branch(self, index: u32) -> Self {
        Self(noise::hash(self.0, index))
    }

    fn roll(self, purpose: Roll) -> f32 {
        noise::unit(self.0, purpose as u32)
    }

    /// A point in the unit cube round the origin.
    fn point(self, purpose: Roll) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| noise::unit(self.branch(purpose as u32).0, axis))) - 0.5
    }
}

/// Files keep their look only as long as these keep their numbers.
#[derive(Clone, Copy)]
enum Roll {
    Scatter = 0,
    Jitter = 1,
    Spin = 2,
    Grow = 3,
    Color = 4,
}

/// The keys that every placed item has.
pub(super) struct Placement {
    span: Range<usize>,
    pub at: Vec3,
    look_at: Option<Vec3>,
    /// Turns -Z to the way that the item faces at rest.
    front: Quat,
    rotation: Quat,
    scale: Vec3,
    /// Each repeats all that those before it made.
    layouts: Vec<Layout>,
    seed: u32,
}

/// One of the copies that a placement makes.
pub(super) struct Spot {
    pub index: u32,
    pub parent_from_item: Affine3A,
    pub dice: Dice,
}

impl Placement {
    /// Reads `at`, `look_at` and `rotate`.
    pub fn read_pose(fields: &mut Fields, front: Quat) -> Result<Self> {
        Ok(Self {
            span: fields.owner.span(),
            at: fields.get("at", Value::vector)?.unwrap_or_default(),
            look_at: fields.get("look_at", Value::vector)?,
            front,
            rotation: fields.get("rotate", Value::rotation)?.unwrap_or_default(),
            scale: Vec3::ONE,
            layouts: Vec::new(),
            seed: 0,
        })
    }

    /// Reads a pose, `repeat` and `seed`.
    pub fn read_repeated(fields: &mut Fields, front: Quat) -> Result<Self> {
        let mut placement = Self::read_pose(fields, front)?;
        for table in fields.tables("repeat") {
            let layout = table.table(|fields| Layout::read(fields, placement.at))?;
            // A layout of one costs as much as any other, so their number needs a limit of its own.
            if placement.layouts.len() == 8 {
                return Err(table.problem("`repeat` has more than 8 layouts"));
            }
            placement.layouts.push(layout);
        }
        fields.set("seed", &mut placement.seed, Value::seed)?;
        Ok(placement)
    }

    /// Reads all that and `scale`, for an item whose front is +Z.
    pub fn read_scaled(fields: &mut Fields) -> Result<Self> {
        let mut placement = Self::read_repeated(fields, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))?;
        fields.set("scale", &mut placement.scale, |value| {
            let scale = Vec3::from(value.per_axis(Value::number)?);
            if scale.abs().min_element() > 0.0 { Ok(scale) } else { Err(value.must_be("other than zero")) }
        })?;
        Ok(placement)
    }

    pub fn problem(&self, message: impl ToString) -> Problem {
        Problem::new(self.span.clone(), message)
    }

    pub fn count(&self) -> u64 {
        self.layouts.iter().fold(1, |product, layout| product.saturating_mul(layout.count.into()))
    }

    pub fn spots(&self, parent_dice: Dice) -> impl Iterator<Item = Spot> {
        (0..self.count() as u32).map(move |index| self.spot(index, parent_dice))
    }

    pub fn spot(&self, index: u32, parent_dice: Dice) -> Spot {
        let mut dice = parent_dice.branch(self.seed);
        let mut parent_from_copy = Affine3A::from_translation(self.at);
        let mut stride = self.count() as u32;
        for layout in self.layouts.iter().rev() {
            stride /= layout.count;
            let step = index / stride % layout.count;
            dice = dice.branch(step);
            parent_from_copy *= layout.transform(step, dice);
        }
        if let Some(target) = self.look_at {
            let (position, size) = (parent_from_copy.translation.into(), parent_from_copy.x_axis.length());
            parent_from_copy = aim(position, target)
                * Affine3A::from_scale_rotation_translation(Vec3::splat(size), self.front.inverse(), Vec3::ZERO);
        }
        let copy_from_item = Affine3A::from_scale_rotation_translation(self.scale, self.rotation, Vec3::ZERO);
        Spot { index, parent_from_item: parent_from_copy * copy_from_item, dice }
    }
}

/// Copies in a pattern, with random variation.
struct Layout {
    count: u32,
    pattern: Pattern,
    jitter: Vec3,
    spin_radians: Vec3,
    grow: [f32; 2],
}

enum Pattern {
    Row { span: Vec3, sag: f32 },
    Grid { counts: UVec3, step: Vec3 },
    Ring { radius: f32, axis: Vec3, arc_radians: [f32; 2] },
    Scatter { size: Vec3 },
    Offsets(Vec<Vec3>),
}

impl Layout {
    fn read(fields: &mut Fields, at: Vec3) -> Result<Self> {
        let kind = fields.need_one_of(&["row", "grid", "ring", "scatter", "offsets"])?;
        let read_count = |value: Value| value.whole(1..=MAX_OBJECTS);
        let read_size = |value: Value| value.per_axis(Value::non_negative).map(Vec3::from);
        let (count, pattern) = match kind.key {
            "row" => {
                let (count, reach) = (read_count(kind)?, fields.need_one_of(&["step", "to"])?);
                let span = if reach.key == "to" { reach.vector()? - at } else { reach.vector()? * (count - 1) as f32 };
                (count, Pattern::Row { span, sag: fields.get("sag", Value::number)?.unwrap_or(0.0) })
            }
            "grid" => {
                let counts = UVec3::from(kind.numbers(read_count)?);
                let step = fields.need("step", |value| value.per_axis(Value::number))?.into();
                (counts.x.saturating_mul(counts.y).saturating_mul(counts.z), Pattern::Grid { counts, step })
            }
            "ring" => {
                let count = read_count(kind)?;
                let radius = fields.need("radius", Value::non_negative)?;
                let axis = fields.get("axis", Value::direction)?.unwrap_or(Vec3::Y);
                let whole_turn = [0.0, 360.0 - 360.0 / count as f32];
                let arc = fields.get("arc", |value| value.numbers(Value::number))?.unwrap_or(whole_turn);
                (count, Pattern::Ring { radius, axis, arc_radians: arc.map(f32::to_radians) })
            }
            "scatter" => (read_count(kind)?, Pattern::Scatter { size: fields.need("size", read_size)? }),
            _ => {
                let offsets = kind.list(1..=MAX_OBJECTS as usize, Value::vector)?;
                (offsets.len() as u32, Pattern::Offsets(offsets))
            }
        };
        let spin =
            fields.get("spin", |value| if value.is_list() { value.vector() } else { Ok(Vec3::Y * value.number()?) })?;
        Ok(Self {
            count,
            pattern,
            jitter: fields.get("jitter", read_size)?.unwrap_or_default(),
            spin_radians: spin.unwrap_or_default().map(f32::to_radians),
            grow: fields.get("grow", |value| value.numbers(Value::positive))?.unwrap_or([1.0; 2]),
        })
    }

    fn transform(&self, index: u32, dice: Dice) -> Affine3A {
        let along = index as f32 / (self.count - 1).max(1) as f32;
        let place = match self.pattern {
            Pattern::Row { span, sag } => Affine3A::from_translation(hanging(span, sag, along)),
            Pattern::Grid { counts, step } => {
                let cell = UVec3::new(index, index / counts.x, index / (counts.x * counts.y)) % counts;
                Affine3A::from_translation(cell.as_vec3() * step)
            }
            Pattern::Ring { radius, axis, arc_radians: [from, to] } => {
                let start = Vec3::X.reject_from_normalized(axis).normalize_or(Vec3::NEG_Z);
                Affine3A::from_axis_angle(axis, from + (to - from) * along) * Affine3A::from_translation(start * radius)
            }
            Pattern::Scatter { size } => Affine3A::from_translation(size * dice.point(Roll::Scatter)),
            Pattern::Offsets(ref offsets) => Affine3A::from_translation(offsets[index as usize]),
        };
        let spin = self.spin_radians * dice.point(Roll::Spin);
        let rotation = Quat::from_rotation_y(spin.y) * Quat::from_rotation_x(spin.x) * Quat::from_rotation_z(spin.z);
        let scale = Vec3::splat(self.grow[0] + (self.grow[1] - self.grow[0]) * dice.roll(Roll::Grow));
        place * Affine3A::from_scale_rotation_translation(scale, rotation, self.jitter * dice.point(Roll::Jitter))
    }
}

/// A point of a string that hangs from the origin to `span`, and whose middle is `sag` below the straight line.
pub(super) fn hanging(span: Vec3, sag: f32, along: f32) -> Vec3 {
    span * along - Vec3::Y * (4.0 * sag * along * (1.0 - along))
}

/// Colours for an item's copies, and what was made of each.
pub(super) struct Palette<T> {
    entries: Vec<T>,
    shuffle: bool,
}

impl Palette<Vec3> {
    /// Reads `palette` and `shuffle`. With no palette, the one colour is white.
    pub fn read(fields: &mut Fields) -> Result<Self> {
        let entries = fields.get("palette", Value::colors)?.unwrap_or(vec![Vec3::ONE]);
        let shuffle = fields.get("shuffle", Value::flag)?.unwrap_or(false);
        Ok(Self { entries, shuffle })
    }
}

impl<T> Palette<T> {
    pub fn try_map<U>(&self, make: impl FnMut(&T) -> Result<U>) -> Result<Palette<U>> {
        Ok(Palette { entries: self.entries.iter().map(make).collect::<Result<_>>()?, shuffle: self.shuffle })
    }

    pub fn pick(&self, spot: &Spot) -> &T {
        let random = (spot.dice.roll(Roll::Color) * self.entries.len() as f32) as usize;
        &self.entries[if self.shuffle { random } else { spot.index as usize } % self.entries.len()]
    }
}
