//! What the tags of a GeoTIFF say of its place and its units. The numbers are those of OGC GeoTIFF
//! 1.1 and of the EPSG registry.

use glam::{DVec2, IVec2};

use super::placement::{Placement, Projection};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION: u16 = 3074;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_METRES: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
const USER_DEFINED: u16 = 32_767;
const FOOT_METRES: f64 = 0.3048;
const SURVEY_FOOT_METRES: f64 = 1200.0 / 3937.0;

/// The tags as they are in the file. One that is missing is empty.
#[derive(Default)]
pub(super) struct GeoTags {
    pub(super) keys: Vec<u16>,
    pub(super) doubles: Vec<f64>,
    pub(super) pixel_scale: Vec<f64>,
    pub(super) tie_points: Vec<f64>,
    pub(super) transformation: Vec<f64>,
    /// GDAL's XML.
    pub(super) metadata: String,
}

/// A grid's place, and whether its columns and its rows run backwards: west, and north.
pub(super) type Orientation = (Placement, [bool; 2]);

impl GeoTags {
    /// A key's tag of storage, and its value or its index there.
    fn entry(&self, key: u16) -> Option<(u16, u16)> {
        let entries = self.keys.as_chunks::<4>().0.iter().skip(1);
        entries.map(|&[id, tag, _, value]| (id, (tag, value))).find(|it| it.0 == key).map(|it| it.1)
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key).filter(|(tag, code)| *tag == 0 && *code != 0).map(|(_, code)| code)
    }

    /// The text of the first band's item with this role.
    fn item(&self, role: &str) -> Option<&str> {
        let (_, rest) = self.metadata.split_once(&format!("role=\"{role}\""))?;
        Some(rest.split_once('>')?.1.split_once('<')?.0.trim()).filter(|text| !text.is_empty())
    }

    /// The metres in a unit of easting or northing.
    pub(super) fn linear_unit(&self) -> Result<f64, String> {
        let own =
            self.entry(LINEAR_UNIT_METRES).and_then(|(_, at)| self.doubles.get(usize::from(at)));
        match (self.code(LINEAR_UNIT), own) {
            (Some(USER_DEFINED), Some(metres)) => Ok(*metres),
            (code, _) => code.map_or(Ok(1.0), unit_metres),
        }
    }

    /// The metres in a unit of height, if the file says.
    pub(super) fn vertical_unit(&self) -> Result<Option<f64>, String> {
        if let Some(code) = self.code(VERTICAL_UNIT).filter(|code| *code != USER_DEFINED) {
            return unit_metres(code).map(Some);
        }
        let name = self.item("unittype").unwrap_or_default().to_lowercase();
        Ok(match (self.code(VERTICAL_SYSTEM), name.as_str()) {
            (Some(5702 | 6360), _) | (_, "us survey foot" | "ftus" | "us-ft" | "foot_us") => {
                Some(SURVEY_FOOT_METRES)
            }
            (Some(8228), _) | (_, "ft" | "foot" | "feet" | "international foot") => {
                Some(FOOT_METRES)
            }
            (_, "km" | "kilometre" | "kilometer" | "kilometres" | "kilometers") => Some(1000.0),
            (_, "dm" | "decimetre" | "decimeter" | "decimetres" | "decimeters") => Some(0.1),
            (_, "cm" | "centimetre" | "centimeter" | "centimetres" | "centimeters") => Some(0.01),
            (_, "mm" | "millimetre" | "millimeter" | "millimetres" | "millimeters") => Some(0.001),
            (Some(_), _) | (_, "m" | "metre" | "meter" | "metres" | "meters") => Some(1.0),
            _ => None,
        })
    }

    /// What a stored value is multiplied by, and what is then added, to give a height.
    pub(super) fn scale_and_offset(&self) -> [f64; 2] {
        let number = |role| self.item(role)?.parse().ok();
        [number("scale").unwrap_or(1.0), number("offset").unwrap_or(0.0)]
    }

    /// Where a grid of `size` lies, if the file says.
    pub(super) fn orientation(&self, size: IVec2) -> Result<Option<Orientation>, String> {
        const WARP: &str = "farfield does not reproject, so warp it to a north-up grid first";
        let (mut origin, step) =
            match (&self.transformation[..], &self.pixel_scale[..], &self.tie_points[..]) {
                (&[xx, xy, _, x, yx, yy, _, y, ..], ..) => {
                    let shear = DVec2::new(xy / xx, yx / yy).abs() * f64::from(size.max_element());
                    if shear.is_nan() || shear.max_element() > 0.05 {
                        return Err(format!("its grid is rotated; {WARP}"));
                    }
                    (DVec2::new(x, y), DVec2::new(xx, yy))
                }
                (_, &[dx, dy, ..], &[column, row, _, x, y, ..]) => {
                    (DVec2::new(x - column * dx, y + row * dy), DVec2::new(dx, -dy))
                }
                (_, &[dx, dy, ..], _) => (DVec2::ZERO, DVec2::new(dx, -dy)),
                (.., ties) if ties.len() > 6 => {
                    return Err(format!("it is placed by control points; {WARP}"));
                }
                _ => return Ok(None),
            };
        // The origin is the centre of the first cell, if cells are points.
        if self.code(RASTER_TYPE) == Some(2) {
            origin -= step / 2.0;
        }
        let (projection, system, unit) = self.system(origin, step)?;
        let end = origin + step * size.as_dvec2();
        let corner = DVec2::new(origin.x.min(end.x), origin.y.max(end.y)) * unit;
        let placement = Placement { projection, system, corner, step: step.abs() * unit };
        if !(corner.is_finite()
            && placement.step.is_finite()
            && placement.step.min_element() > 1e-12)
        {
            return Err(format!(
                "it gives its cells a size of {} x {}, which no grid has",
                step.x, -step.y
            ));
        }
        Ok(Some((placement, [step.x < 0.0, step.y > 0.0])))
    }

    /// The projection, its name, and the degrees or metres in its unit.
    fn system(&self, origin: DVec2, step: DVec2) -> Result<(Projection, String, f64), String> {
        let (geographic, projected) = (self.code(GEOGRAPHIC_SYSTEM), self.code(PROJECTED_SYSTEM));
        let is_in_degrees = match self.code(MODEL_TYPE) {
            Some(model @ (1 | 2)) => model == 2,
            _ if geographic.or(projected).is_some() => projected.is_none(),
            // No survey has cells of a centimetre that lie within these bounds.
            _ => step.x.abs() < 0.01 && origin.abs().cmple(DVec2::new(360.5, 90.5)).all(),
        };
        let code = if is_in_degrees { geographic.or(Some(4326)) } else { projected };
        let name = match code.filter(|code| *code != USER_DEFINED) {
            Some(code) => format!("EPSG:{code}"),
            None => {
                format!("its own system {} {:?}", self.code(PROJECTION).unwrap_or(0), self.doubles)
            }
        };
        if is_in_degrees {
            let degrees = match self.code(ANGULAR_UNIT) {
                Some(9101) => 1.0_f64.to_degrees(),
                Some(9103) => 1.0 / 60.0,
                Some(9104) => 1.0 / 3600.0,
                Some(9105) => 0.9,
                _ => 1.0,
            };
            return Ok((Projection::Degrees, name, degrees));
        }
        let projection = match code {
            Some(32_601..=32_660 | 25_828..=25_838 | 26_901..=26_923 | 6330..=6348) => {
                Projection::Utm(0.0)
            }
            Some(32_701..=32_760 | 28_348..=28_358 | 7846..=7859) => Projection::Utm(1e7),
            Some(3857) => Projection::Mercator,
            _ => Projection::Other,
        };
        Ok((projection, name, self.linear_unit()?))
    }
}

fn unit_metres(code: u16) -> Result<f64, String> {
    match code {
        9001 => Ok(1.0),
        9002 => Ok(FOOT_METRES),
        9003 => Ok(SURVEY_FOOT_METRES),
        9005 => Ok(0.304_797_265_4),
        9014 => Ok(6.0 * FOOT_METRES),
        9036 => Ok(1000.0),
        9096 => Ok(3.0 * FOOT_METRES),
        1025 => Ok(0.001),
        1033 => Ok(0.01),
        _ => Err(format!("its lengths are in the unit EPSG:{code}; convert it to metres")),
    }
}
