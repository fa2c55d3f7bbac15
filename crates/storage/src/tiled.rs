//! A bounded world, repeated without end along X and Z.
//!
//! Its period is a power of two on each axis, so a level has only as many different nodes as fit
//! into one period. Those that are wider than that are downsampled from the repeated ones.

use std::sync::{Arc, Mutex, PoisonError};

use farfield_profile::zone;
use glam::{DVec3, I64Vec3, IVec3};
use rustc_hash::FxHashMap;

use crate::{
    Apron, BlockBox, BlockPos, CellPos, Cells, Chunk, Downsample, EDGE, Family, Fill, MaterialId,
    MaterialTable, Node, NodeKey, SourceError, VoxelSource,
};

/// The most chunks that are kept of nodes on a seam. Far away there are only a few for each level.
const MOST_SEAM_CHUNKS: usize = 1024;
const TYPICAL_CHUNK_BYTES: usize = 16 << 10;

/// A source, repeated. The copy at its own place has its own coordinates.
pub struct Tiled {
    source: Arc<dyn VoxelSource>,
    /// The source's, with blends for the levels that are made here.
    materials: MaterialTable,
    bounds: BlockBox,
    /// In blocks. Y does not repeat.
    period: [i64; 2],
    /// By [`Self::home`]: the chunks that are pieced together, and those that are downsampled.
    seams: Mutex<FxHashMap<NodeKey, Chunk>>,
    coarse: Mutex<FxHashMap<NodeKey, Chunk>>,
}

impl Tiled {
    /// Repeats `source`, with each side rounded up to a power of two. `None` if it is endless or empty.
    pub fn new(source: Arc<dyn VoxelSource>) -> Option<Self> {
        let bounds = source.bounds().filter(|bounds| !bounds.is_empty())?;
        let period =
            [bounds.size().x, bounds.size().z].map(|side| (side as u64).next_power_of_two() as i64);
        let mut materials = source.materials().clone();
        materials.add_blends();
        Some(Self {
            source,
            materials,
            bounds,
            period,
            seams: Mutex::default(),
            coarse: Mutex::default(),
        })
    }

    fn period_nodes(&self, level: u8) -> [i64; 2] {
        self.period.map(|blocks| (blocks >> (level + 5)).max(1))
    }

    /// The node with the same cells that lies in the source, or nearest to it.
    fn home(&self, key: NodeKey) -> NodeKey {
        let (first, [along_x, along_z]) =
            (self.bounds.min.locate(key.level).0.index, self.period_nodes(key.level));
        let wrap = |index: i32, first: i32, period: i64| {
            first + (i64::from(index) - i64::from(first)).rem_euclid(period) as i32
        };
        let index = IVec3::new(
            wrap(key.index.x, first.x, along_x),
            key.index.y,
            wrap(key.index.z, first.z, along_z),
        );
        NodeKey::new(key.level, index)
    }

    /// Whether a node at home and its apron lie within the source, so that no copy touches them.
    fn is_inland(&self, home: NodeKey) -> bool {
        let padded = home.blocks().grown(home.cell_blocks());
        let inside = padded.min.0.cmpge(self.bounds.min.0) & padded.max.0.cmple(self.bounds.max.0);
        inside.x && inside.z
    }

    fn is_above_or_below(&self, key: NodeKey) -> bool {
        key.blocks().max.0.y <= self.bounds.min.0.y || key.blocks().min.0.y >= self.bounds.max.0.y
    }

    /// The source's nodes that have cells of a node at home: it, and those a period further.
    fn pieces(&self, home: NodeKey) -> impl Iterator<Item = NodeKey> {
        let [x, z] = self.period_nodes(home.level).map(|nodes| nodes as i32);
        let pieces =
            [[0, 0], [x, 0], [0, z], [x, z]].map(|[x, z]| home.offset(IVec3::new(x, 0, z)));
        pieces.into_iter().filter(|piece| !self.source.is_air(*piece))
    }

    fn is_wider_than_a_period(&self, key: NodeKey) -> bool {
        self.period.iter().any(|&blocks| blocks < EDGE as i64 * key.cell_blocks())
    }

