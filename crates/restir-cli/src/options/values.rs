//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use restir::{
    MAX_SIDE, Named,
    glam::{DVec3, Vec3},
};

pub type Parsed<T> = Result<T, String>;

pub fn choice<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::NAMES.iter().map(|(name, _)| name))
        .try_map(|name| T::named(&name).ok_or("unknown name"))
}

/// A number that is still finite on the GPU.
pub fn finite(text: &str) -> Parsed<f64> {
    let number = text.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    number.ok_or_else(|| format!("{text:?} is not a finite number"))
}

pub fn non_negative(text: &str) -> Parsed<f32> {
    let number = finite(text)?;
    if number >= 0.0 { Ok(number as f32) } else { Err("it must not be negative".into()) }
}

pub fn positive(text: &str) -> Parsed<f64> {
    let number = finite(text)?;
    if number as f32 >= f32::MIN_POSITIVE { Ok(number) } else { Err("it must be above 0".into()) }
}

/// Exactly `N` values, with commas between them.
pub fn list<T, const N: usize>(text: &str, each: fn(&str) -> Parsed<T>) -> Parsed<[T; N]> {
    let values: Vec<_> = text.split(',').map(each).collect::<Parsed<_>>()?;
    values.try_into().map_err(|_| format!("expected {N} numbers with commas between them"))
}

pub fn point(text: &str) -> Parsed<DVec3> {
    list(text, finite).map(DVec3::from_array)
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or("expected a width and a height, such as 1280x720")?;
    let side = |side: &str| {
        let pixels = side.trim().parse().ok().filter(|pixels| (1..=MAX_SIDE).contains(pixels));
        pixels.ok_or_else(|| format!("each side must be a whole number from 1 to {MAX_SIDE}"))
    };
    Ok([side(width)?, side(height)?])
}

/// `SLOT=R,G,B,INTENSITY`.
pub fn light_edit(text: &str) -> Parsed<(usize, Vec3, f32)> {
    let (slot, [red, green, blue, intensity]) = edit(text)?;
    Ok((slot, Vec3::new(red, green, blue), intensity))
}

/// `SLOT=R,G,B`.
pub fn emission_edit(text: &str) -> Parsed<(usize, Vec3)> {
    edit(text).map(|(slot, color)| (slot, Vec3::from_array(color)))
}

fn edit<const N: usize>(text: &str) -> Parsed<(usize, [f32; N])> {
    let (slot, values) = text.split_once('=').ok_or("expected `=` after the slot")?;
    Ok((slot.parse().map_err(|_| format!("the slot, {slot:?}, is not a whole number"))?, list(values, non_negative)?))
}
