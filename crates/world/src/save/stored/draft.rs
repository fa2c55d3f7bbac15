//! A draft: an unfinished import in `NAME.partial`, which is renamed to `NAME` when it is complete.
//!
//! The work is committed every few seconds, together with a record of its progress, so an
//! interrupted import can be resumed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use farfield_files::resolve;
use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Chunk, Class, Downsample, MaterialTable, NodeKey};
use glam::DVec3;
use rusqlite::Connection;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::branch::{Branch, Kind, TOP, place_of};
use super::rows::{BRANCHES, NODES, PAGE_BYTES, TABLES};
use super::{Contents, between, cells, corners};
use crate::save::file::{begin_save, remove_journal, suffixed, write_first_records};
use crate::save::records;
use crate::save::saved::{check_format, check_pages, connect};
use crate::{Recipe, SaveError, SaveFault, SavedPlayer};

/// The interval between commits, which is about the most work that an interruption loses.
const COMMIT_EVERY: Duration = Duration::from_secs(2);

/// The `import` record: what is being imported, and the progress so far.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    release: String,
    world: String,
    options: String,
    /// The point from which the format's reader resumes.
    bookmark: Option<serde_json::Value>,
    pub(super) bounds: [[i64; 3]; 2],
    /// The number of nodes stored at all levels. `chunks` is the number at level 0.
    pub(super) nodes: u64,
    pub(super) chunks: u64,
    /// The number of nodes that have a stored child, up to the coarsest level.
    pub(super) parents: u64,
    /// The last coarse node that was downsampled.
    pub(super) last_coarse: Option<[i32; 4]>,
    /// Each liquid's id with each height of its surface.
    pub(super) surfaces: BTreeSet<(u16, i32)>,
}

/// The totals of a finished import.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImportTotals {
    /// A box outside which all is air.
    pub bounds: BlockBox,
    /// The number of nodes at level 0.
    pub chunks: u64,
    /// The number of nodes at all levels.
    pub nodes: u64,
    /// How many of the nodes an earlier run had stored.
    pub resumed_nodes: u64,
    /// The size of the file.
    pub bytes: u64,
}

/// An unfinished import, locked against other writers.
///
/// Fill it with [`Self::add`] and then [`Self::downsample`], or else with [`Self::copy`].
pub struct Draft {
    pub(super) db: Connection,
    pub(super) progress: Progress,
    pub(super) output: PathBuf,
    pub(super) rule: Downsample,
    pub(super) viewpoint: Option<[DVec3; 2]>,
    /// The world's materials plus the stand-ins that downsampling added, once it has run.
    pub(super) all_materials: Option<MaterialTable>,
    path: PathBuf,
    overwrite: bool,
    resumed_nodes: u64,
    batches: u64,
    opened: Instant,
    committed: Instant,
}

impl Draft {
    /// Where the draft of the save `output` lies.
    pub fn path_for(output: &Path) -> PathBuf {
        let target = output.is_symlink().then(|| resolve(output).ok()).flatten();
        suffixed(target.as_deref().unwrap_or(output), ".partial")
    }

    /// Starts the draft of `output`, or resumes an existing one. `world` and `options` are stamps
    /// that change whenever the blocks would. A draft with other stamps is refused. With
    /// `overwrite` it is replaced instead, and so in the end is `output`.
    pub fn open(
        output: &Path,
        world: &str,
        options: &str,
        overwrite: bool,
    ) -> Result<Self, SaveError> {
        let path = Self::path_for(output);
        let fresh = || {
            let (world, options) = (world.into(), options.into());
            let release = env!("CARGO_PKG_VERSION").into();
            Progress { release, world, options, ..Progress::default() }
        };
        let taken = match take(&path, fresh()).map_err(SaveFault::of_draft) {
            Err(SaveFault::Draft(_)) if overwrite => {
                remove(&path).map_err(SaveFault::from).and_then(|()| take(&path, fresh()))
            }
            taken => taken,
        };
        let ((db, progress), now) =
            (taken.map_err(|fault| fault.of_draft().at(&path))?, Instant::now());
        let (output, resumed_nodes) = (output.into(), progress.nodes);
        let (batches, opened, committed) = (0, now, now);
        Ok(Self {
            db,
            progress,
            output,
            rule: Downsample::default(),
            viewpoint: None,
            all_materials: None,
            path,
            overwrite,
            resumed_nodes,
            batches,
            opened,
            committed,
        })
    }

    /// Chooses how [`Self::downsample`] makes the coarse levels.
    pub fn set_rule(&mut self, rule: Downsample) {
        self.rule = rule;
    }

