//! Replaces a world's materials with plain colours. A pixel's expected colour then depends on no
//! texture, and leaves have no cut-out holes that a ray cast would not know of.

use std::sync::Arc;

use farfield_storage::{
    Apron, BlockBox, Cells, Chunk, Class, Fill, Material, MaterialId, MaterialTable, Node, NodeKey,
    SourceError, Srgb, VoxelSource,
};

pub(crate) const LIQUID: Srgb = Srgb::hex(0x70a0c0);
pub(crate) const GLASS: Srgb = Srgb::hex(0xffd070);
/// Solid materials cycle through these colours, so that a wrong material is visible.
const SOLIDS: [Srgb; 3] = [Srgb::hex(0x909090), Srgb::hex(0x907060), Srgb::hex(0x608090)];

/// How to paint a world.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    /// Whether opaque and cut-out blocks are black.
    pub(crate) black: bool,
    /// The classes that become air.
    pub(crate) without: &'static [Class],
}

struct Painted {
    source: Arc<dyn VoxelSource>,
    without: &'static [Class],
    materials: MaterialTable,
    /// The new material for each of the source's.
    ids: Vec<MaterialId>,
}

impl Paint {
    pub(crate) fn on(self, source: &Arc<dyn VoxelSource>) -> Arc<dyn VoxelSource> {
        let (mut materials, mut ids) = (MaterialTable::default(), vec![MaterialId::AIR]);
        ids.extend(source.materials().iter().map(|(id, &Material { class, .. })| {
            let colour = match class {
                _ if self.without.contains(&class) => return MaterialId::AIR,
                Class::Liquid => LIQUID,
                Class::Glass => GLASS,
                _ if self.black => Srgb::default(),
                _ => SOLIDS[usize::from(id.0) % SOLIDS.len()],
            };
            let material = Material::new(format!("{class:?} in {colour:?}"), class, colour);
            materials.add(material).expect("there are only a few paints")
        }));
        Arc::new(Painted { source: Arc::clone(source), without: self.without, materials, ids })
    }
}

impl VoxelSource for Painted {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        self.source.bounds()
    }

    fn fill(&self, key: NodeKey) -> Fill {
        match self.source.fill(key) {
            Fill::Submerged if self.without.contains(&Class::Liquid) => Fill::Air,
            fill => fill,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        let Node { chunk, apron } = self.source.node(key);
        let old = chunk.cells();
        let cells = Cells::from_fn(|cell| self.ids[usize::from(old[cell].0)]);
        Node {
            chunk: Chunk::pack(&cells, &self.materials, key.level),
            apron: Apron::from_fn(|cell| {
                apron.class(cell).filter(|class| !self.without.contains(class))
            }),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        self.source.deviation_blocks(key)
    }

    fn check(&self) -> Result<(), SourceError> {
        self.source.check()
    }

    fn resident_bytes(&self) -> usize {
        self.source.resident_bytes()
    }
}
