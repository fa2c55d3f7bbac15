//! A landscape's nodes, painted column by column at any level.

use std::array::from_fn;

use farfield_profile::zone;
use farfield_storage::{
    BlockBox, BlockPos, ColumnPainter, Downsample, EDGE, Fill, MaterialId, MaterialTable, Node,
    NodeKey, SourceError, Surface, VoxelSource,
};
use glam::{DVec2, DVec3, I64Vec3, IVec2, Vec3Swizzles};

use super::cover::{self, Climate, ROCK, Site, WATER};
use super::drape::Drape;
use super::mosaic::Mosaic;
use super::placement::Placement;
use super::pyramid::{Pyramid, UNIT_SLOPE, Window};
use super::{STEPS_PER_METRE, viewpoint};
use crate::voids::VOID;
use crate::{ImportOptions, noise};

const SIDE: usize = ColumnPainter::SIDE;
/// Cells of surface material below the lowest that a slope exposes.
const SOIL_CELLS: i64 = 2;
/// How far the ground goes on below the lowest point.
const BASE_BLOCKS: i64 = 16;
/// The mip whose texels a place is compared with, to tell how far it stands out.
const SURROUNDINGS_MIP: usize = 4;

/// How a grid of heights becomes blocks.
pub(super) struct Shape {
    cells: IVec2,
    placement: Option<Placement>,
    is_grey: bool,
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

/// The two texels on either side of a position, along one axis.
#[derive(Clone, Copy)]
struct Tap {
    before: i32,
    after: i32,
    fraction: f64,
}

/// The height in steps and the stored slope between four texels, unless the nearest is a hole.
#[inline]
fn sample(window: &Window, x: Tap, z: Tap) -> Option<(f64, f64)> {
    let four = [[x.before, z.before], [x.after, z.before], [x.before, z.after], [x.after, z.after]];
    let four = four.map(|texel| window.index(texel.into()));
    let nearest = four[usize::from(x.fraction >= 0.5) + 2 * usize::from(z.fraction >= 0.5)];
    let nearest = Some(window.heights[nearest]).filter(|height| *height != VOID)?;
    let heights =
        four.map(|at| if window.heights[at] == VOID { nearest } else { window.heights[at] });
    let blend = |[a, b, c, d]: [f64; 4]| {
        let (north, south) = (a + (b - a) * x.fraction, c + (d - c) * x.fraction);
        north + (south - north) * z.fraction
    };
    Some((blend(heights.map(f64::from)), blend(four.map(|at| window.slopes[at].into()))))
}

/// The heights that hold for a whole level, in its cells.
#[derive(Clone, Copy)]
struct Strata {
    level: u8,
    floor: i64,
    /// The sea level in blocks, and the top of the cell that holds the surface.
    sea: Option<(i64, i64)>,
}

impl Strata {
    /// The top of a column's ground in cells, and whether there is water on it. Land stays land
    /// and sea stays sea, however coarse the cells.
    #[inline]
    fn column(self, blocks: i64) -> (i64, bool) {
        let nearest = (blocks + ((1 << self.level) >> 1)) >> self.level;
        let (top, is_wet) = match self.sea {
            Some((sea, surface)) if blocks <= sea => (nearest.min(surface - 1), true),
            Some((_, surface)) => (nearest.max(surface), false),
            None => (nearest, false),
        };
        (top.max(self.floor + 1), is_wet)
    }
}

pub(crate) struct Landscape {
    pyramid: Pyramid,
    shape: Shape,
    drape: Option<Drape>,
    materials: MaterialTable,
    /// The first of the stand-ins for the sea's surface, unless water is solid.
    first_surface: Option<MaterialId>,
    bounds: BlockBox,
    rule: Downsample,
    viewpoint: Option<[DVec3; 2]>,
}

impl Landscape {
    pub(super) fn new(
        pyramid: Pyramid,
        mut shape: Shape,
        drape: Option<Drape>,
        options: &ImportOptions,
    ) -> Self {
        let [lowest, highest] = pyramid.range.map(|steps| shape.blocks(steps.into()));
        shape.sea_blocks = shape.sea_blocks.filter(|sea| *sea >= lowest);
        let bed = shape.sea_blocks.map_or(lowest, |sea| lowest.min(sea - 1));
        let floor = if shape.is_grey { 0.min(bed - 1) } else { bed - BASE_BLOCKS };
        let top = highest.max(shape.sea_blocks.unwrap_or(highest));
        let mut materials = cover::materials(drape.as_ref().map(|drape| &drape.palette[..]));
        let next = MaterialId(materials.iter().len() as u16 + 1);
        let surface = shape.sea_blocks.filter(|_| !options.solid).map(|sea| (WATER, sea as i32));
        materials.add_surfaces(surface);
        Self {
            materials: if options.solid { materials.all_opaque() } else { materials },
            first_surface: surface.map(|_| next),
            bounds: BlockBox::new(
                BlockPos(I64Vec3::Y * floor),
                BlockPos(shape.footprint_blocks().with_y(top)),
            ),
            rule: options.downsample,
            viewpoint: viewpoint::find(&pyramid, &shape).filter(|_| !shape.is_grey),
            pyramid,
            shape,
            drape,
        }
    }

