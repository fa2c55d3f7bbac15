//! The distant levels of a tiled world, at which a whole copy is only a few cells wide.
//!
//! Downsampling a periodic world rounds every copy the same way, so each level would get a height
//! and a tone of its own. Instead, all distant levels are dithered from one summary of the last
//! ordinary level. They cover the same share of the ground as that level, in the colour that it
//! shows at a grazing angle.

use std::ops::RangeInclusive;

use glam::{IVec3, Vec3, Vec4};

use crate::scramble::scramble;
use crate::{
    BlockBox, CellPos, Cells, Chunk, Class, EDGE, MaterialId, MaterialTable, NodeKey, Slice, Srgb,
};

/// A level is distant if the period and the height of a copy are at most these many cells.
const WIDEST_CELLS: i64 = 4;
const TALLEST_CELLS: i64 = 2;
const PATTERN: usize = WIDEST_CELLS as usize;
/// After this many distant levels, a cell is as wide as a copy.
const TONED_LEVELS: usize = 3;
/// The mean light on a side face, where a top face has 1.
const SIDE_LIGHT: f32 = 0.6;
/// The steps of a ray that descends at about 15°.
const GRAZING: [IVec3; 6] = [IVec3::X, IVec3::Z, IVec3::X, IVec3::X, IVec3::Z, IVec3::NEG_Y];

pub(super) struct Distant {
    pub(super) first_level: u8,
    bounds: BlockBox,
    /// The longer of the two periods.
    period_blocks: i64,
    /// The columns of the last ordinary level that hold anything, as bit x of row z.
    covered: Slice,
    /// The mean height of the top of those columns, and their mean thickness.
    top_blocks: f64,
    thickness_blocks: f64,
    /// The colour of all land cells but the top ones.
    land: Srgb,
    /// The colours of the top cells at the first levels, by z and x. They repeat every four cells.
    tones: [[[Srgb; PATTERN]; PATTERN]; TONED_LEVELS],
    /// The material of the land in a world that has no blends.
    plain_land: MaterialId,
    /// The height of the liquid that covers most of the columns, if any does.
    sea_y: Option<i64>,
    /// Every column's liquid at that height, in order, since biomes tint a sea in several colours.
    waters: Vec<MaterialId>,
}

/// The cells of a column of nodes, which repeat along X and Z.
struct Stack {
    cells: Vec<Cells>,
}

impl Stack {
    fn height(&self) -> i32 {
        (self.cells.len() * EDGE) as i32
    }

    fn at(&self, cell: IVec3) -> MaterialId {
        let within = (cell & 31).as_usizevec3();
        self.cells[cell.y as usize / EDGE][CellPos::new(within.x, within.y, within.z)]
    }

    /// The heights of the lowest and the highest cell of a column.
    fn ends(&self, x: i32, z: i32) -> Option<[i32; 2]> {
        let mut filled =
            (0..self.height()).filter(|&y| self.at(IVec3::new(x, y, z)) != MaterialId::AIR);
        let lowest = filled.next()?;
        Some([lowest, filled.next_back().unwrap_or(lowest)])
    }

    /// What a grazing ray from above `start` hits, and whether on a top face. `turn` picks one of
    /// four directions.
    fn cast(&self, start: IVec3, turn: usize) -> Option<(MaterialId, bool)> {
        let (mut cell, flip) = (start, [[1, 1], [-1, 1], [1, -1], [-1, -1]][turn]);
        for step in GRAZING.into_iter().cycle().skip(GRAZING.len() - 1) {
            cell += step * IVec3::new(flip[0], 1, flip[1]);
            if cell.y < 0 {
                break;
            } else if self.at(cell) != MaterialId::AIR {
                return Some((self.at(cell), step.y != 0));
            }
        }
        None
    }
}

impl Distant {
    /// The first distant level of a world with this period and these bounds, if it has one.
    pub(super) fn first_level(period: [i64; 2], bounds: BlockBox) -> Option<u8> {
        (1..=NodeKey::MAX_LEVEL).find(|level| {
            period[0].max(period[1]) <= WIDEST_CELLS << level
                && bounds.size().y <= TALLEST_CELLS << level
        })
    }

