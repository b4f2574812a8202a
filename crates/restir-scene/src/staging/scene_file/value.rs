//! Typed reading of parsed TOML.
//!
//! A table remembers which keys were asked for, and whatever is left over is an error. So a key that makes no sense
//! for a light's or shape's type is caught like a misspelt one. Deriving with serde would be shorter, but its flattened
//! and tagged types forget where in the file a value was.

use super::problem::{Problem, Result, nearest, quoted};
use crate::name;
use glam::{EulerRot, Quat, Vec2, Vec3};
use std::ops::{Range, RangeInclusive};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// No number is larger, so that products of a few stay finite.
const LARGEST: f32 = 1e12;

/// A value, and the key that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub key: &'a str,
    pub toml: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn span(self) -> Range<usize> {
        self.toml.span()
    }

    pub fn problem(self, message: impl ToString) -> Problem {
        Problem::new(self.span(), message)
    }

    pub fn must_be(self, what: &str) -> Problem {
        self.problem(format!("{} must be {what}", quoted(self.key)))
    }

    pub fn flag(self) -> Result<bool> {
        self.toml.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn text(self) -> Result<&'a str> {
        self.toml.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    pub fn one_of(self, choices: &[&str]) -> Result<&'a str> {
        let text = self.text()?;
        if choices.contains(&text) { Ok(text) } else { Err(Problem::unknown(self.span(), self.key, text, choices)) }
    }

    fn as_f64(self) -> Option<f64> {
        match self.toml.get_ref() {
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|n| n as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        }
    }

    fn number_if(self, what: &str, obeys: impl Fn(f32) -> bool) -> Result<f32> {
        match self.as_f64().map(|number| number as f32) {
            Some(number) if number.abs() > LARGEST => Err(self.must_be(&format!("no larger than {LARGEST:e}"))),
            Some(number) if number.is_finite() && obeys(number) => Ok(number),
            _ => Err(self.must_be(what)),
        }
    }

    pub fn number(self) -> Result<f32> {
        self.number_if("a number", |_| true)
    }

    pub fn positive(self) -> Result<f32> {
        self.number_if("a number above zero", |number| number > 0.0)
    }

    pub fn non_negative(self) -> Result<f32> {
        self.number_if("zero or a number above it", |number| number >= 0.0)
    }

    pub fn within(self, range: RangeInclusive<f32>) -> Result<f32> {
        self.number_if(&format!("a number from {} to {}", range.start(), range.end()), |n| range.contains(&n))
    }

    pub fn fraction(self) -> Result<f32> {
        self.within(0.0..=1.0)
    }

    pub fn whole(self, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.as_f64().filter(|&number| number == f64::from(number as u32)).map(|number| number as u32);
        let rule = || self.must_be(&format!("a whole number from {} to {}", range.start(), range.end()));
        number.filter(|number| range.contains(number)).ok_or_else(rule)
    }

    pub fn seed(self) -> Result<u32> {
        self.whole(0..=u32::MAX)
    }

    /// The elements of a list. Anything else counts as a list of one.
    pub fn elements(self) -> Vec<Self> {
        match self.toml.get_ref().as_array() {
            Some(array) => array.iter().map(|toml| Self { toml, ..self }).collect(),
            None => vec![self],
        }
    }

    pub fn is_list(self) -> bool {
        self.toml.get_ref().is_array()
    }

    pub fn list<T>(self, lengths: RangeInclusive<usize>, read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let elements = self.elements();
        if !self.is_list() || !lengths.contains(&elements.len()) {
            return Err(self.must_be(&format!("a list of {} to {} entries", lengths.start(), lengths.end())));
        }
        elements.into_iter().map(read).collect()
    }

    pub fn numbers<T, const N: usize>(self, read: impl FnMut(Self) -> Result<T>) -> Result<[T; N]> {
        let wrong = || self.must_be(&format!("a list of {N} numbers"));
        let elements = Some(self.elements()).filter(|elements| elements.len() == N).ok_or_else(wrong)?;
        elements.into_iter().map(read).collect::<Result<Vec<T>>>()?.try_into().map_err(|_| wrong())
    }

    /// A number for each axis, or one for them all.
    pub fn per_axis<const N: usize>(self, read: impl Fn(Self) -> Result<f32>) -> Result<[f32; N]> {
        if self.is_list() { self.numbers(read) } else { read(self).map(|number| [number; N]) }
    }

    pub fn size2(self) -> Result<Vec2> {
        self.per_axis(Self::positive).map(Vec2::from)
    }

    pub fn vector(self) -> Result<Vec3> {
        self.numbers(Self::number).map(Vec3::from)
    }

    pub fn direction(self) -> Result<Vec3> {
        self.vector()?.try_normalize().ok_or_else(|| self.must_be("a direction, not zero"))
    }

    /// Degrees about X, then Y, then Z, or about Y alone.
    pub fn rotation(self) -> Result<Quat> {
        let degrees = if self.is_list() { self.vector()? } else { Vec3::Y * self.number()? };
        let [x, y, z] = degrees.to_array().map(f32::to_radians);
        Ok(Quat::from_euler(EulerRot::ZYX, z, y, x))
    }

    /// Reads a table, and then refuses any key that `read` did not ask for.
    pub fn table<T>(self, read: impl FnOnce(&mut Fields<'a>) -> Result<T>) -> Result<T> {
        let mut fields = Fields { table: self.as_table()?, owner: self, asked: Vec::new() };
        let result = read(&mut fields)?;
        let unknown = fields.table.keys().filter(|key| !fields.asked.contains(&key.get_ref().as_ref()));
        match unknown.min_by_key(|key| key.span().start) {
            Some(key) => Err(Problem::unknown(key.span(), "key", key.get_ref(), &fields.asked)),
            None => Ok(result),
        }
    }

    /// The entries of a table whose keys the user names, in the file's order.
    pub fn named(self) -> Result<Vec<(Range<usize>, Self)>> {
        let entries = self.as_table()?.iter().map(|(key, toml)| (key.span(), Self { key: key.get_ref(), toml }));
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|(span, _)| span.start);
        Ok(entries)
    }

    fn as_table(self) -> Result<&'a DeTable<'a>> {
        self.toml.get_ref().as_table().ok_or_else(|| self.must_be("a table"))
    }
}