    /// Its size, or its reach from zero where that is more than a world may have.
    pub(super) fn size_blocks(&self) -> I64Vec3 {
        let (min, max) = (self.bounds.min.0, self.bounds.max.0);
        let reach = min.y.saturating_abs().max(max.y);
        if reach > BlockPos::LIMIT { max.with_y(reach) } else { max - min }
    }

    /// The coarsest mip whose texels are no wider than a node's cells. Where one side of a texel is
    /// much the shorter, it is coarser still, so that a node reads a bounded number.
    fn mip(&self, key: NodeKey) -> usize {
        let texels = key.cell_blocks() as f64 / self.shape.cell_blocks;
        let texels = texels.min_element().max(texels.max_element() / 4.0);
        ((texels as u64).max(1).ilog2() as usize).min(self.pyramid.mips.len() - 1)
    }

    /// The tap at the centre of one of the painter's columns, along x (0) or z (1).
    fn tap(&self, key: NodeKey, mip: usize, axis: usize, column: usize) -> Tap {
        let last = self.pyramid.mips[mip].size[axis] - 1;
        let texel_blocks = self.shape.cell_blocks[axis] * f64::from(1 << mip);
        let texel = (centre_blocks(key, axis, column) / texel_blocks - 0.5).clamp(0.0, last.into());
        let before = texel as i32;
        Tap { before, after: (before + 1).min(last), fraction: texel - f64::from(before) }
    }

    /// The taps of all the painter's columns, and the texels that they `read`.
    fn taps(
        &self,
        key: NodeKey,
        mip: usize,
        read: fn(&Pyramid, usize, IVec2, IVec2) -> Window,
    ) -> ([[Tap; SIDE]; 2], Window) {
        let [xs, zs] = [0, 1].map(|axis| from_fn::<_, SIDE, _>(|n| self.tap(key, mip, axis, n)));
        let last = IVec2::new(xs[SIDE - 1].after, zs[SIDE - 1].after);
        ([xs, zs], read(&self.pyramid, mip, IVec2::new(xs[0].before, zs[0].before), last))
    }

    /// Bounds in blocks on the ground that a node and its descendants read: the lowest unless there
    /// may be a hole, and the highest unless there is nothing else.
    fn range(&self, key: NodeKey) -> [Option<i64>; 2] {
        /// Up to this many cells across, the cells are read.
        const FEW: i32 = 40;
        let mip = self.mip(key);
        let [x, z] = [0, 1].map(|axis| [0, SIDE - 1].map(|end| self.tap(key, mip, axis, end)));
        let first = IVec2::new(x[0].before, z[0].before) << mip as i32;
        let last =
            ((IVec2::new(x[1].after, z[1].after) + 1) << mip as i32).min(self.shape.cells) - 1;
        let [low, high] = self.pyramid.range_between(first, last);
        if mip > 0 || (last - first).max_element() > FEW || low == high || (low == VOID) {
            return [low, high]
                .map(|steps| (steps != VOID).then(|| self.shape.blocks(steps.into())));
        }
        // A node may be far smaller than a cell. A bilinear patch has its extremes at its corners,
        // so the ends and the centres of the cells between them give the exact range.
        let window = self.pyramid.heights(0, first, last);
        let stops = |[from, to]: [Tap; 2]| {
            let centre = |n| Tap { before: n, after: n, fraction: 0.0 };
            (from.before + 1..=to.before).map(centre).chain([from, to])
        };
        let samples = stops(z).flat_map(|z| stops(x).map(move |x| (x, z)));
        let heights = samples.filter_map(|(x, z)| sample(&window, x, z));
        let [low, high] = heights
            .fold([high, low].map(f64::from), |[low, high], (at, _)| [low.min(at), high.max(at)]);
        [low - 1e-3, high + 1e-3].map(|steps| Some(self.shape.blocks(steps)))
    }

    /// Whether the node and the cells around it lie within the map's walls and above its underside.
    fn is_inland(&self, key: NodeKey) -> bool {
        let (min, max) = (key.blocks().min.0, key.blocks().max.0);
        min.cmpgt(self.bounds.min.0).all() && max.xz().cmplt(self.bounds.max.0.xz()).all()
    }