    /// Summarises `chunks`, a column of nodes of the last ordinary level that starts at `lowest`.
    /// `None` if the column has no opaque cell.
    pub(super) fn new(
        lowest: NodeKey,
        chunks: &[Chunk],
        period: [i64; 2],
        bounds: BlockBox,
        materials: &MaterialTable,
    ) -> Option<Self> {
        let stack = Stack { cells: chunks.iter().map(Chunk::cells).collect() };
        let places = || (0..32).flat_map(|z| (0..32).map(move |x| (x, z)));
        let height = |y: i32| lowest.origin().0.y + (i64::from(y) << lowest.level);
        let (mut covered, mut seas) = ([0; EDGE], Vec::new());
        let (mut columns, mut tops, mut thicknesses) = (0.0, 0.0, 0.0);
        let mut from_above = Vec::new();
        for (x, z) in places() {
            let Some([bottom, top]) = stack.ends(x, z) else { continue };
            let id = stack.at(IVec3::new(x, top, z));
            let surface = materials.get(id)?.surface.map(|surface| i64::from(surface.y));
            let top = surface.unwrap_or(height(top + 1));
            if materials.class(id, lowest.level) == Some(Class::Liquid) {
                seas.push((id, top));
            }
            covered[z as usize] |= 1 << x;
            from_above.push(([x, z], Vec3::from(materials.get(id)?.colour.to_linear())));
            (columns, tops) = (columns + 1.0, tops + top as f64);
            thicknesses += (top - height(bottom)) as f64;
        }
        seas.sort_unstable_by_key(|&(id, y)| (y, id));
        let sea_y = seas.get(seas.len() / 2).map(|sea| sea.1);
        let sea_y = sea_y.filter(|_| 2.0 * seas.len() as f64 > columns);

        let (mut light, mut rays) = (Vec3::ZERO, 0.0);
        let starts = places().map(|(x, z)| IVec3::new(x, stack.height(), z));
        for (id, is_top) in starts.flat_map(|at| [0, 1, 2, 3].map(|n| stack.cast(at, n))).flatten()
        {
            let colour = Vec3::from(materials.get(id)?.colour.to_linear());
            light += colour * if is_top { 1.0 } else { SIDE_LIGHT };
            rays += 1.0;
        }
        // On level ground with gaps, the share of rays that hit a top face is the share covered.
        let top_share = columns as f32 / (EDGE * EDGE) as f32;
        let light =
            (rays > 0.0).then(|| light / rays / (top_share + (1.0 - top_share) * SIDE_LIGHT))?;
        let mean_over = |holds: &dyn Fn([i32; 2]) -> bool| {
            let lights = from_above
                .iter()
                .filter(|(place, _)| holds(*place))
                .map(|(_, light)| light.extend(1.0));
            Some(lights.sum::<Vec4>()).filter(|sum| sum.w > 0.0).map(|sum| sum.truncate() / sum.w)
        };
        // The pattern of a copy's colours fades out over the first levels, as a mip map's does.
        let mean = mean_over(&|_| true)?;
        let gain = light / mean.max(Vec3::splat(1e-4));
        let mut tones = [[[Srgb::default(); PATTERN]; PATTERN]; TONED_LEVELS];
        for (n, tone) in (0..).zip(tones.as_flattened_mut().as_flattened_mut()) {
            let (cell, shift) = ([n % 4, n / 4 % 4], 1 + n / 16);
            let own = mean_over(&|place| place.map(|c| (c >> shift) % 4) == cell).unwrap_or(mean);
            *tone = Srgb::from_linear((gain * own).into());
        }
        Some(Self {
            first_level: lowest.level + 1,
            bounds,
            period_blocks: period[0].max(period[1]),
            covered,
            top_blocks: tops / columns,
            thickness_blocks: thicknesses / columns,
            land: Srgb::from_linear(light.into()),
            plain_land: chunks
                .iter()
                .find_map(|chunk| chunk.materials_of(Class::Opaque).first())
                .copied()?,
            tones,
            sea_y,
            waters: seas.iter().filter(|sea| Some(sea.1) == sea_y).map(|sea| sea.0).collect(),
        })
    }

