//! Adds a world and a level-of-detail metric, and is then the whole `farfield` command:
//!
//! `cargo run --release --example own-ideas -- bench vista --world dunes --size 320x180 \
//!     --sweep lod-metric=width,error,foveated --sweep lod-pixels=2,4 --quality 0.25 -o out`

use std::sync::Arc;

use farfield::engine::{CustomMetric, CustomWorld, LodMetric, NodeView, Param, World};
use farfield::storage::glam::IVec3;
use farfield::storage::{
    Apron, BlockBox, Cells, Chunk, Class, Fill, Material, MaterialId, MaterialTable, Node, NodeKey,
    Srgb, VoxelSource,
};

/// `--param crest=BLOCKS` sets the height of the dunes.
static CREST_BLOCKS: Param = Param::number("crest", 400.0, 1.0..=4000.0).of_world();
/// `--param focus=POWER` sets how sharply detail falls off away from the middle of the picture.
static FOCUS: Param = Param::number("focus", 2.0, 0.0..=8.0);

/// An endless desert, between y = 0 and the crests.
struct Dunes {
    materials: MaterialTable,
    crest_blocks: f64,
}

impl VoxelSource for Dunes {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        match key.index.y {
            ..-1 => Fill::Solid,
            _ if key.origin().0.y as f64 >= self.crest_blocks => Fill::Air,
            _ => Fill::Mixed,
        }
    }

    fn node(&self, key: NodeKey) -> Node {
        let centre = |cell: IVec3| {
            key.origin().0.as_dvec3() + (cell.as_dvec3() + 0.5) * key.cell_blocks() as f64
        };
        // A height for each column of the node and of the shell around it.
        let heights: [[f64; 34]; 34] = std::array::from_fn(|x| {
            std::array::from_fn(|z| {
                let at = centre(IVec3::new(x as i32 - 1, 0, z as i32 - 1)) / 700.0;
                self.crest_blocks
                    * (1.0 - (at.x + at.z.sin()).sin().abs())
                    * (0.6 + 0.4 * (0.3 * at.z).cos())
            })
        });
        let is_sand =
            |cell: IVec3| centre(cell).y < heights[(cell.x + 1) as usize][(cell.z + 1) as usize];
        let cells = Cells::from_fn(|cell| MaterialId(is_sand(cell.to_ivec3()).into()));
        let apron = Apron::from_fn(|cell| is_sand(cell).then_some(Class::Opaque));
        Node { chunk: Chunk::pack(&cells, &self.materials, key.level), apron }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        self.crest_blocks.min(key.cell_blocks() as f64)
    }

    fn resident_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

struct Desert;

impl CustomWorld for Desert {
    fn name(&self) -> &'static str {
        "dunes"
    }

    fn open(&self, _seed: u64, _solid: bool) -> Arc<dyn VoxelSource> {
        let mut materials = MaterialTable::default();
        materials.add(Material::new("sand", Class::Opaque, Srgb::hex(0xd8b070))).expect("one fits");
        Arc::new(Dunes { materials, crest_blocks: CREST_BLOCKS.get() })
    }
}

/// Spends detail where the camera looks.
struct Foveated;

impl CustomMetric for Foveated {
    fn name(&self) -> &'static str {
        "foveated"
    }

    fn error_pixels(&self, node: &NodeView) -> f64 {
        let ahead = (node.key.blocks().centre() - node.eye).normalize_or_zero().dot(node.forward);
        node.pixels(node.deviation_blocks) * ahead.max(0.5).powf(FOCUS.get())
    }
}

fn main() {
    CREST_BLOCKS.register();
    FOCUS.register();
    World::register(&Desert);
    LodMetric::register(&Foveated);
    farfield::main()
}
