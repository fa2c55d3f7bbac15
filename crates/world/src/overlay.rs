//! Reading an edited world: the source's nodes, with the patches laid over them.

use farfield_profile::zone;
use farfield_storage::{
    Apron, BlockBox, CellPos, Chunk, EDGE, Fill, MaterialId, MaterialTable, Node, NodeKey,
    SourceError, VoxelSource,
};
use glam::{DVec3, IVec3};

use crate::Edited;
use crate::edited::indices;

const PADDED: i32 = EDGE as i32 + 2;

/// The replaced cells of a node and of its apron, at coordinates from −1 to 32.
struct Replaced {
    cells: Vec<Option<MaterialId>>,
    any_inside: bool,
}

impl Replaced {
    fn place(cell: IVec3) -> Option<usize> {
        let at = cell + 1;
        let fits = at.min_element() >= 0 && at.max_element() < PADDED;
        fits.then(|| ((at.y * PADDED + at.z) * PADDED + at.x) as usize)
    }

    fn set(&mut self, cell: IVec3, material: MaterialId) {
        if let Some(place) = Self::place(cell) {
            self.cells[place] = Some(material);
            self.any_inside |= CellPos::checked(cell).is_some();
        }
    }

    fn get(&self, cell: IVec3) -> Option<MaterialId> {
        self.cells[Self::place(cell)?]
    }
}

impl Edited {
    /// Whether a changed block lies in the node or in its apron.
    fn is_touched(&self, key: NodeKey) -> bool {
        let padded = key.blocks().grown(key.cell_blocks());
        let meets = |bounds: BlockBox| !bounds.intersection(padded).is_empty();
        meets(self.reach)
            && indices(IVec3::NEG_ONE, IVec3::ONE)
                .any(|step| self.patch(key.offset(step)).is_some_and(|patch| meets(patch.bounds)))
    }

    fn replaced(&self, key: NodeKey) -> Replaced {
        let mut replaced =
            Replaced { cells: vec![None; PADDED.pow(3) as usize], any_inside: false };
        // A node's cells are recorded by the patches up to two levels below it.
        let depth = key.level.min(2);
        for step in indices(IVec3::NEG_ONE, IVec3::splat(1 << depth)) {
            let part = NodeKey::new(key.level - depth, (key.index << depth) + step);
            let Some(patch) = self.patch(part) else { continue };
            let corner = step * (EDGE as i32 >> depth);
            let set = |(cell, material)| replaced.set(corner + cell, material);
            match (depth, &patch.blocks) {
                (0, Some(blocks)) => {
                    let low = (-1 - corner).max(IVec3::ZERO);
                    let high = (EDGE as i32 - corner).min(IVec3::splat(EDGE as i32 - 1));
                    let changed = |cell| Some((cell, blocks.get(CellPos::checked(cell)?)?));
                    indices(low, high).filter_map(changed).for_each(set);
                }
                (1, Some(blocks)) => blocks.halves().for_each(set),
                _ => patch.quarters().for_each(set),
            }
        }
        replaced
    }

    /// The true apron of a node of air, for which a source may give any.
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
        let Node { mut chunk, mut apron } = self.base.source.node(key);
        if !self.is_touched(key) {
            return Node { chunk, apron };
        }
        let _zone = zone!("lay edits");
        let (replaced, materials) = (self.replaced(key), self.materials());
        if replaced.any_inside {
            if chunk == Chunk::AIR {
                apron = self.gather_apron(key);
            }
            let mut cells = chunk.cells();
            for cell in CellPos::all() {
                cells[cell] = replaced.get(cell.to_ivec3()).unwrap_or(cells[cell]);
            }
            chunk = Chunk::pack(&cells, materials, key.level);
        }
        let apron = Apron::from_fn(|cell| match replaced.get(cell) {
            Some(material) => materials.class(material, key.level),
            None => apron.class(cell),
        });
        Node { chunk, apron }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        match self.patch(key) {
            Some(_) => key.cell_blocks() as f64,
            None => self.base.source.deviation_blocks(key),
        }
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
}