    /// The heights of the cells of `level` that meet the world's bounds.
    fn rows(&self, level: u8) -> RangeInclusive<i64> {
        self.bounds.min.0.y >> level..=(self.bounds.max.0.y - 1) >> level
    }

    /// The share of each column of `level` that is covered, by z and then x.
    fn covered_shares(&self, level: u8) -> Vec<f32> {
        let width = EDGE.min(2 << (level - self.first_level));
        let share = |n: usize| {
            let mask = u32::MAX >> (EDGE - width) << (n * width % EDGE);
            let rows = &self.covered[n / EDGE * width % EDGE..][..width];
            rows.iter().map(|row| (row & mask).count_ones()).sum::<u32>() as f32
                / (width * width) as f32
        };
        let shares = Vec::from_iter((0..EDGE * EDGE).map(share));
        // While copies and gaps have cells of their own, rounding keeps their edges straight. It is
        // used unless it would change the covered area by much.
        let rounded = Vec::from_iter(shares.iter().map(|share| f32::from(*share > 0.5)));
        let ratio = rounded.iter().sum::<f32>() / shares.iter().sum::<f32>();
        if self.period_blocks > 1 << level && (0.6..1.5).contains(&ratio) {
            rounded
        } else {
            shares
        }
    }

    pub(super) fn chunk(&self, key: NodeKey, materials: &MaterialTable) -> Chunk {
        let (rows, width) = (self.rows(key.level), key.cell_blocks() as f64);
        // A sea without a bed would leave the gaps between copies open to the sky.
        let sea = self.sea_y.map(|y| (y, (y - 1) >> key.level));
        let sea = sea.filter(|(.., row)| row > rows.start() || self.covered == [!0; EDGE]);
        let (land_top, land_blocks) = match sea {
            Some((y, row)) => (row - 1, self.thickness_blocks - (y - (row << key.level)) as f64),
            None => {
                let top = (self.top_blocks / width).round() as i64 - 1;
                (top.clamp(*rows.start(), *rows.end()), self.thickness_blocks)
            }
        };
        let shares = self.covered_shares(key.level);
        let tones = &self.tones[usize::from(key.level - self.first_level).min(TONED_LEVELS - 1)];
        let (mut cells, floor) = (Cells::default(), i64::from(key.index.y) * EDGE as i64);
        for (x, z) in (0..EDGE).flat_map(|z| (0..EDGE).map(move |x| (x, z))) {
            let [threshold, rounding, shade, tint, ..] =
                scramble(IVec3::new(x as i32, 0, z as i32), key.level).to_le_bytes();
            if shares[z * EDGE + x] <= f32::from(threshold) / 256.0 {
                continue;
            }
            // A whole row of land under a sea would make the first level's copies too tall.
            let least = i64::from(sea.is_none() || key.level > self.first_level);
            let thickness = ((land_blocks / width + f64::from(rounding) / 256.0) as i64).max(least);
            let water = || self.waters[usize::from(tint) * self.waters.len() / 256];
            let land = (land_top + 1 - thickness..=land_top).map(|row| {
                let is_top = row == land_top && self.sea_y.is_none();
                let colour = if is_top { tones[z % PATTERN][x % PATTERN] } else { self.land };
                (materials.dithered_blend(colour, shade).unwrap_or(self.plain_land), row)
            });
            for (id, row) in land.chain(sea.map(|(_, row)| (water(), row))) {
                if rows.contains(&row) && (0..EDGE as i64).contains(&(row - floor)) {
                    cells[CellPos::new(x, (row - floor) as usize, z)] = id;
                }
            }
        }
        Chunk::pack(&cells, materials, key.level)
    }
}