    /// The bookmark of the last chunks that an earlier run added.
    pub fn bookmark<B: DeserializeOwned>(&self) -> Result<Option<B>, SaveError> {
        let bookmark = self.progress.bookmark.as_ref().map(B::deserialize).transpose();
        bookmark.map_err(|cause| self.error(SaveFault::damaged(cause)))
    }

    /// Adds full-detail chunks. `bookmark` is called for the reader's position only if a commit is
    /// due.
    pub fn add<B: Serialize>(
        &mut self,
        chunks: Vec<(NodeKey, Chunk)>,
        bookmark: impl FnOnce() -> B,
        pool: &Pool,
    ) -> Result<(), SaveError> {
        let chunks = chunks.into_iter().filter(|(_, chunk)| *chunk != Chunk::AIR);
        let encode = |(key, chunk): (NodeKey, Chunk), _: &mut _| {
            assert_eq!(key.level, 0, "chunks are added at full detail");
            let kind = if chunk.is_all(Class::Opaque) { Kind::Opaque } else { Kind::Mixed };
            (key, kind, chunk.occupancy(key).1, chunk.surfaces(key), cells::encode(&chunk))
        };
        let add = || {
            pool.for_each(chunks, encode, |(key, kind, bounds, surfaces, data)| {
                let surfaces = surfaces.into_iter().map(|(liquid, y)| (liquid.0, y));
                self.progress.surfaces.extend(surfaces);
                self.progress.bounds = corners(between(self.progress.bounds).union(bounds));
                self.put(key, kind, &data)
            })?;
            if self.end_batch() { self.commit_at(bookmark()) } else { Ok(()) }
        };
        add().map_err(|fault| self.error(fault))
    }

    /// Whether no chunk with a block in it has been stored.
    pub fn is_empty(&self) -> bool {
        self.progress.chunks == 0
    }

    /// Completes the save and renames it to its final name. On failure the draft is kept.
    pub fn finish(
        self,
        materials: &MaterialTable,
        recipe: &Recipe,
        player: Option<SavedPlayer>,
    ) -> Result<ImportTotals, SaveError> {
        let _zone = zone!("finish import");
        let Progress { nodes, chunks, bounds, .. } = self.progress;
        let bounds = between(bounds);
        let complete = || {
            let materials = self.all_materials.as_ref().unwrap_or(materials);
            records::write(&self.db, "stored", &Contents::new(&self, materials))?;
            records::write(&self.db, "import", &self.progress)?;
            write_first_records(&self.db, recipe, player)?;
            self.db.execute_batch("COMMIT")?;
            Ok(self.path.metadata()?.len())
        };
        let bytes = complete().map_err(|fault| self.error(fault))?;
        let Self { db, path, output, overwrite, resumed_nodes, .. } = self;
        drop(db);
        rename(&path, &output, overwrite).map_err(|fault| fault.at(&output))?;
        Ok(ImportTotals { bounds, chunks, nodes, resumed_nodes, bytes })
    }

    /// Closes the draft after a failure. It is kept for the next run, unless it had only just
    /// begun.
    pub fn abandon(self) {
        let Self { db, path, resumed_nodes, opened, .. } = self;
        drop(db);
        if resumed_nodes == 0 && opened.elapsed() < COMMIT_EVERY {
            // Ignore this error: the original failure matters more, and a leftover draft is
            // harmless.
            let _ = remove(&path);
        }
    }

    pub(super) fn error(&self, fault: SaveFault) -> SaveError {
        fault.of_draft().at(&self.path)
    }

    /// Stores a node, and lists it and all its ancestors in their branches.
    pub(super) fn put(&mut self, key: NodeKey, kind: Kind, data: &[u8]) -> Result<(), SaveFault> {
        let _zone = zone!("write node");
        NODES.put(&self.db, key, data)?;
        self.progress.nodes += 1;
        self.progress.chunks += u64::from(key.level == 0);
        // A node can be mixed while all its children are air, and it still needs a branch.
        if key.level > 0 && self.branch(key)?.is_none() {
            BRANCHES.put(&self.db, key, &Branch::default().encode())?;
        }
        let mut child = key;
        while let Some((parent, place)) = place_of(child) {
            let old = self.branch(parent)?;
            let mut branch = old.unwrap_or_default();
            // If an ancestor was stored before its descendants, keep the kind that it was stored
            // with.
            match &mut branch.0[place] {
                own if child == key => *own = kind,
                ancestor @ Kind::Air => *ancestor = Kind::Mixed,
                _ => {}
            }
            if old != Some(branch) {
                BRANCHES.put(&self.db, parent, &branch.encode())?;
            }
            if old.is_some() || parent == TOP {
                break;
            }
            self.progress.parents += u64::from(parent.level <= NodeKey::MAX_LEVEL);
            child = parent;
        }
        Ok(())
    }

