//! A stored world as a source, which reads a node from the file when it is asked for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use farfield_profile::zone;
use farfield_storage::{
    Apron, BlockBox, Chunk, Downsample, Facing, Fill, MaterialTable, Node, NodeKey, Rim,
    SourceError, VoxelSource,
};
use glam::{DVec3, IVec3};
use rusqlite::Connection;

use super::branch::{Branch, Kind, TOP, place_of};
use super::cache::Cache;
use super::rows::{BRANCHES, NODES};
use super::{Contents, cells};
use crate::SaveFault;
use crate::edited::indices;
use crate::save::records;
use crate::save::saved::connect;

/// The caches grow with the number of nodes, between `LEAST_CACHE_BYTES` and `MOST_CACHE_BYTES`.
const CACHE_BYTES_PER_NODE: u64 = 32 << 10;
const LEAST_CACHE_BYTES: u64 = 1 << 20;
const MOST_CACHE_BYTES: u64 = 32 << 20;
/// SQLite's own cache of pages.
const PAGE_CACHE_KIB: usize = 1024;

pub(in crate::save) struct Stored {
    path: PathBuf,
    db: Mutex<Connection>,
    materials: MaterialTable,
    is_solid: bool,
    bounds: BlockBox,
    rule: Downsample,
    viewpoint: Option<[DVec3; 2]>,
    /// The number of rows that `nodes` should have. `counted_nodes` is the actual number, counted
    /// on demand.
    recorded_nodes: u64,
    counted_nodes: OnceLock<u64>,
    cache_bytes: usize,
    branches: Cache<Branch>,
    chunks: Cache<Chunk>,
    /// An apron needs 26 rims. They are small, so they stay cached long after their chunks are
    /// evicted.
    rims: Cache<Arc<Rim>>,
    failure: OnceLock<SourceError>,
}

impl Stored {
    /// Opens the world stored in a save. With `solid`, every material is opaque.
    pub(in crate::save) fn open(path: &Path, solid: bool) -> Result<Self, SaveFault> {
        let db = connect(path)?;
        db.pragma_update(None, "cache_size", -(PAGE_CACHE_KIB as i64))?;
        let contents: Contents = records::read(&db, "stored")?;
        let materials = contents.materials()?;
        let cache_bytes = contents.nodes.saturating_mul(CACHE_BYTES_PER_NODE);
        let cache_bytes = cache_bytes.clamp(LEAST_CACHE_BYTES, MOST_CACHE_BYTES) as usize;
        Ok(Self {
            path: path.into(),
            db: Mutex::new(db),
            materials: if solid { materials.all_opaque() } else { materials },
            is_solid: solid,
            bounds: contents.bounds()?,
            rule: contents.downsample(),
            viewpoint: contents.viewpoint.map(|points| points.map(Into::into)),
            recorded_nodes: contents.nodes,
            counted_nodes: OnceLock::new(),
            cache_bytes,
            branches: Cache::new(cache_bytes / 16, |_| 0),
            chunks: Cache::new(cache_bytes / 16 * 9, Chunk::bytes),
            rims: Cache::new(cache_bytes / 16 * 6, |rim| rim.bytes()),
            failure: OnceLock::new(),
        })
    }

    fn db(&self) -> MutexGuard<'_, Connection> {
        self.db.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_cells(&self, key: NodeKey) -> Result<Vec<u8>, SaveFault> {
        let _zone = zone!("read row");
        NODES.get(&self.db(), key)
    }

    fn kind(&self, key: NodeKey) -> Result<Kind, SaveFault> {
        let Some((parent, place)) = place_of(key) else { return Ok(Kind::Air) };
        let branch = self.branches.get(parent, || {
            if parent != TOP && self.kind(parent)? == Kind::Air {
                return Ok(Branch::default());
            }
            self.read_branch(parent)
        })?;
        Ok(branch.0[place])
    }

    /// The list of children of a node that is not air.
    fn read_branch(&self, key: NodeKey) -> Result<Branch, SaveFault> {
        let _zone = zone!("read row");
        let db = self.db();
        match BRANCHES.find(&db, key)? {
            Some(letters) => Branch::decode(key, &letters),
            None if self.is_childless(&db, key)? => Ok(Branch::default()),
            None => Err(SaveFault::damaged(format!("{key} is missing"))),
        }
    }

