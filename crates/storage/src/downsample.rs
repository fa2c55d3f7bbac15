//! Making a coarse chunk from its eight children.
//!
//! Occupancy and material are chosen apart. A coarse cell is filled if at least half of its
//! eight fine cells are, so a floor one cell thick survives. Its material is the commonest of
//! what is seen from above, so grass, snow and forests keep their colour.

use farfield_profile::zone;
use glam::IVec3;

use crate::{CellPos, Cells, Chunk, Class, EDGE, MaterialId, MaterialTable, NodeKey};

/// The four fine columns of a coarse cell, each as its lower and upper cell.
type Block = [[MaterialId; 2]; 4];

/// The chunk of `key`, from chunks of the next finer level: its children, and the four above them.
pub fn downsample<'a>(
    key: NodeKey,
    finer: impl Fn(NodeKey) -> &'a Chunk,
    materials: &MaterialTable,
) -> Chunk {
    // A small thing far from any other is air at most levels.
    if key.children().into_iter().all(|child| *finer(child) == Chunk::AIR) {
        return Chunk::AIR;
    }
    let _zone = zone!("downsample");
    const HALF: usize = EDGE / 2;
    let mut cells = Cells::default();
    for (n, child) in key.children().into_iter().enumerate() {
        if *finer(child) == Chunk::AIR {
            continue;
        }
        let stack = [child, child.offset(IVec3::Y)].map(|key| finer(key).cells());
        let block = |x: usize, y: usize, z: usize| -> Block {
            let (cells, y) = (&stack[y / HALF], y % HALF);
            let cell = |dx, dy, dz| cells.row(2 * y + dy, 2 * z + dz)[2 * x + dx];
            [0, 1, 2, 3].map(|column| [0, 1].map(|dy| cell(column & 1, dy, column >> 1)))
        };
        let [x0, y0, z0] = [n & 1, n >> 1 & 1, n >> 2].map(|half| half * HALF);
        for (x, z) in (0..HALF).flat_map(|z| (0..HALF).map(move |x| (x, z))) {
            // What the cell above held too little of to keep: it may be the real surface.
            let mut spill = Block::default();
            for y in (0..=HALF).rev() {
                let own = block(x, y, z);
                let material = choose(&own, &spill, materials);
                spill = if material == MaterialId::AIR { own } else { Block::default() };
                if y < HALF {
                    cells[CellPos::new(x0 + x, y0 + y, z0 + z)] = material;
                }
            }
        }
    }
    Chunk::pack(&cells, materials, key.level)
}

fn choose(own: &Block, spill: &Block, materials: &MaterialTable) -> MaterialId {
    if *own == [[own[0][0]; 2]; 4] && (own[0][0] == MaterialId::AIR || *spill == Block::default()) {
        return own[0][0];
    }
    let is_liquid = |id| materials.class(id, 0) == Some(Class::Liquid);
    let filled = own.as_flattened().iter().filter(|id| **id != MaterialId::AIR);
    let (count, liquid) = (filled.clone().count(), filled.filter(|id| is_liquid(**id)).count());
    if count < 4 {
        return MaterialId::AIR;
    }
    // A tie goes to the liquid, so that shallow water stays water.
    let wanted =
        |id: &MaterialId| *id != MaterialId::AIR && is_liquid(*id) == (2 * liquid >= count);
    let tops = [0, 1, 2, 3].map(|n| own[n].into_iter().chain(spill[n]).rfind(wanted));
    let votes = |id: &MaterialId| (tops.iter().filter(|top| **top == Some(*id)).count(), *id);
    tops.into_iter().flatten().max_by_key(votes).expect("half of the filled cells are wanted")
}