    /// A node is called solid only if it has this many cells of ground over it.
    fn classify(&self, key: NodeKey, cover_cells: i64) -> Fill {
        let (blocks, cell) = (key.blocks(), key.cell_blocks());
        if blocks.intersection(self.bounds).is_empty() {
            return Fill::Air;
        }
        let (bottom, top) = (blocks.min.0.y, blocks.max.0.y);
        let sea = self.shape.sea_blocks.unwrap_or(i64::MIN);
        match self.range(key) {
            [_, high] if high.is_none_or(|high| bottom >= high.max(sea)) => Fill::Air,
            _ if !self.is_inland(key) => Fill::Mixed,
            [Some(low), _] if top + cover_cells * cell < low => Fill::Solid,
            [Some(_), Some(high)] if high <= bottom && top < sea => match self.first_surface {
                Some(_) if top + cell < sea => Fill::Submerged,
                _ => Fill::Mixed,
            },
            _ => Fill::Mixed,
        }
    }

    fn strata(&self, level: u8) -> Strata {
        let sea = self.shape.sea_blocks.map(|sea| (sea, ((sea - 1) >> level) + 1));
        let floor = self.bounds.min.0.y >> level;
        // The sea needs a bed, which may lie under the floor but not in a node under it.
        let node_floor = floor.div_euclid(EDGE as i64) * EDGE as i64;
        Strata {
            level,
            sea,
            floor: sea.map_or(floor, |(_, top)| floor.min(top - 2).max(node_floor)),
        }
    }

    /// What gives the land's material from its column, height in steps and stored slope.
    fn land_cover(&self, key: NodeKey) -> impl Fn([usize; 2], f64, f64) -> MaterialId {
        let shape = &self.shape;
        let map_blocks = shape.cells.as_dvec2() * shape.cell_blocks;
        let drape =
            self.drape.as_ref().map(|it| (it, it.mip_for(key.cell_blocks() as f64 / map_blocks)));
        let metre_blocks = shape.cell_blocks.y / shape.cell_metres.y;
        let woods_blocks = (4000.0 * metre_blocks).max(4.0 * shape.cell_blocks.y);
        let patches = noise::ripples(key, woods_blocks, 0..4);
        let crowns = noise::ripples(key, 70.0 * metre_blocks, 8..11);
        // The ground around, for telling ridges from valleys.
        let wide_mip = self.mip(key).max(SURROUNDINGS_MIP).min(self.pyramid.mips.len() - 1);
        let ([xs, zs], wide) = self.taps(key, wide_mip, Pyramid::heights);
        let climates: [_; SIDE] = from_fn(|z| {
            let rows = centre_blocks(key, 1, z) / shape.cell_blocks.y;
            Climate::at(
                shape
                    .placement
                    .as_ref()
                    .and_then(|it| it.latitude(rows))
                    .unwrap_or(cover::USUAL_LATITUDE),
            )
        });
        // Grey has no zero of its own.
        let zero_metres = shape.sea_blocks.filter(|_| shape.is_grey).unwrap_or(0) as f64;
        move |[x, z], steps, slope| match drape {
            Some((drape, mip)) => {
                let place = DVec2::new(centre_blocks(key, 0, x), centre_blocks(key, 1, z));
                cover::draped(drape.colour(mip, place / map_blocks))
            }
            None => {
                let around = sample(&wide, xs[x], zs[z]).map_or(steps, |(steps, _)| steps);
                let step_metres = shape.unit_metres / STEPS_PER_METRE;
                climates[z].surface(Site {
                    metres: (steps * step_metres - zero_metres) as f32,
                    slope: slope as f32 / UNIT_SLOPE,
                    prominence: ((steps - around) * step_metres / shape.cell_metres.y) as f32,
                    patches: patches[x - 1][z - 1],
                    crowns: crowns[x - 1][z - 1],
                })
            }
        }
    }

    /// The stand-in for the surface of water that is this deep.
    fn surface(&self, depth_blocks: i64) -> MaterialId {
        let borders = Surface::DEPTHS.array_windows().map(|[a, b]| i64::from(a + b));
        let deeper = borders.filter(|twice| 2 * depth_blocks > *twice).count() as u16;
        self.first_surface.map_or(WATER, |first| MaterialId(first.0 + deeper))
    }

