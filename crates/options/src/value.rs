//! Values as the text that their parsers read back.

use std::path::PathBuf;

use glam::DVec3;

use crate::Named;
use crate::text::commas;

/// The value of an option.
pub trait Value {
    /// The value as a user would type it, or `None` if the option is not set.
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
}
