//! The baseline rules `majority` and `any`, which fill a coarse cell by the count of its filled
//! children. The cell gets the commonest material that is visible from above.

use glam::IVec3;

use super::Family;
use crate::{CellPos, Cells, Chunk, Class, EDGE, MaterialId, MaterialTable};

pub(super) const HALF_FILLED: usize = 4;

/// The four fine columns of a coarse cell, each as its lower and upper cell.
type Block = [[MaterialId; 2]; 4];

/// Fills the cells that have at least `least` filled children.
pub(super) fn cells(family: &Family<'_>, least: usize) -> Cells {
    const HALF: usize = EDGE / 2;
    let (mut cells, materials) = (Cells::default(), family.materials);
    let finer = |step| family.chunk(step).unwrap_or(&Chunk::AIR);
    for n in 0..8 {
        let child = IVec3::new(n as i32 & 1, n as i32 >> 1 & 1, n as i32 >> 2);
        if *finer(child) == Chunk::AIR {
            continue;
        }
        let stack = [child, child + IVec3::Y].map(|step| finer(step).cells());
        let block = |x: usize, y: usize, z: usize| -> Block {
            let (cells, y) = (&stack[y / HALF], y % HALF);
            let cell = |dx, dy, dz| cells.row(2 * y + dy, 2 * z + dz)[2 * x + dx];
            [0, 1, 2, 3].map(|column| [0, 1].map(|dy| cell(column & 1, dy, column >> 1)))
        };
        let [x0, y0, z0] = [n & 1, n >> 1 & 1, n >> 2].map(|half| half * HALF);
        for (x, z) in (0..HALF).flat_map(|z| (0..HALF).map(move |x| (x, z))) {
            // The children of the cell above, if it was too empty to fill. They may be the real
            // surface.
            let mut spill = Block::default();
            for y in (0..=HALF).rev() {
                let own = block(x, y, z);
                let material = choose(&own, &spill, least, materials);
                spill = if material == MaterialId::AIR { own } else { Block::default() };
                if y < HALF {
                    cells[CellPos::new(x0 + x, y0 + y, z0 + z)] = material;
                }
            }
        }
    }
    cells
}

fn choose(own: &Block, spill: &Block, least: usize, materials: &MaterialTable) -> MaterialId {
    if *own == [[own[0][0]; 2]; 4] && (own[0][0] == MaterialId::AIR || *spill == Block::default()) {
        return own[0][0];
    }
    let is_liquid = |id| materials.class(id, 0) == Some(Class::Liquid);
    let filled = own.as_flattened().iter().filter(|id| **id != MaterialId::AIR);
    let (count, liquid) = (filled.clone().count(), filled.filter(|id| is_liquid(**id)).count());
    if count < least {
        return MaterialId::AIR;
    }
    // A tie goes to the liquid, so that shallow water stays water.
    let wanted =
        |id: &MaterialId| *id != MaterialId::AIR && is_liquid(*id) == (2 * liquid >= count);
    let tops = [0, 1, 2, 3].map(|n| own[n].into_iter().chain(spill[n]).rfind(wanted));
    let votes = |id: &MaterialId| (tops.iter().filter(|top| **top == Some(*id)).count(), *id);
    tops.into_iter().flatten().max_by_key(votes).expect("half of the filled cells are wanted")
}
