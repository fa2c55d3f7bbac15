//! What a file says of its place and its units, in one form whatever its format.

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

use super::system::{self, System};
use crate::heights::grid::{VOID, steps};

pub(super) const FOOT_METRES: f64 = 0.3048;
pub(super) const SURVEY_FOOT_METRES: f64 = 1200.0 / 3937.0;
pub(super) const WARP: &str =
    "farfield does not reproject, so warp it to a north-up grid with gdalwarp";

/// Whatever the file does not say is `None`.
#[derive(Default)]
pub(super) struct Header {
    /// As GDAL's geotransform: the easting of the first cell's outer corner, its change with each
    /// column and each row, and then the same for the northing.
    pub(super) transform: Option<[f64; 6]>,
    pub(super) system: Option<System>,
    pub(super) scale: Option<f64>,
    pub(super) offset: Option<f64>,
    pub(super) no_data: Option<f64>,
    /// The first band's own unit, by name.
    pub(super) unit: Option<String>,
    /// The metres upward in a unit of the vertical system.
    pub(super) vertical: Option<f64>,
    /// Each is the rest of a sentence that starts with the file's name.
    pub(super) warnings: Vec<String>,
}

/// Where a grid lies, in the units of its system.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) system: System,
    /// The north-west corner.
    pub(crate) corner: DVec2,
    /// A cell's sides. Both are positive.
    pub(crate) step: DVec2,
    /// Whether the columns run west, and whether the rows run north.
    pub(crate) flips: [bool; 2],
}

impl Frame {
    /// Whether two frames have the same first cell.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let off = ((self.corner - other.corner).abs() + (self.step - other.step).abs()) / self.step;
        off.max_element() < 0.1
    }
}

/// How a file's stored values become metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Values {
    pub(super) scale: f64,
    pub(super) offset: f64,
    pub(super) no_data: Option<f64>,
    /// Whether −9999 and the ends of the 16-bit ranges mean no data, though the file does not say so.
    pub(super) has_usual_marks: bool,
    /// Whether other values that no ground has mean no data too.
    pub(super) has_absurd_marks: bool,
}

/// Turns stored values into steps, and remembers the undeclared marks of no data that it met.
pub(super) struct Converter {
    pub(super) values: Values,
    pub(super) marks: Vec<f64>,
    pub(super) warnings: Vec<String>,
}

impl Converter {
    #[inline]
    pub(super) fn steps(&mut self, value: f64) -> i32 {
        let metres = value * self.values.scale + self.values.offset;
        // The declared mark is text, and seldom has every digit of a float.
        let is_declared = self.values.no_data.is_some_and(|mark| value as f32 == mark as f32);
        if is_declared || (value.abs() >= 9999.0 && self.is_mark(value, metres)) {
            VOID
        } else {
            steps(metres)
        }
    }

    fn is_mark(&mut self, value: f64, metres: f64) -> bool {
        let is_usual = [-32_768.0, -32_767.0, -9999.0, 32_767.0, 65_535.0].contains(&value);
        let is_nines = [9999.0, 99_999.0, 999_999.0].contains(&value.abs());
        // A picture without a place may use its whole range.
        let is_beyond = metres < -9000.0
            || (metres > 9000.0 && (self.values.no_data.is_some() || self.values.has_usual_marks));
        let is_absurd =
            ((is_usual || is_nines) && is_beyond) || !(-50_000.0..4e6).contains(&metres);
        let is_mark = (self.values.has_usual_marks && is_usual)
            || (self.values.has_absurd_marks && is_absurd);
        if is_mark && self.marks.len() < 4 && !self.marks.contains(&value) {
            self.marks.push(value);
        }
        is_mark
    }
}

impl Header {
    /// Takes the systems of a text in WKT or as a PROJ string.
    pub(super) fn set_systems(&mut self, text: &str) {
        let code = text.trim().strip_prefix("EPSG:").and_then(|code| code.parse().ok());
        let system = code.and_then(System::of_code).or_else(|| System::of_wkt(text));
        match system.or_else(|| System::of_proj(text.trim())) {
            Some(system) => self.system = Some(system),
            None => self.warnings.push("has a coordinate system that farfield cannot read".into()),
        }
        self.vertical = system::vertical_unit(text).or(self.vertical);
    }

