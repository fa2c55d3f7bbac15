//! The unit of work: 2 × 2 Minecraft chunks, which make one stack of nodes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::{BlockBox, Cells, Chunk, MaterialId, MaterialTable, NodeKey};
use glam::{IVec2, IVec3};

use super::catalogue::Role;
use super::column::{Blocks, Column, SIDE, VOLUME};
use super::region::{self, Region};
use crate::ImportOptions;

#[derive(Clone)]
pub(super) struct Tile {
    region: Arc<Region>,
    first_slot: IVec2,
}

impl Tile {
    /// The tiles of a region that have chunks.
    pub(super) fn all(region: &Arc<Region>) -> impl Iterator<Item = Self> {
        const TILES: i32 = region::SIDE / 2;
        let first_slots = (0..TILES * TILES).map(|n| 2 * IVec2::new(n % TILES, n / TILES));
        let tiles = first_slots.map(|first_slot| Self { region: Arc::clone(region), first_slot });
        tiles.filter(|tile| tile.slots().next().is_some())
    }

    pub(super) fn path(&self) -> &Path {
        &self.region.path
    }

    fn slots(&self) -> impl Iterator<Item = IVec2> {
        let slots = (0..4).map(|n| self.first_slot + IVec2::new(n & 1, n >> 1));
        slots.filter(|&slot| self.region.has(slot))
    }

    /// The node that holds the sections at this height.
    fn key(&self, section_y: i32) -> NodeKey {
        let chunk = self.region.first_chunk + self.first_slot;
        NodeKey::new(0, IVec3::new(chunk.x, section_y, chunk.y) >> 1)
    }

    /// All the blocks that it could hold.
    pub(super) fn blocks(&self) -> BlockBox {
        self.key(i8::MIN.into()).blocks().union(self.key(i8::MAX.into()).blocks())
    }

    pub(super) fn decode(&self) -> Vec<Result<Column, String>> {
        self.slots().map(|slot| self.region.column(slot)).collect()
    }

    /// Packs decoded chunks, each with the role of each of its kinds of block.
    pub(super) fn pack(
        &self,
        columns: Vec<(Column, Vec<Role>)>,
        materials: &MaterialTable,
        options: &ImportOptions,
    ) -> Vec<(NodeKey, Chunk)> {
        let _zone = zone!("pack tile");
        let heights = columns.iter().flat_map(|(column, _)| column.sections.keys());
        let floors: BTreeSet<i32> = heights.map(|y| y & !1).collect();
        let mut chunks = Vec::new();
        for floor in floors.into_iter().filter(|&floor| options.wants(self.key(floor).blocks())) {
            let mut cells = Cells::default();
            for (column, roles) in &columns {
                for (&y, blocks) in column.sections.range(floor..floor + 2) {
                    let corner = IVec3::new(column.position.x, y, column.position.y) & 1;
                    let [x0, y0, z0] = corner.to_array().map(|half| half as usize * SIDE);
                    let ids = resolve(blocks, column.sections.get(&(y + 1)), roles);
                    for (n, row) in ids.as_chunks::<SIDE>().0.iter().enumerate() {
                        cells.row_mut(y0 + n / SIDE, z0 + n % SIDE)[x0..][..SIDE]
                            .copy_from_slice(row);
                    }
                }
            }
            chunks.push((self.key(floor), Chunk::pack(&cells, materials, 0)));
        }
        chunks
    }
}

/// A section's materials. A coat, such as a layer of snow, passes to the block that it lies on.
fn resolve(blocks: &Blocks, above: Option<&Blocks>, roles: &[Role]) -> [MaterialId; VOLUME] {
    let role = |place: u16| roles[usize::from(place)];
    let mut ids = [MaterialId::AIR; VOLUME];
    for (ids, places) in ids.as_chunks_mut::<SIDE>().0.iter_mut().zip(blocks.as_chunks::<SIDE>().0)
    {
        match *places == [places[0]; SIDE] {
            true => ids.fill(role(places[0]).material),
            false => ids.iter_mut().zip(places).for_each(|(id, place)| *id = role(*place).material),
        }
    }
    if roles.iter().any(|role| role.coat.is_some()) {
        let covers = blocks[SIDE * SIDE..].iter().chain(above.into_iter().flat_map(|a| a.iter()));
        for ((id, &own), &cover) in ids.iter_mut().zip(blocks.iter()).zip(covers) {
            if let Some(coat) = role(cover).coat.filter(|_| role(own).takes_coat) {
                *id = coat;
            }
        }
    }
    ids
}
