//! Boxes and colours as the text of options.

use farfield_options::{Value, text};

use crate::{BlockBox, BlockPos, Srgb};

impl BlockBox {
    /// Reads `X0,Y0,Z0,X1,Y1,Z1`, in which the upper bounds are exclusive.
    pub fn parse(text: &str) -> Result<Self, String> {
        let whole = text::coordinates::<6>(text).filter(|all| all.iter().all(|c| c.fract() == 0.0));
        let [x0, y0, z0, x1, y1, z1] = whole
            .ok_or("expected X0,Y0,Z0,X1,Y1,Z1 as whole numbers within ±2^30")?
            .map(|c| c as i64);
        let region = Self::new(BlockPos::new(x0, y0, z0), BlockPos::new(x1, y1, z1));
        let why = "each upper bound must be greater than its lower one";
        if region.is_empty() { Err(why.into()) } else { Ok(region) }
    }
}

impl Value for BlockBox {
    fn text(&self) -> Option<String> {
        Some(text::commas([self.min.0.to_array(), self.max.0.to_array()].as_flattened()))
    }
}

impl Srgb {
    /// Reads `RRGGBB` or `#RRGGBB`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('#');
        let valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let colour = u32::from_str_radix(digits, 16).ok().filter(|_| valid);
        colour
            .map(Self::hex)
            .ok_or_else(|| "expected six hexadecimal digits, such as c0d0e0".into())
    }
}

impl Value for Srgb {
    fn text(&self) -> Option<String> {
        let [r, g, b] = self.0;
        Some(format!("#{r:02x}{g:02x}{b:02x}"))
    }
}

#[test]
fn a_region_has_whole_corners_and_a_volume() {
    assert_eq!(BlockBox::parse("-1,0,0,1,2,3").unwrap().size().to_array(), [2, 2, 3]);
    assert!(["0,0,0,1,1,0", "0,0,0,1,1,1.5"].iter().all(|text| BlockBox::parse(text).is_err()));
}
