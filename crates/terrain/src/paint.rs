//! Turning a survey into the cells of one node and its apron.

use farfield_profile::zone;
use farfield_storage::{ColumnPainter, EDGE, MaterialTable, Node, NodeKey};

use crate::blocks::Block;
use crate::survey::Survey;
use crate::underground::veins;

/// At coarse levels the cover goes this much deeper than a slope lays bare.
const HIDDEN_COVER_CELLS: i32 = 2;
/// At full detail there is this much soil between the cover and the stone.
const SOIL_BLOCKS: i32 = 3;

pub(crate) fn paint(seed: u64, survey: &Survey, key: NodeKey, materials: &MaterialTable) -> Node {
    let _zone = zone!("paint terrain");
    let mut painter = ColumnPainter::new(materials, key.level);
    let mut brushes = [None; Block::ALL.len()];
    let mut brush = |painter: &mut ColumnPainter, block: Block| {
        *brushes[block as usize].get_or_insert_with(|| painter.brush(block.id()))
    };
    let floor = i64::from(key.index.y) * EDGE as i64;
    let below = |y: i32| ColumnPainter::run(-1..i64::from(y) - floor);
    let (tops, side, sea) = (&survey.tops, survey.window.side, below(0));
    let hidden = if key.level == 0 { 0 } else { HIDDEN_COVER_CELLS };
    // The lowest cell of the cover: slopes show it from the side as they do from above.
    let cover_start = |at: usize| {
        let beside = tops[at - 1].min(tops[at + 1]).min(tops[at - side]).min(tops[at + side]);
        beside.min(tops[at] - 1) - hidden
    };
    let ground = |at: usize| match &survey.tunnels {
        Some(tunnels) => {
            below(tops[at]) & !(below(tunnels.hollow(at).end) & !below(tunnels.hollow(at).start))
        }
        None => below(tops[at]),
    };
    let mut paint = |block, x, z, bits: u64| {
        if bits != 0 {
            let brush = brush(&mut painter, block);
            painter.paint(brush, x, z, bits);
        }
    };

    if key.level == 0 {
        for (ore, x, z, bits) in veins(seed, key) {
            let at = survey.column(x, z);
            paint(ore, x, z, bits & ground(at) & below(cover_start(at) - SOIL_BLOCKS));
        }
    }
    for z in 0..ColumnPainter::SIDE {
        for x in 0..ColumnPainter::SIDE {
            let at = survey.column(x, z);
            let (cover, start, ground) = (survey.cover[at], cover_start(at), ground(at));
            let mut stone = ground & below(start);
            paint(cover, x, z, ground & !stone);
            if key.level == 0 {
                let soil = stone & !below(start - SOIL_BLOCKS);
                paint(soil_under(cover), x, z, soil);
                stone &= !soil;
            }
            paint(Block::Stone, x, z, stone);
            paint(Block::Water, x, z, sea & !ground);
        }
    }
    for tree in &survey.trees {
        tree.paint(&mut painter, &mut brush, key.level, floor);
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
