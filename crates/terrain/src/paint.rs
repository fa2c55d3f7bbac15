//! Turning the ground of a column into the cells of one node and its apron.

use std::ops::Range;

use farfield_profile::zone;
use farfield_simd::vectorised;
use farfield_storage::{ColumnPainter, EDGE, MaterialId, MaterialTable, Node, NodeKey, Surface};

use crate::blocks::Block;
use crate::ground::Ground;
use crate::underground::veins;

const SIDE: usize = ColumnPainter::SIDE;
/// At coarse levels, the cover reaches this many cells below the lowest cell that a slope exposes.
const HIDDEN_COVER_CELLS: i32 = 2;
/// At full detail there is this much soil between the cover and the stone.
const SOIL_BLOCKS: i32 = 3;

/// The material of each [`Block`] as a cover, and of the soil under it.
const COVERS_AND_SOILS: [[MaterialId; Block::ALL.len()]; 2] = {
    let (mut both, mut n) = ([[MaterialId::AIR; _]; 2], 0);
    while n < Block::ALL.len() {
        (both[0][n], both[1][n]) = (Block::ALL[n].id(), soil_under(Block::ALL[n]).id());
        n += 1;
    }
    both
};

/// The ground's heights and cover in the painter's order, `[x][z]`.
pub(crate) struct Strata {
    /// The y of the first cell above the ground.
    tops: [[i16; SIDE]; SIDE],
    /// The lowest cell of the cover. It is deep enough that slopes show the cover on their sides
    /// too.
    cover_starts: [[i16; SIDE]; SIDE],
    /// The [`Block`] on each of the node's own columns.
    cover: [[u32; EDGE]; EDGE],
}

impl Strata {
    pub(crate) fn of(ground: &Ground) -> Box<Self> {
        const WIDER: usize = SIDE + 2;
        let (mut tops, mut cover) = ([[0; WIDER]; WIDER], [[0; EDGE]; EDGE]);
        for z in 0..WIDER {
            let row = &ground.tops[ground.column(0, z) - ground.window.side - 1..][..WIDER];
            tops.iter_mut().zip(row).for_each(|(tops, &top)| tops[z] = top as i16);
        }
        for z in 0..EDGE {
            let row = &ground.cover[ground.column(1, z + 1)..][..EDGE];
            cover.iter_mut().zip(row).for_each(|(cover, &block)| cover[z] = block as u32);
        }
        let hidden = if ground.window.level == 0 { 0 } else { HIDDEN_COVER_CELLS as i16 };
        let mut strata = Box::new(Self { tops: [[0; _]; _], cover_starts: [[0; _]; _], cover });
        vectorised!(for (x, [before, row, after]) in tops.array_windows().enumerate() {
            for z in 0..SIDE {
                let beside = before[z + 1].min(after[z + 1]).min(row[z]).min(row[z + 2]);
                strata.tops[x][z] = row[z + 1];
                strata.cover_starts[x][z] = beside.min(row[z + 1] - 1) - hidden;
            }
        });
        strata
    }
}

pub(crate) fn paint(seed: u64, ground: &Ground, key: NodeKey, materials: &MaterialTable) -> Node {
    let _zone = zone!("paint terrain");
    // A coarse node's `Fill` allows for all finer levels, so its own cells are often uniform
    // anyway.
    let (first, [lowest, highest]) =
        (i64::from(key.index.y) * EDGE as i64, ground.cells.map(i64::from));
    if key.level > 0 && first >= highest.max(0) {
        return Node::AIR;
    } else if key.level > 0 && first + i64::from(EDGE as i32 + 1 + HIDDEN_COVER_CELLS) < lowest {
        return Node::uniform(Block::Stone.id(), materials, key.level);
    }
    let Strata { tops, cover_starts, cover } = ground.strata();
    // The stand-ins for the sea's surface follow the blocks in the material table. A solid world
    // has none.
    let last_block = Block::ALL.len() as u16;
    let surfaces: [_; Surface::DEPTHS.len()] =
        std::array::from_fn(|n| MaterialId(last_block + 1 + n as u16));
    let mut painter = ColumnPainter::new(materials, key.level);
    let mut brushes = [None; Block::ALL.len()];
    let mut brush = |painter: &mut ColumnPainter, block: Block| {
        *brushes[block as usize].get_or_insert_with(|| painter.brush(block.id()))
    };

    // Clamping is harmless, because all nodes this far from the ground are painted alike.
    let floor = (i64::from(key.index.y) * EDGE as i64).clamp(-1 << 20, 1 << 20) as i32;
    let [covers, soils] = &COVERS_AND_SOILS;
    let soil_blocks = if key.level == 0 { SOIL_BLOCKS } else { 0 };
    let from_floor = |heights: Range<i32>| {
        ColumnPainter::run(i64::from(heights.start - floor)..i64::from(heights.end - floor))
    };
    let toggle_tunnels = |painter: &mut ColumnPainter| {
        ground.hollows().for_each(|(x, z, hollow)| painter.toggle_mask(x, z, from_floor(hollow)));
    };

    toggle_tunnels(&mut painter);
    if key.level == 0 {
        for (ore, x, z, bits) in veins(seed, key) {
            let bits = bits & from_floor(floor - 1..i32::from(cover_starts[x][z]) - soil_blocks);
            if bits != 0 {
                let brush = brush(&mut painter, ore);
                painter.paint(brush, x, z, bits);
            }
        }
    }
    let stone = brush(&mut painter, Block::Stone);
    painter.flood(stone, cover_starts, floor + soil_blocks);
    if key.level == 0 {
        painter.coat(soils, cover, cover_starts, floor);
    }
    painter.coat(covers, cover, tops, floor);
    toggle_tunnels(&mut painter);
    if floor <= 0 && ground.span_blocks[0] < 0.0 {
        const SEA_LEVEL: &[[i16; SIDE]; SIDE] = &[[0; SIDE]; SIDE];
        let shows_depth = floor >= -(EDGE as i32) && materials.iter().len() > Block::ALL.len();
        let depths = ground.sea_depths.as_ref().filter(|_| shows_depth);
        let water = brush(&mut painter, Block::Water);
        painter.flood(water, SEA_LEVEL, floor + i32::from(depths.is_some()));
        if let Some(depths) = depths {
            painter.coat(&surfaces, depths, SEA_LEVEL, floor);
        }
    }
    for tree in &ground.trees {
        tree.paint(&mut painter, &mut brush, key.level, floor.into());
    }
    painter.finish()
}

const fn soil_under(cover: Block) -> Block {
    match cover {
        Block::Sand | Block::Silt => cover,
        Block::Granite | Block::Stone | Block::Crag | Block::Shale => cover,
        Block::Scree | Block::Snow | Block::Firn => Block::Stone,
        _ => Block::Dirt,
    }
}