    fn paint(&self, key: NodeKey) -> Node {
        let _zone = zone!("landscape node");
        let (mip, strata) = (self.mip(key), self.strata(key.level));
        let first = key.index.as_i64vec3() * EDGE as i64;
        let ([xs, zs], window) = self.taps(key, mip, Pyramid::window);
        let samples = xs.map(|x| zs.map(|z| sample(&window, x, z)));
        let column = |(steps, _)| strata.column(self.shape.blocks(steps));
        let columns = samples.map(|row| row.map(|sample| sample.map(column)));
        // The columns that overlap the map. The others have its edge's height, but stay air.
        let on_map = |axis: usize| {
            let column = |cell: i64| (cell - first[axis] + 1).clamp(0, SIDE as i64) as usize;
            column(0)..column(((self.bounds.max.0[axis] - 1) >> key.level) + 1)
        };
        let run =
            |from: i64, to: i64| ColumnPainter::run(from.max(strata.floor) - first.y..to - first.y);
        let (sea, surface) = strata.sea.unwrap_or_default();
        let mut land_cover = None;

        let mut painter = ColumnPainter::new(&self.materials, key.level);
        let mut last = (ROCK, painter.brush(ROCK));
        let rock = last.1;
        let mut paint = |material: MaterialId, x, z, bits| {
            if material != ROCK && material != last.0 && bits != 0 {
                last = (material, painter.brush(material));
            }
            painter.paint(if material == ROCK { rock } else { last.1 }, x, z, bits);
        };
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            let (Some((steps, slope)), Some((top, is_wet))) = (samples[x][z], columns[x][z]) else {
                continue;
            };
            if (1..=EDGE).contains(&x) && (1..=EDGE).contains(&z) {
                let beside =
                    [columns[x - 1][z], columns[x + 1][z], columns[x][z - 1], columns[x][z + 1]];
                let lowest = beside.into_iter().flatten().fold(top - 1, |low, it| low.min(it.0));
                let soil = run(lowest - SOIL_CELLS, top);
                if is_wet {
                    let depth = sea as f64 / self.shape.height_scale - steps / STEPS_PER_METRE;
                    // A survey of the land gives all the sea one height: zero, or the lowest there is.
                    let is_open = steps <= self.pyramid.range[0].into() || depth.abs() < 0.01;
                    let depth = if is_open { f64::MAX } else { depth * self.shape.unit_metres };
                    paint(cover::bed(depth as f32), x, z, soil);
                } else if soil != 0 {
                    let cover = land_cover.get_or_insert_with(|| self.land_cover(key));
                    paint(cover([x, z], steps, slope), x, z, soil);
                }
            }
            paint(ROCK, x, z, run(strata.floor, top));
        }
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            if let (Some((steps, _)), Some((_, true)), 1..) =
                (samples[x][z], columns[x][z], key.level)
            {
                paint(
                    self.surface(sea - self.shape.blocks(steps)),
                    x,
                    z,
                    run(surface - 1, surface),
                );
            }
        }
        for (x, z) in on_map(0).flat_map(|x| on_map(2).map(move |z| (x, z))) {
            if let Some((top, true)) = columns[x][z] {
                paint(WATER, x, z, run(top, surface));
            }
        }
        painter.finish()
    }
}

/// The centre of one of the painter's columns, along x (0) or z (1).
#[inline]
fn centre_blocks(key: NodeKey, axis: usize, column: usize) -> f64 {
    let cell = i64::from(key.index[2 * axis]) * EDGE as i64 + column as i64 - 1;
    (cell as f64 + 0.5) * key.cell_blocks() as f64
}

impl VoxelSource for Landscape {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.classify(key, 2)
    }

    fn node(&self, key: NodeKey) -> Node {
        match self.classify(key, 2 + SOIL_CELLS) {
            Fill::Air => Node::AIR,
            Fill::Solid => Node::uniform(ROCK, &self.materials, key.level),
            _ => self.paint(key),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        let (blocks, map) = (key.blocks(), self.bounds);
        let has_walls = blocks.max.0.xz().cmpgt(map.max.0.xz()).any();
        let deepest_seen = i64::from(Surface::DEPTHS[Surface::DEPTHS.len() - 1]);
        // The sea is drawn at its true height, and an even or a deep bed looks the same at any level.
        let is_open_sea = |sea: i64| match self.range(key) {
            [Some(low), Some(high)] => high <= sea && (low == high || high < sea - deepest_seen),
            _ => false,
        };
        let sea = self.shape.sea_blocks.filter(|_| self.first_surface.is_some() && !has_walls);
        if sea.is_some_and(is_open_sea) { 0.0 } else { key.cell_blocks() as f64 }
    }

    fn downsample(&self) -> Downsample {
        self.rule
    }

    fn check(&self) -> Result<(), SourceError> {
        self.pyramid.file.check()
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        self.viewpoint
    }

    fn resident_bytes(&self) -> usize {
        let drape_bytes = self.drape.as_ref().map_or(0, Drape::resident_bytes);
        size_of::<Self>()
            + self.pyramid.resident_bytes()
            + drape_bytes
            + crate::heightmap::table_bytes(&self.materials)
    }
}
