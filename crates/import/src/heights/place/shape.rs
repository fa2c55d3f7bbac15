//! The scales and the rules that turn a placed grid of heights into blocks.

use glam::{DVec2, I64Vec3, IVec2};

use super::{LATTICE, Placement, Reading, Setting};
use crate::WorldOptions;
use crate::heights::grid::{STEPS_PER_METRE, VOID, bilinear, steps};

/// Of a map that does not say where it is.
const USUAL_LATITUDE: f64 = 46.0;
/// A heightmap is covered as if it were this high, which puts snow on about its top quarter.
const HEIGHTMAP_METRES: f64 = 4300.0;
/// The rise over run at which a heightmap's ground turns to rock: 35°.
const BARE_SLOPE: f64 = 0.7;

pub(in crate::heights) struct Shape {
    pub(crate) cells: IVec2,
    pub(crate) setting: Setting,
    latitudes: Option<[[f32; LATTICE]; LATTICE]>,
    /// Whether the heights are shades of grey, with no unit.
    pub(crate) is_grey: bool,
    /// Whether the grey is all there is: every block below a height is ground, from y = 0 up.
    pub(crate) is_heightmap: bool,
    /// Whether lakes are looked for, and large voids filled.
    pub(crate) is_interpreted: bool,
    /// Whether only the low ground that is connected to the sea is under water.
    pub(crate) finds_sea: bool,
    pub(crate) sea_blocks: Option<i64>,
    pub(crate) cell_blocks: DVec2,
    /// Blocks for each unit of height.
    pub(crate) height_scale: f64,
    /// What the cover goes by: the sizes of a cell and of a unit of height, and the height of sea level.
    pub(crate) cell_metres: DVec2,
    pub(crate) unit_metres: f64,
    pub(crate) zero_metres: f64,
}

impl Shape {
    pub(crate) fn new(
        placement: &Placement,
        reading: Reading<'_>,
        options: &WorldOptions,
        is_grey: bool,
        is_heightmap: bool,
    ) -> Self {
        let own = placement.cell_metres.map(DVec2::from);
        let cell_blocks = options.cell_size.map(DVec2::splat).or(own).unwrap_or(DVec2::ONE);
        let is_interpreted = !is_grey && !matches!(reading, Reading::Version1);
        let has_sea = !is_grey && placement.setting != Setting::OtherBody;
        let sea = options.sea_level.or(has_sea.then_some(0.0)).map(f64::round);
        Self {
            cells: placement.cells.into(),
            setting: placement.setting,
            latitudes: placement.latitudes,
            is_grey,
            is_heightmap,
            is_interpreted,
            finds_sea: is_interpreted && options.sea_level.is_none(),
            sea_blocks: sea.map(|y| y as i64),
            cell_blocks,
            height_scale: options.height_scale,
            cell_metres: own.unwrap_or(cell_blocks),
            unit_metres: if is_grey { options.height_scale } else { 1.0 },
            zero_metres: sea.filter(|_| is_grey).unwrap_or(0.0),
        }
    }

    /// Scales a heightmap's cover to its range of heights. Where heights are exaggerated, nearly
    /// everything is steep, so only the ground that rises more than `steep_rise` a cell is bare.
    pub(crate) fn fit_cover(&mut self, [lowest, highest]: [i32; 2], steep_rise: f64) {
        self.unit_metres =
            HEIGHTMAP_METRES / (f64::from(highest - lowest) / STEPS_PER_METRE).max(1.0);
        self.zero_metres = f64::from(lowest) / STEPS_PER_METRE * self.unit_metres;
        let run =
            (self.cell_blocks.x / self.height_scale).max(steep_rise / STEPS_PER_METRE / BARE_SLOPE);
        self.cell_metres = DVec2::splat(run * self.unit_metres);
    }

    pub(crate) fn map_blocks(&self) -> DVec2 {
        self.cells.as_dvec2() * self.cell_blocks
    }

    pub(crate) fn footprint_blocks(&self) -> I64Vec3 {
        let size = self.map_blocks().round().max(DVec2::ONE).as_i64vec2();
        I64Vec3::new(size.x, 1, size.y)
    }

    /// The top of the ground at a height in steps.
    #[inline]
    pub(crate) fn blocks(&self, steps: f64) -> i64 {
        /// Keeps a product such as 30 × 0.1 from counting as more than 3.
        const ROUNDING_BLOCKS: f64 = 1e-6;
        let blocks = steps * (self.height_scale / STEPS_PER_METRE);
        (if self.is_heightmap { (blocks - ROUNDING_BLOCKS).ceil() } else { (blocks + 0.5).floor() })
            as i64
    }

    /// The lowest height, in steps, that is above the sea.
    pub(crate) fn coast(&self) -> i32 {
        self.sea_blocks.map_or(VOID, |y| steps((y as f64 + 0.5) / self.height_scale))
    }

    /// The latitude in degrees, at a place from 0 to 1 on the map.
    pub(crate) fn latitude(&self, place: DVec2) -> f64 {
        let Some(all) = &self.latitudes else { return USUAL_LATITUDE };
        let at = place.clamp(DVec2::ZERO, DVec2::splat(0.999_999)) * (LATTICE - 1) as f64;
        let (x, z) = (at.x as usize, at.y as usize);
        let four = [all[z][x], all[z][x + 1], all[z + 1][x], all[z + 1][x + 1]];
        bilinear(four.map(f64::from), at.x - x as f64, at.y - z as f64)
    }
}
