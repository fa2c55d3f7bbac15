//! The scales that turn a grid of heights into blocks.

use glam::{DVec2, I64Vec3, IVec2};

use super::STEPS_PER_METRE;
use super::mosaic::Mosaic;
use super::placement::Placement;
use crate::ImportOptions;

pub(super) struct Shape {
    pub(super) cells: IVec2,
    pub(super) placement: Option<Placement>,
    pub(super) is_grey: bool,
    pub(super) cell_blocks: DVec2,
    /// Blocks for each unit of height.
    pub(super) height_scale: f64,
    /// The true sizes of a cell and of a unit of height, which the cover goes by.
    pub(super) cell_metres: DVec2,
    pub(super) unit_metres: f64,
    pub(super) sea_blocks: Option<i64>,
}

impl Shape {
    pub(super) fn new(mosaic: &Mosaic, options: &ImportOptions) -> Self {
        let is_grey = mosaic.tiles.iter().all(|(_, tile)| tile.is_grey);
        let own =
            mosaic.placement.as_ref().map(|it| it.cell_metres(f64::from(mosaic.size.y) / 2.0));
        let cell_blocks = options.given_cell_size().map(DVec2::splat).or(own).unwrap_or(DVec2::ONE);
        Self {
            cells: mosaic.size,
            placement: mosaic.placement.clone(),
            is_grey,
            cell_blocks,
            height_scale: options.height_scale,
            cell_metres: own.unwrap_or(cell_blocks),
            unit_metres: if is_grey { options.height_scale } else { 1.0 },
            sea_blocks: options.sea_level.or((!is_grey).then_some(0.0)).map(|y| y.round() as i64),
        }
    }

    pub(super) fn footprint_blocks(&self) -> I64Vec3 {
        let size = (self.cells.as_dvec2() * self.cell_blocks).round().max(DVec2::ONE).as_i64vec2();
        I64Vec3::new(size.x, 1, size.y)
    }

    /// The top of the ground at a height in steps.
    #[inline]
    pub(super) fn blocks(&self, steps: f64) -> i64 {
        (steps * (self.height_scale / STEPS_PER_METRE) + 0.5).floor() as i64
    }
}