    fn chunk(&self, key: NodeKey) -> Chunk {
        if self.is_above_or_below(key) {
            return Chunk::AIR;
        }
        let (home, is_coarse) = (self.home(key), key.level > 0 && self.is_wider_than_a_period(key));
        let cache = if is_coarse { &self.coarse } else { &self.seams };
        let kept = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chunk) = kept().get(&home) {
            return chunk.clone();
        }
        let chunk = if is_coarse { self.downsampled(home) } else { self.pieced(home) };
        let mut kept = kept();
        if !is_coarse && kept.len() >= MOST_SEAM_CHUNKS {
            kept.clear();
        }
        kept.insert(home, chunk.clone());
        chunk
    }

    fn downsampled(&self, home: NodeKey) -> Chunk {
        let finer =
            FxHashMap::from_iter(Family::members(home).map(|member| (member, self.chunk(member))));
        self.source
            .downsample()
            .chunk(&Family::new(home, self.materials(), |member| finer.get(&member)))
    }

    fn pieced(&self, home: NodeKey) -> Chunk {
        let _zone = zone!("piece tiles");
        let chunks = Vec::from_iter(self.pieces(home).map(|piece| self.source.node(piece).chunk));
        match &chunks[..] {
            [] => return Chunk::AIR,
            [only] if !self.is_wider_than_a_period(home) => return only.clone(),
            _ => {}
        }
        // A world that is smaller than a node repeats within it.
        let [step_x, step_z] =
            self.period.map(|blocks| (blocks >> home.level).min(EDGE as i64) as usize);
        let mut cells = Cells::default();
        for piece in chunks.iter().map(Chunk::cells) {
            for cell in CellPos::all().filter(|cell| piece[*cell] != MaterialId::AIR) {
                let [x, y, z] = cell.xyz();
                for z in (z % step_z..EDGE).step_by(step_z) {
                    cells.row_mut(y, z)[x % step_x..]
                        .iter_mut()
                        .step_by(step_x)
                        .for_each(|own| *own = piece[cell]);
                }
            }
        }
        Chunk::pack(&cells, self.materials(), home.level)
    }
}

impl VoxelSource for Tiled {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        None
    }

    fn fill(&self, key: NodeKey) -> Fill {
        let home = self.home(key);
        if self.is_above_or_below(key) {
            Fill::Air
        } else if self.is_inland(home) {
            self.source.fill(home)
        } else if self.is_wider_than_a_period(key) || self.pieces(home).next().is_some() {
            Fill::Mixed
        } else {
            Fill::Air
        }
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.is_above_or_below(key)
            || (key.level <= NodeKey::MAX_LEVEL && self.fill(key) == Fill::Air)
    }

    fn node(&self, key: NodeKey) -> Node {
        let home = self.home(key);
        if self.is_inland(home) {
            return self.source.node(home);
        }
        let around: [Chunk; 27] = std::array::from_fn(|n| {
            self.chunk(home.offset(IVec3::new(n as i32 % 3, n as i32 / 3 % 3, n as i32 / 9) - 1))
        });
        let apron = Apron::gather(|step| &around[(step + 1).dot(IVec3::new(1, 3, 9)) as usize]);
        Node { chunk: around[13].clone(), apron }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        match self.home(key) {
            home if self.is_inland(home) => self.source.deviation_blocks(home),
            _ => key.cell_blocks().min(self.bounds.size().y) as f64,
        }
    }

    fn downsample(&self) -> Downsample {
        self.source.downsample()
    }

    fn check(&self) -> Result<(), SourceError> {
        self.source.check()
    }

    fn resident_bytes(&self) -> usize {
        let nodes = (self.bounds.size() / EDGE as i64 + 1).as_dvec3().element_product();
        let chunks = (nodes as usize).min(MOST_SEAM_CHUNKS) + 2 * usize::from(NodeKey::MAX_LEVEL);
        self.source.resident_bytes() + chunks * TYPICAL_CHUNK_BYTES
    }

    /// From a little above the highest block, across the world's own copy.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        let corner = BlockPos(self.bounds.min.0.with_y(self.bounds.max.0.y) + I64Vec3::Y * 24);
        let eye = corner.0.as_dvec3() + 0.5;
        Some([eye, eye + DVec3::new(800.0, -250.0, 600.0)])
    }
}
