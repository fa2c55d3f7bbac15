//! Coordinate systems, on top of `proj4rs`: where a point lies, and how long a step is on the ground.
//!
//! Every system is first made a PROJ string, from the EPSG registry, from well-known text (WKT), or
//! from a GeoTIFF's own keys. Nothing is reprojected.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec2, DVec3};
use proj4rs::Proj;

/// The radius of the equator, and the square of the eccentricity.
pub(super) const WGS_84: [f64; 2] = [6_378_137.0, 0.006_694_379_990_14];
/// A survey's own metres are kept where they are this near to the ground's, so that a cell of 4 m
/// is 4 blocks.
const SCALE_TOLERANCE: f64 = 0.005;

#[derive(Clone)]
pub(crate) struct System {
    /// Grids fit together only if this is the same.
    pub(crate) name: String,
    /// The degrees, radians or metres in a unit of the coordinates.
    pub(crate) unit: f64,
    pub(super) ellipsoid: [f64; 2],
    pub(super) kind: Kind,
    /// Whether the file names no system, so that the kind is a guess.
    pub(crate) is_guessed: bool,
}

#[derive(Clone)]
pub(super) enum Kind {
    Degrees,
    /// Web Mercator from −π to π.
    MapTiles,
    /// A projection, and the longitudes and latitudes of its ellipsoid.
    Projected(Arc<[Proj; 2]>),
    /// Lengths in a projection that is not known.
    Plane,
}

impl System {
    pub(super) fn new(name: impl Into<String>, kind: Kind, unit: f64) -> Self {
        Self { name: name.into(), unit, ellipsoid: WGS_84, kind, is_guessed: false }
    }

    pub(super) fn wgs_84() -> Self {
        Self::new("EPSG:4326", Kind::Degrees, 1.0)
    }

    /// The system of a file that names none, by the corners of its grid.
    pub(super) fn guess(corners: [DVec2; 2], step: f64) -> Self {
        let could_be = corners.iter().all(|at| at.abs().cmple(DVec2::new(361.0, 91.0)).all());
        // No survey has both cells this small and coordinates within these bounds.
        let is_global = ((corners[1].x - corners[0].x).abs() - 360.0).abs() <= step;
        let is_in_degrees = could_be && (step < 0.099 || is_global);
        let system =
            if is_in_degrees { Self::wgs_84() } else { Self::new("no system", Kind::Plane, 1.0) };
        Self { is_guessed: true, ..system }
    }

    pub(super) fn of_code(code: u16) -> Option<Self> {
        let system = match code {
            // The registry lacks Web Mercator's former code, and `proj4wkt` New Zealand's map grid.
            3785 => return Self::of_code(3857),
            27_200 => Self::of_proj(
                "+proj=nzmg +lat_0=-41 +lon_0=173 +x_0=2510000 +y_0=6023150 +ellps=intl",
            )?,
            _ => Self::of_wkt(epsg_utils::epsg_to_wkt2(code.into()).ok()?)?,
        };
        Some(Self { name: format!("EPSG:{code}"), ..system })
    }

    /// The horizontal part of a system in WKT 1, WKT 2 or Esri's dialect, if the text is one.
    pub(super) fn of_wkt(text: &str) -> Option<Self> {
        // Esri puts a vertical system after the horizontal one, and not around both.
        let text = text.split("VERTCS[").next()?.trim().trim_end_matches(',');
        // The parser recurses, and no real system nests half this deep.
        let depths = text.bytes().scan(0, |depth, byte| {
            *depth += i32::from(byte == b'[') - i32::from(byte == b']');
            Some(*depth)
        });
        depths.max().filter(|depth| (1..20).contains(depth))?;
        let Some(mut system) =
            proj4wkt::wkt_to_projstring(text).ok().and_then(|it| Self::of_proj(&it))
        else {
            let is_flat = ["PROJ", "LOCAL_CS", "ENGCRS"].iter().any(|word| text.contains(word));
            let name = text.split('"').nth(1)?;
            return last_unit(text)
                .filter(|_| is_flat)
                .map(|unit| Self::new(name, Kind::Plane, unit));
        };
        if matches!(system.kind, Kind::Degrees) && text.to_lowercase().contains("unit[\"grad") {
            system.unit = 0.9;
        }
        Some(system)
    }

    pub(super) fn of_proj(text: &str) -> Option<Self> {
        let own = Proj::from_proj_string(text).ok().filter(|own| !own.is_geocent())?;
        let (a, b) = own.ellipse_parameters();
        let geographic = Proj::from_proj_string(&format!("+proj=longlat +a={a} +b={b}")).ok()?;
        let mut system = match own.is_latlong() {
            true => Self::new(text, Kind::Degrees, 1.0),
            false => {
                Self::new(text, Kind::Projected([own.clone(), geographic].into()), own.to_meter())
            }
        };
        // The Earth's ellipsoids differ by less than a thousandth.
        if (a / WGS_84[0] - 1.0).abs() > 0.005 {
            system.ellipsoid = [a, 1.0 - (b / a).powi(2)];
        }
        Some(system)
    }

