//! Turning the ground of a column into the cells of one node and its apron.

use farfield_profile::zone;
use farfield_simd::vectorised;
use farfield_storage::{ColumnPainter, EDGE, MaterialId, MaterialTable, Node, NodeKey, Surface};

use crate::blocks::Block;
use crate::ground::Ground;
use crate::underground::veins;

const SIDE: usize = ColumnPainter::SIDE;
/// At coarse levels the cover goes this much deeper than a slope lays bare.
const HIDDEN_COVER_CELLS: i32 = 2;
/// At full detail there is this much soil between the cover and the stone.
const SOIL_BLOCKS: i32 = 3;

/// The ground's heights and cover in the painter's order, `[x][z]`.
pub(crate) struct Strata {
    /// The y of the first cell above the ground.
    tops: [[i16; SIDE]; SIDE],
    /// The lowest cell of the cover: slopes show it from the side as they do from above.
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
    // The bounds of a coarse node allow for all finer levels, so its own cells often miss the surface.
    let (first, [lowest, highest]) =
        (i64::from(key.index.y) * EDGE as i64, ground.cells.map(i64::from));
    if key.level > 0 && first >= highest.max(0) {
        return Node::AIR;
    } else if key.level > 0 && first + i64::from(EDGE as i32 + 1 + HIDDEN_COVER_CELLS) < lowest {
        return Node::uniform(Block::Stone.id(), materials, key.level);
    }
    let Strata { tops, cover_starts, cover } = ground.strata();
    // Water and leaves are never the cover.
    let covers = Block::ALL.map(|block| if block.is_opaque() { block } else { Block::Stone }.id());
    let soils = Block::ALL.map(|block| soil_under(block).id());
    // The stand-ins for the sea's surface follow the blocks in the table, unless water is solid.
    let last_block = Block::ALL.len() as u16;
    let surfaces: [_; Surface::DEPTHS.len()] =
        std::array::from_fn(|n| MaterialId(last_block + 1 + n as u16));
    let mut painter = ColumnPainter::new(materials, key.level);
    let mut brushes = [None; Block::ALL.len()];
    let mut brush = |painter: &mut ColumnPainter, block: Block| {
        *brushes[block as usize].get_or_insert_with(|| painter.brush(block.id()))
    };

    // Any floor that is farther from the ground than this paints the same.
    let floor = (i64::from(key.index.y) * EDGE as i64).clamp(-1 << 20, 1 << 20) as i32;
    let below = move |y: i32| ColumnPainter::below(y - floor);
    let soil_blocks = if key.level == 0 { SOIL_BLOCKS } else { 0 };
    let under = move |x: usize, z: usize| below(tops[x][z].into());
    let subsoil = move |x: usize, z: usize| below(cover_starts[x][z].into());
    let bedrock = move |x: usize, z: usize| below(i32::from(cover_starts[x][z]) - soil_blocks);
    let mut solid = [[!0; SIDE]; SIDE];
    for (x, z, hollow) in ground.hollows() {
        solid[x][z] = !below(hollow.end) | below(hollow.start);
    }

    if key.level == 0 {
        for (ore, x, z, bits) in veins(seed, key) {
            let bits = bits & solid[x][z] & bedrock(x, z);
            if bits != 0 {
                let brush = brush(&mut painter, ore);
                painter.paint(brush, x, z, bits);
            }
        }
    }
    let stone = brush(&mut painter, Block::Stone);
    painter.paint_all(stone, |x, z| bedrock(x, z) & solid[x][z]);
    if key.level == 0 {
        painter.coat(&soils, cover, |x, z| subsoil(x, z) & solid[x][z]);
    }
    painter.coat(&covers, cover, |x, z| under(x, z) & solid[x][z]);
    let sea = below(0);
    if sea != 0 && ground.span_blocks[0] < 0.0 {
        let surface = sea & !below(-1);
        let shows_depth = surface != 0 && materials.iter().len() > Block::ALL.len();
        if let Some(depths) = ground.sea_depths.as_ref().filter(|_| shows_depth) {
            painter.coat(&surfaces, depths, |_, _| surface);
        }
        let water = brush(&mut painter, Block::Water);
        painter.paint_all(water, |_, _| sea);
    }
    for tree in &ground.trees {
        tree.paint(&mut painter, &mut brush, key.level, floor.into());
    }
    painter.finish()
}

fn soil_under(cover: Block) -> Block {
    match cover {
        Block::Sand | Block::Silt => cover,
        Block::Granite | Block::Stone | Block::Crag | Block::Shale => cover,
        Block::Scree | Block::Snow | Block::Firn => Block::Stone,
        _ => Block::Dirt,
    }
}
