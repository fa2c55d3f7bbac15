//! A fractal solid that fills the space under y = 0, with tunnels of every size along each axis.
//!
//! It is a Menger sponge in base 4. Each scale has a tunnel wherever two coordinates have that
//! scale's *hollow* digit. A level leaves out the scales that are finer than its cells, and is exact
//! for the others. The top digit is hollow along Y, so the highest tunnels are canyons.

use farfield_profile::zone;
use farfield_storage::{
    AppearanceMap, BlockBox, Fill, MaterialId, MaterialTable, Node, NodeKey, VoxelSource,
};
use glam::{DVec3, I64Vec3};

use crate::canvas::{ALL_ROWS, Canvas, Columns, SIDE};
use crate::hash::hash;
use crate::palette::Palette;
use crate::strata::{TONES, rows_by_tone};

/// Tunnels are 2, 8, 32… blocks wide. The widest is two cells of the coarsest level.
const SCALES: usize = 11;
const ROCKS: [u32; TONES] = [0xb88c6c, 0xc49c78, 0xd0b08c, 0xd8bf9c, 0xe0cdb0, 0xe6dac4];
/// The share of a wall's light that is left by the holes of one scale.
const HOLED_LIGHT: f32 = 0.955;
const THICKEST_BED_LEVEL: u8 = 7;

pub(crate) struct Sponge {
    materials: MaterialTable,
    seed: u64,
    /// The materials by the number of scales that a level leaves out, and by tone.
    rocks: [[MaterialId; TONES]; SCALES],
    /// Each scale's hollow digit along each axis.
    hollow: [I64Vec3; SCALES],
}

/// The level whose cells are as wide as the tunnels of a scale.
fn level_of(scale: usize) -> u8 {
    2 * scale as u8 + 1
}

impl Sponge {
    pub(crate) fn new(seed: u64, solid: bool) -> Self {
        let mut palette = Palette::default();
        let blocks: [_; TONES] =
            std::array::from_fn(|n| palette.opaque(&format!("sandstone_{n}"), ROCKS[n], "stone"));
        let (mut rocks, mut light) = ([blocks; SCALES], 1.0);
        for (scales, rocks) in rocks.iter_mut().enumerate().skip(1) {
            light *= HOLED_LIGHT;
            *rocks =
                blocks.map(|id| palette.mix(&format!("holed {} {scales}", id.0), &[(id, light)]));
        }
        // The digits around the origin, 0 and 3, are never hollow along X and Z.
        let hollow = std::array::from_fn(|scale| {
            let random = hash(seed, [scale as i64]) as i64;
            I64Vec3::new(1 + (random & 1), 3, 1 + (random >> 1 & 1))
        });
        Self { materials: palette.finish(solid), seed, rocks, hollow }
    }

    /// Whether a tunnel of `scale` runs along `axis`, at these multiples of the scale's period along
    /// the other two. One in eight is missing, but no canyon is.
    fn has_tunnel(&self, scale: usize, axis: usize, [a, b]: [i64; 2]) -> bool {
        (axis != 1 && b == -1) || hash(self.seed, [a, b, (3 * scale + axis) as i64]) & 7 != 0
    }

    /// Removes the tunnels of one scale from the columns of a canvas.
    fn bore(&self, scale: usize, canvas: &Canvas<'_>, columns: &mut Columns) {
        let shift = level_of(scale) - canvas.key.level;
        // The runs of hollow cells along an axis, each with its multiple of the period.
        let runs = |axis: usize| {
            let (first, digit) = (canvas.first[axis], self.hollow[scale][axis]);
            (first >> (shift + 2)..=(first + SIDE as i64) >> (shift + 2)).filter_map(
                move |period| {
                    let [start, end] = [digit, digit + 1].map(|digit| {
                        (((4 * period + digit) << shift) - first).clamp(0, SIDE as i64) as usize
                    });
                    (start < end).then_some((period, start..end))
                },
            )
        };
        let level_rows = |axis: usize, across: i64| {
            let bored = runs(1).filter(|(y, _)| self.has_tunnel(scale, axis, [across, *y]));
            bored.fold(0, |rows, (_, run)| rows | ((1_u64 << run.end) - (1 << run.start)))
        };
        for (z, zs) in runs(2) {
            let kept = !level_rows(0, z);
            columns
                .iter_mut()
                .flat_map(|row| &mut row[zs.clone()])
                .for_each(|cells| *cells &= kept);
        }
        for (x, xs) in runs(0) {
            let (kept, rows) = (!level_rows(2, x), &mut columns[xs]);
            rows.as_flattened_mut().iter_mut().for_each(|cells| *cells &= kept);
            for (_, zs) in runs(2).filter(|(z, _)| self.has_tunnel(scale, 1, [x, *z])) {
                rows.iter_mut().for_each(|row| row[zs.clone()].fill(0));
            }
        }
    }
}

impl VoxelSource for Sponge {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        let is_in_tunnel = |scale: usize| {
            let cell = key.origin().0 >> level_of(scale);
            let (period, is_hollow) = (cell >> 2_u8, (cell & 3).cmpeq(self.hollow[scale]));
            [(0, [2, 1]), (1, [0, 2]), (2, [0, 1])].into_iter().any(|(axis, across)| {
                across.iter().all(|&other| is_hollow.test(other))
                    && self.has_tunnel(scale, axis, across.map(|other| period[other]))
            })
        };
        let mut wider = (0..SCALES).filter(|&scale| level_of(scale) >= key.level + 5);
        if key.index.y >= 0 || wider.any(is_in_tunnel) { Fill::Air } else { Fill::Mixed }
    }

    fn node(&self, key: NodeKey) -> Node {
        let _zone = zone!("paint sponge");
        if self.fill(key) == Fill::Air {
            return Node::AIR;
        }
        let mut canvas = Canvas::new(&self.materials, key);
        let mut columns = [[ALL_ROWS & canvas.rows_where(|y| y < 0); SIDE]; SIDE];
        let left_out = usize::from(key.level / 2);
        (left_out..SCALES).for_each(|scale| self.bore(scale, &canvas, &mut columns));
        let tones = rows_by_tone(&canvas, self.seed, THICKEST_BED_LEVEL);
        for (rock, rows) in self.rocks[left_out].into_iter().zip(tones) {
            canvas.columns(rock, 0..SIDE, &columns, rows);
        }
        canvas.finish()
    }

    /// A sponge has no slopes.
    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        (self.node(key), None)
    }

    fn resident_bytes(&self) -> usize {
        size_of::<Self>()
    }

    /// From above the corner where two canyons, 512 blocks wide, cross.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        let corner = (self.hollow[4] << level_of(4)).as_dvec3().with_y(0.0);
        Some([corner + DVec3::new(-0.5, 70.0, -0.5), corner + DVec3::new(900.0, -230.0, 520.0)])
    }

    fn vista(&self) -> Option<[DVec3; 2]> {
        self.viewpoint()
    }
}