    /// Whether a node never had a child. Older saves have no row in `branches` for such a node. A
    /// row that was really lost is detected through its children: either they are still in `nodes`,
    /// or that table has fewer rows than were recorded.
    fn is_childless(&self, db: &Connection, key: NodeKey) -> Result<bool, SaveFault> {
        if key.level > NodeKey::MAX_LEVEL {
            return Ok(false);
        }
        for child in key.children() {
            if NODES.find(db, child)?.is_some() {
                return Ok(false);
            }
        }
        if self.counted_nodes.get().is_none() {
            let _ = self.counted_nodes.set(NODES.count(db)?);
        }
        Ok(self.counted_nodes.get() == Some(&self.recorded_nodes))
    }

    /// The chunk of a node that is stored.
    fn chunk(&self, key: NodeKey) -> Result<Chunk, SaveFault> {
        self.chunks.get(key, || cells::decode(key, &self.read_cells(key)?, &self.materials))
    }

    /// The rim of any node, or `None` for one that is not stored.
    fn rim(&self, key: NodeKey) -> Result<Option<Arc<Rim>>, SaveFault> {
        let read = || Ok(Arc::new(Rim::of(&self.chunk(key)?)));
        (self.kind(key)? != Kind::Air).then(|| self.rims.get(key, read)).transpose()
    }

    fn try_fill(&self, key: NodeKey) -> Result<Fill, SaveFault> {
        Ok(match self.kind(key)? {
            Kind::Air => Fill::Air,
            Kind::Mixed => Fill::Mixed,
            Kind::Submerged if !self.is_solid => Fill::Submerged,
            Kind::Solid | Kind::Submerged => Fill::Solid,
            Kind::Opaque => {
                for side in Facing::ALL {
                    if self.kind(key.offset(side.normal()))? != Kind::Opaque {
                        return Ok(Fill::Mixed);
                    }
                }
                Fill::Solid
            }
        })
    }

    fn try_node(&self, key: NodeKey) -> Result<Node, SaveFault> {
        let chunk = if self.kind(key)? == Kind::Air { Chunk::AIR } else { self.chunk(key)? };
        if chunk == Chunk::AIR {
            return Ok(Node::AIR);
        }
        let rims = indices(IVec3::NEG_ONE, IVec3::ONE).map(|step| self.rim(key.offset(step)));
        let rims = rims.collect::<Result<Vec<_>, _>>()?;
        let rim = |step: IVec3| rims[(step + 1).dot(IVec3::new(3, 1, 9)) as usize].as_deref();
        Ok(Node { chunk, apron: Apron::of_rims(|step| rim(step).unwrap_or(&Rim::AIR)) })
    }

    /// Calls `read`, and records its failure. Returns `None` if this or any earlier read failed.
    fn attempt<T>(&self, read: impl FnOnce() -> Result<T, SaveFault>) -> Option<T> {
        let fail = |fault: SaveFault| {
            self.failure.get_or_init(|| SourceError::new(fault.of_reading().at(&self.path)));
        };
        self.failure.get().is_none().then(|| read().map_err(fail).ok())?
    }
}

impl VoxelSource for Stored {
    fn materials(&self) -> &MaterialTable {
        &self.materials
    }

    fn bounds(&self) -> Option<BlockBox> {
        Some(self.bounds)
    }

    fn fill(&self, key: NodeKey) -> Fill {
        self.attempt(|| self.try_fill(key)).unwrap_or(Fill::Air)
    }

    fn is_air(&self, key: NodeKey) -> bool {
        self.attempt(|| self.kind(key)).is_none_or(|kind| kind == Kind::Air)
    }

    fn node(&self, key: NodeKey) -> Node {
        self.attempt(|| self.try_node(key)).unwrap_or(Node::AIR)
    }

    fn downsample(&self) -> Downsample {
        self.rule
    }

    fn viewpoint(&self) -> Option<[DVec3; 2]> {
        self.viewpoint
    }

    fn check(&self) -> Result<(), SourceError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn resident_bytes(&self) -> usize {
        self.cache_bytes + (PAGE_CACHE_KIB << 10)
    }
}