    pub(crate) fn is_on_earth(&self) -> bool {
        self.ellipsoid == WGS_84
    }

    /// The easting of a full turn around the globe, where eastings wrap.
    pub(crate) fn turn(&self, only_in_degrees: bool) -> Option<f64> {
        match &self.kind {
            Kind::Degrees => Some(360.0 / self.unit),
            _ if only_in_degrees => None,
            Kind::MapTiles => Some(TAU),
            _ => (self.name == "EPSG:3857").then_some(TAU * WGS_84[0]),
        }
    }

    /// A point's longitude and latitude in degrees.
    pub(crate) fn locate(&self, point: DVec2) -> Option<DVec2> {
        let point = point * self.unit;
        let place = match &self.kind {
            Kind::Degrees => point,
            Kind::MapTiles => DVec2::new(point.x.to_degrees(), point.y.sinh().atan().to_degrees()),
            Kind::Projected(both) => {
                let point = (point / both[0].to_meter()).into();
                let radians = proj4rs::adaptors::transform_vertex_2d(&both[0], &both[1], point);
                DVec2::from(radians.ok()?) * (180.0 / PI)
            }
            Kind::Plane => return None,
        };
        place.is_finite().then(|| place.with_y(place.y.clamp(-90.0, 90.0)))
    }

    /// The sides on the ground of a cell of `step` around `point`, if the system can tell. With
    /// `is_nominal`, a projection's own lengths are taken as true.
    pub(crate) fn cell_metres(&self, point: DVec2, step: DVec2, is_nominal: bool) -> Option<DVec2> {
        let ([equator, eccentricity], nominal) = (self.ellipsoid, step * self.unit);
        let (sine, cosine) = self.locate(point)?.y.clamp(-89.9, 89.9).to_radians().sin_cos();
        let flattening = 1.0 - eccentricity * sine * sine;
        // The radii of the parallel, and of the meridian's curvature.
        let radii =
            DVec2::new(cosine, (1.0 - eccentricity) / flattening) * equator / flattening.sqrt();
        // Chords in space serve at the poles too, where longitudes say nothing of lengths.
        let in_space = |point: DVec2| {
            let [east, north] =
                self.locate(point)?.to_array().map(|it| DVec2::from_angle(it.to_radians()));
            let radius = equator / (1.0 - eccentricity * north.y * north.y).sqrt();
            Some(radius * DVec3::from((east * north.x, (1.0 - eccentricity) * north.y)))
        };
        let scale = |way: DVec2| {
            let [a, b] = [-50.0, 50.0].map(|metres| in_space(point + way * metres / self.unit));
            Some(a?.distance(b?) / 100.0).filter(|scale| (1e-3..1e3).contains(scale))
        };
        Some(match self.kind {
            Kind::Degrees => radii * nominal * (PI / 180.0),
            Kind::MapTiles => radii * nominal * DVec2::new(1.0, cosine),
            _ if is_nominal => nominal,
            _ => {
                let scale = DVec2::new(scale(DVec2::X)?, scale(DVec2::Y)?);
                if scale.abs_diff_eq(DVec2::ONE, SCALE_TOLERANCE) {
                    nominal
                } else {
                    nominal * scale
                }
            }
        })
    }

    /// The rest of a warning that starts with a file's name, if the size of its cells is a guess.
    pub(crate) fn doubt(&self, is_measured: bool) -> Option<String> {
        let why = match self.is_guessed {
            true => "names no coordinate system".into(),
            false if is_measured => return None,
            false => format!("is in {}, which farfield cannot place", self.name),
        };
        let unit = match self.kind {
            Kind::Degrees => "degrees".into(),
            _ if self.unit == 1.0 => "metres".into(),
            _ => format!("units of {} m", self.unit as f32),
        };
        Some(format!(
            "{why}, so its coordinates are taken as {unit}: if they are not, give --cell-size"
        ))
    }
}

/// The metres upward in a unit of height, if some WKT has a vertical system.
pub(super) fn vertical_unit(wkt: &str) -> Option<f64> {
    let start = ["VERT_CS[", "VERTCS[", "VERTCRS["].iter().find_map(|key| wkt.find(key))?;
    let plain = wkt[start..].to_lowercase().replace(char::is_whitespace, "");
    let points_down = ["\",down", "\"direction\",-1"].iter().any(|mark| plain.contains(mark));
    last_unit(&wkt[start..]).map(|metres| if points_down { -metres } else { metres })
}

fn last_unit(wkt: &str) -> Option<f64> {
    let (_, rest) = wkt.rsplit_once("UNIT[")?.1.split_once("\",")?;
    rest.split([',', ']']).next()?.trim().parse().ok()
}
