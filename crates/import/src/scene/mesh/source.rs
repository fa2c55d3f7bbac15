//! A mesh as a world: its materials, and its nodes.

use farfield_profile::zone;
use farfield_storage::{
    Apron, BlockBox, BlockPos, CellPos, Cells, Chunk, Class, Downsample, Fill, MaterialId,
    MaterialTable, Node, NodeKey, Srgb, VoxelSource,
};
use glam::DVec3;

use super::index::{Aabb, Index};
use super::paint::Paint;
use super::soup::{Soup, Surface};
use super::texture::Texture;
use super::voxelise::{Grid, MARGIN_CELLS};
use crate::WorldOptions;
use crate::scene::colour::{self, ROUNDED_BITS, to_srgb};

/// Glass only tints, so it has fewer colours than opaque blocks.
const GLASS_BITS: u32 = 4;

pub(crate) struct MeshWorld {
    index: Index,
    surfaces: Vec<Surface>,
    textures: Vec<Option<Texture>>,
    /// A colour is not known until its cell is made, so there is a material for every rounded colour:
    /// the opaque ones, and then those of glass if the mesh has any.
    materials: MaterialTable,
    bounds: BlockBox,
    downsample: Downsample,
}

fn bits(is_glass: bool) -> u32 {
    if is_glass { GLASS_BITS } else { ROUNDED_BITS }
}

/// The index of a colour among the rounded colours of its class.
fn rank(colour: Srgb, is_glass: bool) -> usize {
    let bits = bits(is_glass);
    colour.0.iter().fold(0, |rank, channel| rank << bits | usize::from(channel >> (8 - bits)))
}

fn materials(surfaces: &[Surface]) -> MaterialTable {
    let (mut table, has_glass) = (MaterialTable::default(), surfaces.iter().any(|it| it.is_glass));
    for is_glass in [false].into_iter().chain(has_glass.then_some(true)) {
        let (bits, class) = (bits(is_glass), if is_glass { Class::Glass } else { Class::Opaque });
        let colour = |rank: u32| Srgb([2, 1, 0].map(|n| (rank >> (n * bits) << (8 - bits)) as u8));
        let mut colours =
            Vec::from_iter((0..1 << (3 * bits)).map(|rank| colour::rounded(colour(rank), bits)));
        // A surface without a texture replaces the rounded colour with its own exact one.
        for surface in surfaces.iter().filter(|it| it.is_glass == is_glass && it.texture.is_none())
        {
            let exact = to_srgb(surface.colour.truncate());
            colours[rank(exact, is_glass)] = exact;
        }
        for colour in colours {
            table.add(colour::material(colour, class)).expect("36,864 fit");
        }
    }
    table
}

impl MeshWorld {
    /// The soup is in blocks, between the origin and `size_blocks`.
    pub(super) fn new(
        soup: Soup,
        textures: Vec<Option<Texture>>,
        size_blocks: DVec3,
        options: &WorldOptions,
    ) -> Self {
        let Soup { vertices, triangles, mut surfaces, .. } = soup;
        for surface in surfaces.iter_mut().filter(|_| options.solid) {
            surface.is_glass = false;
        }
        let size = (size_blocks - MARGIN_CELLS).ceil().max(DVec3::ONE);
        Self {
            index: Index::new(vertices, triangles, size.max_element()),
            materials: materials(&surfaces),
            bounds: BlockBox::new(BlockPos::default(), BlockPos::containing(size)),
            downsample: options.downsample,
            surfaces,
            textures,
        }
    }
}

/// A node's box, with `cells` added on every side, and a margin for rounding.
fn reach(key: NodeKey, cells: f64) -> Aabb {
    let (blocks, more) = (key.blocks(), (cells + 2.0 * MARGIN_CELLS) * key.cell_blocks() as f64);
    Aabb { min: blocks.min.0.as_dvec3() - more, max: blocks.max.0.as_dvec3() + more }
}

impl VoxelSource for MeshWorld {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        if self.is_air(key) { Fill::Air } else { Fill::Mixed }
    }

    fn is_air(&self, key: NodeKey) -> bool {
        key.blocks().intersection(self.bounds).is_empty()
            || !self.index.any(reach(key, 0.0), |_, _| true)
    }

    fn node(&self, key: NodeKey) -> Node {
        let _zone = zone!("voxelise");
        if self.is_air(key) {
            return Node::AIR;
        }
        let (mut grid, scale) =
            (Grid::new(key, self.bounds.max.0.as_ivec3()), 1.0 / key.cell_blocks() as f64);
        self.index.any(reach(key, 1.0), |triangle, [a, b, c]| {
            let (corners, surface) =
                ([a * scale, b * scale, c * scale], &self.surfaces[triangle.surface as usize]);
            let vertex = |n: usize| &self.index.vertices[triangle.corners[n] as usize];
            let vertices = [vertex(0), vertex(1), vertex(2)];
            grid.add(corners, surface.is_glass, |area| {
                Paint::new(corners, area, vertices, surface, &self.textures)
            });
            false
        });
        let (mut cells, mut is_air) = (Cells::default(), true);
        for contents in &grid.contents {
            if let (Some(cell), Some(is_glass)) =
                (CellPos::checked(contents.cell), contents.is_glass())
            {
                let first = 1 + (usize::from(is_glass) << (3 * ROUNDED_BITS));
                cells[cell] =
                    MaterialId((first + rank(to_srgb(contents.light(is_glass)), is_glass)) as u16);
                is_air = false;
            }
        }
        if is_air {
            return Node::AIR;
        }
        let class = |is_glass| if is_glass { Class::Glass } else { Class::Opaque };
        let apron = Apron::from_fn(|cell| grid.get(cell)?.is_glass().map(class));
        Node { chunk: Chunk::pack(&cells, &self.materials, key.level), apron }
    }

    fn downsample(&self) -> Downsample {
        self.downsample
    }

    fn resident_bytes(&self) -> usize {
        self.index.bytes() + self.textures.iter().flatten().map(Texture::bytes).sum::<usize>()
    }
}
