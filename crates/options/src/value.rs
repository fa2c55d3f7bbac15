//! Values as the text that their parsers read back.

use std::path::PathBuf;

use farfield_storage::{BlockBox, Downsample, Srgb};
use glam::DVec3;

/// A choice among a few names.
pub trait Named: Copy + PartialEq + 'static {
    /// Every built-in value, with its name.
    const ALL: &'static [(&'static str, Self)];

    /// Those, and any that the program has registered.
    fn known() -> Vec<(&'static str, Self)> {
        Self::ALL.into()
    }

    /// The value's name.
    fn name(self) -> &'static str {
        Self::known().into_iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    /// The value called `text`.
    fn parse(text: &str) -> Result<Self, String> {
        let (names, values): (Vec<_>, Vec<_>) = Self::known().into_iter().unzip();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
        found.map(|at| values[at]).ok_or_else(|| format!("expected one of {}", names.join(", ")))
    }
}

/// The value of an option.
pub trait Value {
    /// As a user would type it. `None` if the option is not set.
    fn text(&self) -> Option<String>;
}

impl<T: Named> Value for T {
    fn text(&self) -> Option<String> {
        Some(self.name().into())
    }
}

impl<T: Value> Value for Option<T> {
    fn text(&self) -> Option<String> {
        self.as_ref()?.text()
    }
}

macro_rules! values {
    ($($type:ty: $value:pat => $text:expr;)*) => {$(
        impl Value for $type {
            fn text(&self) -> Option<String> {
                let $value = self;
                Some($text.to_string())
            }
        }
    )*};
}

values! {
    bool: switch => switch;
    u32: number => number;
    u64: number => number;
    f64: number => number;
    String: text => text;
    PathBuf: path => path.to_string_lossy();
    [u32; 2]: [width, height] => format_args!("{width}x{height}");
    [f64; 2]: span => commas(span);
    DVec3: point => commas(&point.to_array());
    Srgb: Srgb([r, g, b]) => format_args!("#{r:02x}{g:02x}{b:02x}");
    BlockBox: blocks => commas([blocks.min.0.to_array(), blocks.max.0.to_array()].as_flattened());
}

fn commas(numbers: &[impl ToString]) -> String {
    Vec::from_iter(numbers.iter().map(ToString::to_string)).join(",")
}

impl Named for Downsample {
    const ALL: &'static [(&'static str, Self)] = Self::BUILT_IN;

    fn known() -> Vec<(&'static str, Self)> {
        Self::ALL.iter().copied().chain(Self::registered()).collect()
    }
}
