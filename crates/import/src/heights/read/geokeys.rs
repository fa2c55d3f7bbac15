//! What the tags of a GeoTIFF say of its place and its units. The numbers are those of OGC GeoTIFF
//! 1.1 and of the EPSG registry.

use super::header::{FOOT_METRES, Header, SURVEY_FOOT_METRES, TAKEN_AS_METRES, WARP};
use super::system::{self, Kind, System, WGS_84};

pub(super) const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
pub(super) const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
pub(super) const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_METRES: u16 = 3077;
pub(super) const VERTICAL_SYSTEM: u16 = 4096;
pub(super) const VERTICAL_UNIT: u16 = 4099;
const USER_DEFINED: u16 = 32_767;

/// PROJ's names for the methods of projection, from 1. `-` stands for one that `proj4rs` lacks.
const METHODS: &str = "tmerc - omerc labrd - - merc lcc lcc laea aea aeqd eqdc stere stere sterea \
    eqc cass gnom mill ortho poly robin sinu - nzmg tmerc cea";
const POLAR_STEREOGRAPHIC: u16 = 15;
/// PROJ's names for the parameters, each with the keys that may hold it.
const PARAMETERS: [(&str, &[u16]); 10] = [
    ("lat_0", &[3081, 3085, 3089]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lonc", &[3088]),
    ("lat_1", &[3078, 3081]),
    ("lat_2", &[3079]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
    ("alpha", &[3094]),
    ("gamma", &[3096]),
];

/// The tags as they are in the file. One that is missing is empty.
#[derive(Default)]
pub(super) struct GeoTags {
    pub(super) keys: Vec<u16>,
    pub(super) doubles: Vec<f64>,
    pub(super) citations: String,
    pub(super) pixel_scale: Vec<f64>,
    pub(super) tie_points: Vec<f64>,
    pub(super) transformation: Vec<f64>,
    /// GDAL's XML, and its mark of no data.
    pub(super) metadata: String,
    pub(super) no_data: String,
}

impl GeoTags {
    /// A key's tag of storage, and its value or its index there.
    fn entry(&self, key: u16) -> Option<(u16, u16)> {
        let entries = self.keys.as_chunks::<4>().0.iter().skip(1);
        entries.map(|&[id, tag, _, value]| (id, (tag, value))).find(|it| it.0 == key).map(|it| it.1)
    }

    pub(super) fn code(&self, key: u16) -> Option<u16> {
        self.entry(key).filter(|(tag, code)| *tag == 0 && *code != 0).map(|(_, code)| code)
    }

    /// A key's code, unless it only says that other keys define the thing.
    pub(super) fn registered(&self, key: u16) -> Option<u16> {
        self.code(key).filter(|code| *code != USER_DEFINED)
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.entry(key)?.1)).copied()
    }

    /// The text of the first of GDAL's items that has this role, of the first band or of any.
    pub(super) fn item(&self, role: &str, of_any_band: bool) -> Option<&str> {
        let mut items = self.metadata.split('<').filter_map(|item| item.split_once('>'));
        let (role, band) =
            (format!("role=\"{role}\""), if of_any_band { "" } else { "sample=\"0\"" });
        let (_, text) = items.find(|(tag, _)| tag.contains(&role) && tag.contains(band))?;
        Some(text.trim()).filter(|text| !text.is_empty())
    }

    /// The metres in a unit of easting or northing, if a key says.
    pub(super) fn linear_unit(&self) -> Result<Option<f64>, String> {
        match (self.code(LINEAR_UNIT), self.number(LINEAR_UNIT_METRES)) {
            (Some(USER_DEFINED), Some(metres)) => Ok(Some(metres)),
            (code, _) => code.map(unit_metres).transpose(),
        }
    }

    /// The degrees in a unit of angle, if a key says.
    pub(super) fn angular_unit(&self) -> Option<f64> {
        self.code(ANGULAR_UNIT).map(|code| match code {
            9101 => 1.0_f64.to_degrees(),
            9103 => 1.0 / 60.0,
            9104 => 1.0 / 3600.0,
            9105 => 0.9,
            _ => 1.0,
        })
    }

    pub(super) fn transform(&self) -> Result<Option<[f64; 6]>, String> {
        let [x, xx, xy, y, yx, yy] =
            match (&self.transformation[..], &self.pixel_scale[..], &self.tie_points[..]) {
                (&[xx, xy, _, x, yx, yy, _, y, ..], ..) => [x, xx, xy, y, yx, yy],
                (_, &[dx, dy, ..], &[column, row, _, x, y, ..]) => {
                    [x - column * dx, dx, 0.0, y + row * dy, 0.0, -dy]
                }
                (_, &[dx, dy, ..], _) => [0.0, dx, 0.0, 0.0, 0.0, -dy],
                (.., ties) if ties.len() > 6 => {
                    return Err(format!("it is placed by control points; {WARP}"));
                }
                _ => return Ok(None),
            };
        // The origin is the centre of the first cell, if cells are points.
        let inset = if self.code(RASTER_TYPE) == Some(2) { 0.5 } else { 0.0 };
        Ok(Some([x - inset * xx, xx, xy, y - inset * yy, yx, yy]))
    }

    /// The header, as GDAL reads it. An error is the cause of a refusal.
    pub(super) fn header(&self) -> Result<Header, String> {
        let number = |role| self.item(role, false)?.parse().ok();
        let mut header = Header {
            transform: self.transform()?,
            system: self.system()?,
            scale: number("scale"),
            offset: number("offset"),
            no_data: self.no_data.trim().parse().ok(),
            unit: self.item("unittype", false).map(Into::into),
            ..Header::default()
        };
        let code = self.registered(VERTICAL_SYSTEM);
        let registered = code.and_then(|code| epsg_utils::epsg_to_wkt2(code.into()).ok());
        // A geographic system stands for metres above its ellipsoid.
        let own = match code {
            // The registry lacks the depths in feet.
            Some(5614 | 8051) => Some(-FOOT_METRES),
            Some(6358 | 8053) => Some(-SURVEY_FOOT_METRES),
            _ => registered.map(|wkt| system::vertical_unit(wkt).unwrap_or(1.0)),
        };
        let own = own.or_else(|| system::vertical_unit(self.esri_wkt()?));
        let unit = self.registered(VERTICAL_UNIT).map(unit_metres).transpose()?;
        header.vertical = unit.map(|metres| metres.copysign(own.unwrap_or(1.0))).or(own);
        if let (Some(code), None, None) = (code, header.vertical, &header.unit) {
            header
                .warnings
                .push(format!("has the unknown vertical system {code}, so {TAKEN_AS_METRES}"));
        }
        // With a vertical system, the scale and the offset may be the third axis of the grid.
        if let (&[_, _, scale], &[_, _, value, _, _, height], None, None, Some(_)) = (
            &self.pixel_scale[..],
            &self.tie_points[..],
            header.scale,
            header.offset,
            self.code(VERTICAL_SYSTEM).or(self.code(VERTICAL_UNIT)),
        ) && scale != 0.0
        {
            (header.scale, header.offset) = (Some(scale), Some(height - value * scale));
        }
        Ok(header)
    }

    /// The WKT that Esri and GDAL write for a system that the keys cannot express.
    fn esri_wkt(&self) -> Option<&str> {
        self.citations.split_once("ESRI PE String = ")?.1.split('|').next()
    }

    pub(super) fn system(&self) -> Result<Option<System>, String> {
        let model = self.code(MODEL_TYPE);
        let has_projection =
            self.code(PROJECTED_SYSTEM).is_some() || self.citations.contains("PROJCS[");
        let is_projected = model == Some(1) || (model != Some(2) && has_projection);
        let code = self.registered(if is_projected { PROJECTED_SYSTEM } else { GEOGRAPHIC_SYSTEM });
        let unit = if is_projected { self.linear_unit()? } else { self.angular_unit() };
        let described = code.and_then(System::of_code).or_else(|| System::of_wkt(self.esri_wkt()?));
        let system = if is_projected {
            let name = code.map_or("a system of its own".into(), |code| format!("EPSG:{code}"));
            let own = || System::of_proj(&self.projection(unit.unwrap_or(1.0))?);
            Some(described.or_else(own).unwrap_or_else(|| System::new(name, Kind::Plane, 1.0)))
        } else {
            let is_geographic = model == Some(2) || self.code(GEOGRAPHIC_SYSTEM).is_some();
            let own = || System::of_proj(&format!("+proj=longlat {}", self.ellipsoid()));
            described.or_else(|| own().filter(|_| is_geographic))
        };
        Ok(system.map(|system| System { unit: unit.unwrap_or(system.unit), ..system }))
    }

    /// The ellipsoid, as part of a PROJ string. One that has only a code is of the Earth.
    fn ellipsoid(&self) -> String {
        let Some(a) = self.number(SEMI_MAJOR_AXIS) else {
            return format!("+a={} +es={}", WGS_84[0], WGS_84[1]);
        };
        let flattened = self.number(INVERSE_FLATTENING).filter(|it| *it > 0.0).map(|it| a - a / it);
        format!("+a={a} +b={}", self.number(SEMI_MINOR_AXIS).or(flattened).unwrap_or(a))
    }

    /// The PROJ string of a projection that the keys define, whose lengths are in units of `metres`.
    fn projection(&self, metres: f64) -> Option<String> {
        let mut text = self.ellipsoid();
        if let Some(code @ (16_001..=16_060 | 16_101..=16_160)) = self.code(PROJECTION) {
            let south = if code > 16_100 { " +south" } else { "" };
            return Some(format!("+proj=utm +zone={}{south} {text}", code % 100));
        }
        let method = self.code(METHOD)?;
        let name = if method == 9815 {
            "omerc"
        } else {
            METHODS.split(' ').nth(usize::from(method) - 1)?
        };
        let origin = self.number(3081).filter(|_| method == POLAR_STEREOGRAPHIC);
        let true_scale = origin.or(self.number(3078)).map(|degrees| ("lat_ts", degrees));
        let pole = origin.map(|degrees| ("lat_0", 90.0_f64.copysign(degrees)));
        let given = PARAMETERS.iter().filter_map(|(name, keys)| {
            let value = keys.iter().find_map(|key| self.number(*key))?;
            Some((*name, if name.starts_with(['x', 'y']) { value * metres } else { value }))
        });
        // Where a parameter is given twice, the first counts.
        for (name, value) in pole.into_iter().chain(true_scale).chain(given) {
            text += &format!(" +{name}={value}");
        }
        Some(format!("+proj={name} {text}{}", if method == 3 { " +no_uoff" } else { "" }))
    }
}

pub(super) fn unit_metres(code: u16) -> Result<f64, String> {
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