/// A table that is being read.
pub(super) struct Fields<'a> {
    table: &'a DeTable<'a>,
    pub owner: Value<'a>,
    asked: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn value(&mut self, key: &'static str) -> Option<Value<'a>> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.table.get(key).map(|toml| Value { key, toml })
    }

    pub fn get<T>(&mut self, key: &'static str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.value(key).map(read).transpose()
    }

    /// Overwrites `target` if the key is there.
    pub fn set<T>(
        &mut self,
        key: &'static str,
        target: &mut T,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<()> {
        self.get(key, read).map(|value| value.into_iter().for_each(|value| *target = value))
    }

    pub fn need<T>(&mut self, key: &'static str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<T> {
        read(self.need_one_of(&[key])?)
    }

    /// The value of whichever of these keys is there. Two are an error.
    pub fn one_of(&mut self, keys: &[&'static str]) -> Result<Option<Value<'a>>> {
        match keys.iter().filter_map(|key| self.value(key)).collect::<Vec<_>>()[..] {
            [first, second, ..] => Err(second.problem(format!("give `{}` or `{}`, not both", first.key, second.key))),
            [only] => Ok(Some(only)),
            [] => Ok(None),
        }
    }

    pub fn need_one_of(&mut self, keys: &[&'static str]) -> Result<Value<'a>> {
        self.one_of(keys)?.ok_or_else(|| {
            let mut strangers = self.table.keys().filter(|key| !self.asked.contains(&key.get_ref().as_ref()));
            match strangers.find(|key| nearest(key.get_ref(), keys.iter().copied()).is_some()) {
                Some(slip) => Problem::unknown(slip.span(), "key", slip.get_ref(), keys),
                None => self.owner.problem(format!("this {} needs `{}`", quoted(self.owner.key), keys.join("` or `"))),
            }
        })
    }

    /// The tables under a key: `[[key]]` any number of times, or `[key]` once.
    pub fn tables(&mut self, key: &'static str) -> Vec<Value<'a>> {
        self.value(key).map(Value::elements).unwrap_or_default()
    }

    pub fn name(&mut self) -> Result<String> {
        Ok(name::capped(self.get("name", Value::text)?.unwrap_or_default()))
    }
}
