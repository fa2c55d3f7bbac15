//! A bounded world, repeated without end along X and Z.
//!
//! The period is a power of two on each axis, so a level has only as many distinct nodes as fit in
//! one period. Nodes that are wider than a period are downsampled from the repeated finer nodes,
//! up to the `distant` levels. Copies are either padded with air, or mirrored so that they meet.

mod distant;
mod footprint;
mod mirror;

use std::sync::{Arc, Mutex, PoisonError};

use farfield_profile::zone;
use glam::{DVec3, I64Vec3, IVec3};
use rustc_hash::FxHashMap;

use self::distant::Distant;
use crate::terraces::with_terraces;
use crate::{
    AppearanceMap, Apron, BlockBox, BlockPos, CellPos, Cells, Chunk, Downsample, EDGE, Family,
    Fill, MaterialId, MaterialTable, Node, NodeKey, SourceError, VoxelSource,
};

pub use self::footprint::largest_whole_part;

/// The most cached chunks of nodes that straddle two copies. A coarse level needs only a few.
const MOST_SEAM_CHUNKS: usize = 1024;
/// The same limit in a mirrored world, where three nodes in four are not the source's own.
const MOST_MIRRORED_CHUNKS: usize = 4096;
const TYPICAL_CHUNK_BYTES: usize = 16 << 10;

/// A source, repeated along X and Z. One copy lies at the source's own coordinates.
pub struct Tiled {
    source: Arc<dyn VoxelSource>,
    /// The source's materials, plus blends for the levels that are downsampled here.
    materials: MaterialTable,
    /// The box that is repeated.
    bounds: BlockBox,
    is_mirrored: bool,
    distant: Option<Distant>,
    /// The period along X and Z, in blocks.
    period: [i64; 2],
    /// Caches, keyed by [`Self::base`]: of chunks that straddle copies, and of downsampled chunks.
    seams: Mutex<FxHashMap<NodeKey, Chunk>>,
    coarse: Mutex<FxHashMap<NodeKey, Chunk>>,
}

impl Tiled {
    /// Repeats `source`, with each side rounded up to a power of two. `None` if it is endless or empty.
    pub fn new(source: Arc<dyn VoxelSource>) -> Option<Self> {
        let bounds = source.bounds().filter(|bounds| !bounds.is_empty())?;
        Some(Self::of(source, bounds, false))
    }

    /// Repeats the columns of `part`, with every other copy mirrored so that edges meet. `None` if
    /// `source` is endless or empty, or unless the sides of `part` are powers of two.
    /// [`largest_whole_part`] finds a part without gaps.
    pub fn mirrored(source: Arc<dyn VoxelSource>, mut part: BlockBox) -> Option<Self> {
        let whole = source.bounds()?;
        (part.min.0.y, part.max.0.y) = (whole.min.0.y, whole.max.0.y);
        let sides = [part.size().x, part.size().z];
        let fits = !whole.is_empty() && sides.iter().all(|side| side.count_ones() == 1);
        fits.then(|| Self::of(source, part, true))
    }

    fn of(source: Arc<dyn VoxelSource>, bounds: BlockBox, is_mirrored: bool) -> Self {
        let period = [bounds.size().x, bounds.size().z]
            .map(|side| ((side as u64).next_power_of_two() as i64) << u8::from(is_mirrored));
        let mut materials = source.materials().clone();
        materials.add_blends();
        let (seams, coarse) = Default::default();
        let mut tiled =
            Self { source, materials, bounds, is_mirrored, distant: None, period, seams, coarse };
        if let Some(level) = Distant::first_level(period, bounds)
            && tiled.downsample() == Downsample::Coverage
        {
            let [lowest, highest] =
                [bounds.min.0, bounds.max.0 - 1].map(|block| BlockPos(block).locate(level - 1).0);
            let steps = 0..=highest.index.y - lowest.index.y;
            let chunks = Vec::from_iter(steps.map(|y| tiled.chunk(lowest.offset(IVec3::Y * y))));
            tiled.distant = Distant::new(lowest, &chunks, period, bounds, &tiled.materials);
        }
        tiled
    }

    fn most_seam_chunks(&self) -> usize {
        if self.is_mirrored { MOST_MIRRORED_CHUNKS } else { MOST_SEAM_CHUNKS }
    }

    fn period_nodes(&self, level: u8) -> [i64; 2] {
        self.period.map(|blocks| (blocks >> (level + 5)).max(1))
    }

