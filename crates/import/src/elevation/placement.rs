//! Where a grid lies on the Earth, and how long the sides of its cells are.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

/// The radius of the equator, and the square of the eccentricity, in WGS 84.
const EQUATOR_METRES: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
const METRES_PER_DEGREE: f64 = 111_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Projection {
    /// Longitude and latitude.
    Degrees,
    /// Web Mercator from −π to π, whose cells are square on the ground.
    MapTiles,
    /// Web Mercator in metres at the equator.
    Mercator,
    /// Metres, with the northing of the equator.
    Utm(f64),
    /// Metres, at a latitude that is not known.
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub(super) projection: Projection,
    /// The name of the coordinate system. Grids fit together only if it is the same.
    pub(super) system: String,
    /// The easting and northing of the north-west corner of the first cell.
    pub(super) corner: DVec2,
    /// A cell's sides. Both are positive.
    pub(super) step: DVec2,
}

impl Placement {
    pub(super) fn in_degrees(corner: DVec2, step: DVec2) -> Self {
        Self { projection: Projection::Degrees, system: "EPSG:4326".into(), corner, step }
    }

    pub(super) fn of_map_tile([zoom, column, row]: [u32; 3], pixels: i32) -> Self {
        let side = TAU / f64::from(1 << zoom);
        Self {
            projection: Projection::MapTiles,
            system: format!("map tiles of zoom {zoom}"),
            corner: DVec2::new(f64::from(column) * side - PI, PI - f64::from(row) * side),
            step: DVec2::splat(side / f64::from(pixels)),
        }
    }

    /// The latitude in degrees, this many cells south of the northern edge.
    pub(super) fn latitude(&self, rows: f64) -> Option<f64> {
        let northing = self.corner.y - rows * self.step.y;
        let latitude = match self.projection {
            Projection::Degrees => northing,
            Projection::MapTiles => northing.sinh().atan().to_degrees(),
            Projection::Mercator => (northing / EQUATOR_METRES).sinh().atan().to_degrees(),
            Projection::Utm(equator) => (northing - equator) / METRES_PER_DEGREE,
            Projection::Other => return None,
        };
        Some(latitude.clamp(-89.9, 89.9))
    }

    /// The sides of a cell, this many cells south of the northern edge.
    pub(super) fn cell_metres(&self, rows: f64) -> DVec2 {
        let (sine, cosine) = self.latitude(rows).unwrap_or(0.0).to_radians().sin_cos();
        let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
        // The radii of the parallel, and of the meridian's curvature.
        let radii = DVec2::new(cosine, (1.0 - ECCENTRICITY_SQUARED) / flattening) * EQUATOR_METRES
            / flattening.sqrt();
        match self.projection {
            Projection::Degrees => radii * self.step * (PI / 180.0),
            Projection::MapTiles => radii * self.step * DVec2::new(1.0, cosine),
            _ => self.step,
        }
    }
}
