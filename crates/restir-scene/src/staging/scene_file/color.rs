//! Colours, as scene files write them.

use super::{problem::Result, value::Value};
use crate::srgb;
use glam::{Mat3, Vec3};

const MAX_PALETTE_LENGTH: usize = 256;

impl Value<'_> {
    /// Linear `[r, g, b]` or grey, sRGB `"#rrggbb"`, or a temperature such as `"2700K"`.
    pub fn color(self) -> Result<Vec3> {
        let Ok(text) = self.text() else { return self.per_axis(Self::non_negative).map(Vec3::from) };
        from_hex(text).or_else(|| from_temperature(text)).ok_or_else(|| {
            self.must_be("a colour")
                .hint(r##"write [1, 0.5, 0], "#ffbc00", or a temperature from "1700K" to "25000K""##)
        })
    }

    /// A colour that reflects no more light than it gets.
    pub fn reflectance(self) -> Result<Vec3> {
        let color = self.color()?;
        if color.max_element() > 1.0 {
            return Err(self.must_be("from 0 to 1").hint(r##"for sRGB values up to 255, write "#rrggbb""##));
        }
        Ok(color)
    }

    pub fn colors(self) -> Result<Vec<Vec3>> {
        self.list(1..=MAX_PALETTE_LENGTH, Self::color)
    }
}

fn from_hex(text: &str) -> Option<Vec3> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'))?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(Vec3::from([red, green, blue].map(srgb::byte_to_linear)))
}

/// The colour of a black body, scaled so that its largest channel is 1. The cubic fit is that of Kang et al. 2002.
fn from_temperature(text: &str) -> Option<Vec3> {
    let kelvin: f64 = text.strip_suffix(['K', 'k'])?.trim_end().parse().ok()?;
    if !(1700.0..=25000.0).contains(&kelvin) {
        return None;
    }
    let cubic = |coefficients: [f64; 4], at: f64| coefficients.iter().fold(0.0, |sum, next| sum * at + next);
    let x = match kelvin {
        ..4000.0 => cubic([-0.2661239, -0.2343589, 0.8776956, 0.179910], 1000.0 / kelvin),
        _ => cubic([-3.0258469, 2.1070379, 0.2226347, 0.240390], 1000.0 / kelvin),
    };
    let y = match kelvin {
        ..2222.0 => cubic([-1.1063814, -1.34811020, 2.18555832, -0.20219683], x),
        ..4000.0 => cubic([-0.9549476, -1.37418593, 2.09137015, -0.16748867], x),
        _ => cubic([3.0817580, -5.87338670, 3.75112997, -0.37001483], x),
    };
    let rgb_from_xyz =
        Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let rgb = (rgb_from_xyz * Vec3::new(x as f32, y as f32, (1.0 - x - y) as f32)).max(Vec3::ZERO);
    Some(rgb / rgb.max_element())
}