    /// The base node for `key`: the one with the same cells that lies in or nearest to the
    /// source.
    fn base(&self, key: NodeKey) -> NodeKey {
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

    /// Whether a base node and its apron lie within the source, so that no other copy touches
    /// them.
    fn is_interior(&self, base: NodeKey) -> bool {
        // Mirroring replaces the coarse cells next to an edge.
        let margin_cells = if self.is_mirrored && base.level > 0 { 3 } else { 1 };
        let padded = base.blocks().grown(margin_cells * base.cell_blocks());
        let inside = padded.min.0.cmpge(self.bounds.min.0) & padded.max.0.cmple(self.bounds.max.0);
        inside.x && inside.z
    }

    fn is_above_or_below(&self, key: NodeKey) -> bool {
        key.blocks().max.0.y <= self.bounds.min.0.y || key.blocks().min.0.y >= self.bounds.max.0.y
    }

    /// The source's nodes that contribute to a base node: itself, and those one period
    /// further.
    fn pieces(&self, base: NodeKey) -> impl Iterator<Item = NodeKey> {
        let [x, z] = self.period_nodes(base.level).map(|nodes| nodes as i32);
        let pieces =
            [[0, 0], [x, 0], [0, z], [x, z]].map(|[x, z]| base.offset(IVec3::new(x, 0, z)));
        pieces.into_iter().filter(|piece| !self.source.is_air(*piece))
    }

    fn is_wider_than_a_period(&self, key: NodeKey) -> bool {
        self.period.iter().any(|&blocks| blocks < EDGE as i64 * key.cell_blocks())
    }

    fn chunk(&self, key: NodeKey) -> Chunk {
        if self.is_above_or_below(key) {
            return Chunk::AIR;
        }
        let (base, is_coarse) = (self.base(key), key.level > 0 && self.is_wider_than_a_period(key));
        let cache = if is_coarse { &self.coarse } else { &self.seams };
        let kept = || cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chunk) = kept().get(&base) {
            return chunk.clone();
        }
        let chunk = match &self.distant {
            Some(distant) if key.level >= distant.first_level => {
                distant.chunk(base, &self.materials)
            }
            _ if is_coarse => self.downsampled(base),
            _ if self.is_mirrored => {
                mirror::chunk(&*self.source, self.bounds, base, &self.materials)
            }
            _ => self.pieced(base),
        };
        let mut kept = kept();
        if !is_coarse && kept.len() >= self.most_seam_chunks() {
            kept.clear();
        }
        kept.insert(base, chunk.clone());
        chunk
    }

    fn downsampled(&self, base: NodeKey) -> Chunk {
        let finer =
            FxHashMap::from_iter(Family::members(base).map(|member| (member, self.chunk(member))));
        self.source
            .downsample()
            .chunk(&Family::new(base, self.materials(), |member| finer.get(&member)))
    }

    fn pieced(&self, base: NodeKey) -> Chunk {
        let _zone = zone!("piece tiles");
        let chunks = Vec::from_iter(self.pieces(base).map(|piece| self.source.node(piece).chunk));
        match &chunks[..] {
            [] => return Chunk::AIR,
            [only] if !self.is_wider_than_a_period(base) => return only.clone(),
            _ => {}
        }
        // A world that is smaller than a node repeats within it.
        let [step_x, step_z] =
            self.period.map(|blocks| (blocks >> base.level).min(EDGE as i64) as usize);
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
        Chunk::pack(&cells, self.materials(), base.level)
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
        let base = self.base(key);
        if self.is_above_or_below(key) {
            Fill::Air
        } else if self.is_interior(base) {
            self.source.fill(base)
        } else if self.is_wider_than_a_period(key) {
            Fill::Mixed
        } else if self.is_mirrored {
            mirror::fill(&*self.source, self.bounds, base)
        } else if self.pieces(base).next().is_some() {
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
        let base = self.base(key);
        if self.is_interior(base) {
            return self.source.node(base);
        }
        let around: [Chunk; 27] = std::array::from_fn(|n| {
            self.chunk(base.offset(IVec3::new(n as i32 % 3, n as i32 / 3 % 3, n as i32 / 9) - 1))
        });
        let apron = Apron::gather(|step| &around[(step + 1).dot(IVec3::new(1, 3, 9)) as usize]);
        Node { chunk: around[13].clone(), apron }
    }

    fn mapped_node(&self, key: NodeKey) -> (Node, Option<AppearanceMap>) {
        match self.base(key) {
            base if self.is_interior(base) => self.source.mapped_node(base),
            _ => with_terraces(self.node(key), key.level),
        }
    }

    fn deviation_blocks(&self, key: NodeKey) -> f64 {
        match self.base(key) {
            base if self.is_interior(base) => self.source.deviation_blocks(base),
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
        let seams = match self.is_mirrored {
            true => (4.0 * nodes) as usize,
            false => nodes as usize,
        };
        let chunks = seams.min(self.most_seam_chunks()) + 2 * usize::from(NodeKey::MAX_LEVEL);
        self.source.resident_bytes() + chunks * TYPICAL_CHUNK_BYTES
    }

    /// A view from a little above the highest block, across the original copy.
    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        let corner = BlockPos(self.bounds.min.0.with_y(self.bounds.max.0.y) + I64Vec3::Y * 24);
        let eye = corner.0.as_dvec3() + 0.5;
        Some([eye, eye + DVec3::new(800.0, -250.0, 600.0)])
    }
}