    pub(super) fn branch(&self, key: NodeKey) -> Result<Option<Branch>, SaveFault> {
        BRANCHES.find(&self.db, key)?.map(|letters| Branch::decode(key, &letters)).transpose()
    }

    /// Counts a batch, and returns whether to commit. Early batches are committed more often, so
    /// that even very short runs make progress.
    pub(super) fn end_batch(&mut self) -> bool {
        self.batches += 1;
        self.batches.is_power_of_two() || self.committed.elapsed() >= COMMIT_EVERY
    }

    pub(super) fn commit_at(&mut self, bookmark: impl Serialize) -> Result<(), SaveFault> {
        let bookmark = serde_json::to_value(bookmark);
        self.progress.bookmark = Some(bookmark.map_err(|e| SaveFault::System(e.to_string()))?);
        self.commit()
    }

    pub(super) fn commit(&mut self) -> Result<(), SaveFault> {
        let _zone = zone!("commit import");
        records::write(&self.db, "import", &self.progress)?;
        self.db.execute_batch("COMMIT; BEGIN EXCLUSIVE")?;
        self.committed = Instant::now();
        Ok(())
    }
}

/// Removes a draft and its journal.
fn remove(path: &Path) -> std::io::Result<()> {
    std::fs::remove_file(path).and_then(|()| remove_journal(path))
}

/// Locks the draft at `path`, or creates it. An existing draft must be of the same import as
/// `fresh`. A failed creation leaves no file.
fn take(path: &Path, fresh: Progress) -> Result<(Connection, Progress), SaveFault> {
    match File::create_new(path).map(drop) {
        Ok(()) => lock(path, fresh).inspect_err(|fault| {
            // If another import has locked the new file first, the file is now that import's.
            if !matches!(fault, SaveFault::InUse) {
                let _ = remove(path);
            }
        }),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => lock(path, fresh),
        Err(cause) => Err(cause.into()),
    }
}

/// Locks a draft's file, and gives it its tables if it is empty.
fn lock(path: &Path, fresh: Progress) -> Result<(Connection, Progress), SaveFault> {
    let db = connect(path)?;
    db.busy_timeout(Duration::ZERO)?;
    db.pragma_update(None, "page_size", PAGE_BYTES)?;
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")?;
    if path.metadata()?.len() == 0 {
        begin_save(&db)?;
        db.execute_batch(TABLES)?;
        BRANCHES.put(&db, TOP, &Branch::default().encode())?;
        records::write(&db, "import", &fresh)?;
        db.execute_batch("COMMIT; BEGIN EXCLUSIVE")?;
        return Ok((db, fresh));
    }
    check_format(&db)?;
    let found: Progress = records::read(&db, "import")?;
    let other = if found.release != fresh.release {
        format!("by farfield {}", found.release)
    } else if found.options != fresh.options {
        format!("with other options ({})", found.options)
    } else if found.world != fresh.world {
        "from another world, or from files that have changed since".into()
    } else {
        return check_pages(&db, None).map(|()| (db, found));
    };
    Err(SaveFault::Draft(format!("this unfinished import was begun {other}")))
}

fn rename(draft: &Path, output: &Path, overwrite: bool) -> Result<(), SaveFault> {
    let output = &resolve(output)?;
    if overwrite && output.is_file() {
        std::fs::set_permissions(draft, output.metadata()?.permissions())?;
        // Try to lock the old save, to detect a game that has it open. Other errors do not matter
        // here.
        let old = connect(output).and_then(|db| {
            db.busy_timeout(Duration::ZERO)?;
            Ok(db.execute_batch("BEGIN IMMEDIATE")?)
        });
        if let Err(SaveFault::InUse) = old {
            return old;
        }
    }
    if overwrite || !output.exists() {
        remove_journal(output)?;
    }
    let mut draft = tempfile::TempPath::try_from_path(draft)?;
    draft.disable_cleanup(true);
    let renamed = if overwrite { draft.persist(output) } else { draft.persist_noclobber(output) };
    renamed.map_err(|failure| match failure.error.kind() {
        ErrorKind::AlreadyExists => SaveFault::Exists,
        _ => failure.error.into(),
    })
}
