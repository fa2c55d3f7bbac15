//! Reading an edited world: the source's nodes, with the patches laid over them.

use farfield_profile::zone;
use farfield_storage::{
    AppearanceMap, Apron, BlockBox, Chunk, Downsample, Fill, MaterialTable, Node, NodeKey,
    SourceError, VoxelSource,
};
use glam::{DVec3, IVec3};

use crate::Edited;
use crate::edited::indices;

/// Whether edits within `bounds` may change a cell of the node or of its apron.
fn reaches(bounds: BlockBox, key: NodeKey) -> bool {
    // An edit may change a coarse cell that it only touches.
    !bounds.intersection(key.blocks().grown(key.cell_blocks() << key.level.min(1))).is_empty()
}

impl Edited {
    /// Whether a changed cell may lie in the node or in its apron.
    fn is_touched(&self, key: NodeKey) -> bool {
        let meets = |bounds| reaches(bounds, key);
        meets(self.reach)
            && indices(IVec3::NEG_ONE, IVec3::ONE)
                .any(|step| self.patch(key.offset(step)).is_some_and(|patch| meets(patch.bounds)))
    }

    /// Gathers the true apron of an air node, for which a source may return an arbitrary apron.
    fn gather_apron(&self, key: NodeKey) -> Apron {
        let (source, steps) = (&self.base.source, || indices(IVec3::NEG_ONE, IVec3::ONE));
        let chunk = |key| match source.fill(key) {
            Fill::Air => Chunk::AIR,
            _ => source.node(key).chunk,
        };
        let around: Vec<_> = steps().map(|step| chunk(key.offset(step))).collect();
        Apron::gather(|step| &around[(step + 1).dot(IVec3::new(3, 1, 9)) as usize])
    }
}

impl Edited {
    /// Lays the edits over a node of the base.
    fn with_edits(&self, key: NodeKey, Node { mut chunk, mut apron }: Node) -> Node {
        if !self.is_touched(key) {
            return Node { chunk, apron };
        }
        let _zone = zone!("lay edits");
        let materials = self.materials();
        if let Some(changes) = self.blocks(key) {
            if chunk == Chunk::AIR {
                apron = self.gather_apron(key);
            }
            chunk = changes.over(&chunk, materials, key.level);
        }
        for step in indices(IVec3::NEG_ONE, IVec3::ONE).filter(|step| *step != IVec3::ZERO) {
            let is_near =
                self.patch(key.offset(step)).is_some_and(|patch| reaches(patch.bounds, key));
            let changes = is_near.then(|| self.blocks(key.offset(step))).flatten();
            for (cell, material) in changes.iter().flat_map(|changes| changes.in_apron(step)) {
                apron.set(cell, materials.class(material, key.level));
            }
        }
        Node { chunk, apron }
    }
}

impl VoxelSource for Edited {
    fn materials(&self) -> &MaterialTable {
        &self.base.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        self.base.source.bounds().map(|bounds| bounds.union(self.reach))
    }

    fn fill(&self, key: NodeKey) -> Fill {
        match self.base.source.fill(key) {
            Fill::Air if self.patch(key).is_some() => Fill::Mixed,
            Fill::Solid | Fill::Submerged if self.is_touched(key) => Fill::Mixed,
            fill => fill,
        }
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.patch(key).is_none() && self.base.source.is_air(key)
    }

    fn node(&self, key: NodeKey) -> Node {
        self.with_edits(key, self.base.source.node(key))
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        let (base, mut map) = self.base.source.mapped_node(key);
        if let (Some(map), Some(changes)) = (&mut map, self.blocks(key)) {
            changes.erase_texels(map);
        }
        (self.with_edits(key, base), map)
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        match self.patch(key) {
            Some(_) => key.cell_blocks() as f64,
            None => self.base.source.deviation_blocks(key),
        }
    }

    fn downsample(&self) -> Downsample {
        self.base.source.downsample()
    }

    fn check(&self) -> Result<(), SourceError> {
        self.base.source.check()
    }

    fn resident_bytes(&self) -> usize {
        self.base.source_bytes.get_or_init(|| self.base.source.resident_bytes()) + self.patch_bytes
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        self.base.source.viewpoint()
    }

    fn vista(&self) -> Option<[DVec3; 2]> {
        self.base.source.vista()
    }
}