    /// Where a grid of `size` lies, if the file says. An error is the cause of a refusal.
    pub(super) fn frame(&self, size: IVec2) -> Result<Option<Frame>, String> {
        let Some([x, xx, xy, y, yx, yy]) = self.transform else { return Ok(None) };
        let (origin, step) = (DVec2::new(x, y), DVec2::new(xx, yy));
        let end = origin + step * size.as_dvec2();
        let system = self.system.clone().unwrap_or_else(|| System::guess([origin, end], xx.abs()));
        let shear = DVec2::new(xy, yx).abs() * f64::from(size.max_element());
        if shear.is_nan() || shear.cmpgt(0.05 * step.abs()).any() {
            return Err(format!("its grid is rotated; {WARP}"));
        } else if !((end * system.unit).is_finite()
            && (step.abs() * system.unit).min_element() > 1e-12)
        {
            return Err(format!("it gives its cells a size of {xx} x {}, which no grid has", -yy));
        }
        let corner = DVec2::new(origin.x.min(end.x), origin.y.max(end.y));
        Ok(Some(Frame { system, corner, step: step.abs(), flips: [xx < 0.0, yy > 0.0] }))
    }

    /// How values become metres. The band's own unit counts before the vertical system's.
    pub(super) fn values(&mut self) -> Values {
        let name = self.unit.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let alias =
            |name: &str| name.to_lowercase().replace(['_', '.'], " ").replace("feet", "foot");
        let named = name.and_then(|name| match alias(name).trim() {
            "foot us" | "us foot" | "survey foot" | "usft" | "ft us" => Some(SURVEY_FOOT_METRES),
            "foot intl" | "foot international" => Some(FOOT_METRES),
            "fathom" | "fathoms" => Some(6.0 * FOOT_METRES),
            other => unit_named(other),
        });
        let unit =
            named.map(|metres| metres.copysign(self.vertical.unwrap_or(1.0))).or(self.vertical);
        let doubt = match name {
            _ if unit.is_some() => None,
            Some(name) => Some(format!("has heights in the unknown unit {name:?}")),
            None => self
                .system
                .as_ref()
                .filter(|system| (0.3..0.31).contains(&system.unit))
                .map(|_| "has a grid in feet and no unit of height".into()),
        };
        self.warnings.extend(doubt.map(|why| format!("{why}, so {TAKEN_AS_METRES}")));
        Values {
            scale: self.scale.unwrap_or(1.0) * unit.unwrap_or(1.0),
            offset: self.offset.unwrap_or(0.0) * unit.unwrap_or(1.0),
            no_data: self.no_data.map(|mark| if mark.is_finite() { mark } else { f64::MAX }),
            has_usual_marks: self.no_data.is_none() && self.transform.is_some(),
            has_absurd_marks: true,
        }
    }
}

pub(super) const TAKEN_AS_METRES: &str =
    "heights are taken as metres: if they are feet, give --height-scale 0.3048";

/// The metres in a unit, by its name in lower case. Saves of landscape version 1 rest on this list,
/// so other spellings belong in [`Header::values`].
pub(super) fn unit_named(name: &str) -> Option<f64> {
    Some(match name {
        "us survey foot" | "ftus" | "us-ft" | "foot_us" => SURVEY_FOOT_METRES,
        "ft" | "foot" | "feet" | "international foot" => FOOT_METRES,
        "km" | "kilometre" | "kilometer" | "kilometres" | "kilometers" => 1000.0,
        "dm" | "decimetre" | "decimeter" | "decimetres" | "decimeters" => 0.1,
        "cm" | "centimetre" | "centimeter" | "centimetres" | "centimeters" => 0.01,
        "mm" | "millimetre" | "millimeter" | "millimetres" | "millimeters" => 0.001,
        "m" | "metre" | "meter" | "metres" | "meters" => 1.0,
        _ => return None,
    })
}
