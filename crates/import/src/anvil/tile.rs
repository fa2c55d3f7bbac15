//! The unit of work: 2 × 2 Minecraft chunks, which make one stack of nodes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use farfield_profile::zone;
use farfield_storage::{BlockBox, Cells, Chunk, MaterialId, MaterialTable, NodeKey};
use glam::{IVec2, IVec3};

use super::catalogue::Mapping;
use super::column::{Blocks, Column, SIDE, VOLUME};
use super::region::{self, Region};
use super::variants;
use crate::WorldOptions;

#[derive(Clone)]
pub(super) struct Tile {
    region: Arc<Region>,
    corner: IVec2,
}

impl Tile {
    /// The tiles of a region that have any Minecraft chunks.
    pub(super) fn all(region: &Arc<Region>) -> impl Iterator<Item = Self> {
        const TILES: i32 = region::SIDE / 2;
        let corners = (0..TILES * TILES).map(|n| 2 * IVec2::new(n % TILES, n / TILES));
        let tiles = corners.map(|corner| Self { region: Arc::clone(region), corner });
        tiles.filter(|tile| tile.locals().next().is_some())
    }

    pub(super) fn path(&self) -> &Path {
        &self.region.path
    }

    fn locals(&self) -> impl Iterator<Item = IVec2> {
        let locals = (0..4).map(|n| self.corner + IVec2::new(n & 1, n >> 1));
        locals.filter(|&local| self.region.has(local))
    }

    /// The node that holds the sections at this height.
    fn key(&self, section_y: i32) -> NodeKey {
        let chunk = self.region.first_chunk + self.corner;
        NodeKey::new(0, IVec3::new(chunk.x, section_y, chunk.y) >> 1)
    }

    /// The box of all the blocks that the tile could hold.
    pub(super) fn blocks(&self) -> BlockBox {
        self.key(i8::MIN.into()).blocks().union(self.key(i8::MAX.into()).blocks())
    }

    /// Decodes the tile's Minecraft chunks. Unless `is_plain`, their blocks get tints and supports.
    pub(super) fn decode(&self, is_plain: bool) -> Vec<Result<Column, String>> {
        let decode = |local| {
            let mut column = self.region.column(local)?;
            if !is_plain {
                variants::find(&mut column);
            }
            Ok(column)
        };
        self.locals().map(decode).collect()
    }

    /// Packs decoded Minecraft chunks into nodes. Each comes with the mappings of its block states.
    pub(super) fn pack(
        &self,
        columns: Vec<(Column, Vec<Mapping>)>,
        materials: &MaterialTable,
        options: &WorldOptions,
    ) -> Vec<(NodeKey, Chunk)> {
        let _zone = zone!("pack tile");
        let heights = columns.iter().flat_map(|(column, _)| column.sections.keys());
        let floors: BTreeSet<i32> = heights.map(|y| y & !1).collect();
        let mut chunks = Vec::new();
        for floor in floors.into_iter().filter(|&floor| options.wants(self.key(floor).blocks())) {
            let mut cells = Cells::default();
            for (column, mappings) in &columns {
                for (&y, blocks) in column.sections.range(floor..floor + 2) {
                    let corner = IVec3::new(column.position.x, y, column.position.y) & 1;
                    let [x0, y0, z0] = corner.to_array().map(|half| half as usize * SIDE);
                    let ids = resolve(blocks, column.sections.get(&(y + 1)), mappings);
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
fn resolve(blocks: &Blocks, above: Option<&Blocks>, mappings: &[Mapping]) -> [MaterialId; VOLUME] {
    let mapping = |place: u16| mappings[usize::from(place)];
    let mut ids = [MaterialId::AIR; VOLUME];
    for (ids, places) in ids.as_chunks_mut::<SIDE>().0.iter_mut().zip(blocks.as_chunks::<SIDE>().0)
    {
        match *places == [places[0]; SIDE] {
            true => ids.fill(mapping(places[0]).material),
            false => {
                ids.iter_mut().zip(places).for_each(|(id, place)| *id = mapping(*place).material)
            }
        }
    }
    if mappings.iter().any(|mapping| mapping.coat.is_some()) {
        let covers = blocks[SIDE * SIDE..].iter().chain(above.into_iter().flat_map(|a| a.iter()));
        for ((id, &own), &cover) in ids.iter_mut().zip(blocks.iter()).zip(covers) {
            if let Some(coat) = mapping(cover).coat.filter(|_| mapping(own).takes_coat) {
                *id = coat;
            }
        }
    }
    ids
}
