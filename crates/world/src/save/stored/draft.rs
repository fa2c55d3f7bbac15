//! A stored world that is being written: `NAME.partial`, which becomes `NAME` when it is whole.
//!
//! Work is committed every few seconds, together with a record of how far it has come. So the file
//! always holds a beginning of the work, and the next run goes on from there.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use farfield_jobs::Pool;
use farfield_profile::zone;
use farfield_storage::{BlockBox, Chunk, Class, Downsample, MaterialTable, NodeKey};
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

/// About the most work that an interruption costs.
const COMMIT_EVERY: Duration = Duration::from_secs(2);

/// The record `import`: what is being imported, and how far that has come.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    release: String,
    world: String,
    options: String,
    /// The reader's own note of its place.
    bookmark: Option<serde_json::Value>,
    pub(super) bounds: [[i64; 3]; 2],
    /// Those of all levels, and those of level 0.
    pub(super) nodes: u64,
    pub(super) chunks: u64,
    /// The nodes that have a stored child, up to the coarsest level.
    pub(super) parents: u64,
    /// The last coarse node that was downsampled.
    pub(super) last_coarse: Option<[i32; 4]>,
    /// Each liquid's id with each height of its surface. A draft of release fdd6234 has none, and is
    /// finished by that release's rule.
    pub(super) surfaces: Option<BTreeSet<(u16, i32)>>,
}

/// What a finished import holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// A box outside which all is air.
    pub bounds: BlockBox,
    /// The nodes of full detail.
    pub chunks: u64,
    /// The nodes of all levels.
    pub nodes: u64,
    /// How many of those an earlier run had made.
    pub resumed_nodes: u64,
    /// The size of the file.
    pub bytes: u64,
}

/// A save of a whole world in the making, held against other writers.
///
/// Fill it with [`Self::add`] and then [`Self::downsample`], or else with [`Self::copy`].
pub struct Draft {
    pub(super) db: Connection,
    pub(super) progress: Progress,
    pub(super) output: PathBuf,
    pub(super) rule: Downsample,
    /// The world's materials and those that the rule has added, once it has run.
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
        let target = output.is_symlink().then(|| crate::resolve(output).ok()).flatten();
        suffixed(target.as_deref().unwrap_or(output), ".partial")
    }

    /// Starts the draft of `output`, or goes on with the one that is there. `world` and `options`
    /// are texts that change whenever its blocks would. A draft of others is refused, unless
    /// `overwrite` says to replace it, and in the end to replace `output` too.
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
            Progress {
                release,
                world,
                options,
                surfaces: Some(BTreeSet::new()),
                ..Progress::default()
            }
        };
        let taken = match take(&path, fresh()).map_err(SaveFault::of_draft) {
            Err(SaveFault::Draft(_)) if overwrite => {
                let removed = std::fs::remove_file(&path).map_err(SaveFault::from);
                removed.and_then(|()| take(&path, fresh()))
            }
            taken => taken,
        };
        let ((db, progress), now) = (taken.map_err(|fault| fault.at(&path))?, Instant::now());
        let (output, resumed_nodes) = (output.into(), progress.nodes);
        let (batches, opened, committed) = (0, now, now);
        Ok(Self {
            db,
            progress,
            output,
            rule: Downsample::default(),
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

    /// Adds chunks of full detail. `bookmark` says where their reader is now, if that is needed.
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
                if let Some(known) = &mut self.progress.surfaces {
                    known.extend(surfaces.into_iter().map(|(liquid, y)| (liquid.0, y)));
                }
                self.progress.bounds = corners(between(self.progress.bounds).union(bounds));
                self.put(key, kind, &data)
            })?;
            if self.end_batch() { self.commit_at(bookmark()) } else { Ok(()) }
        };
        add().map_err(|fault| self.error(fault))
    }

    /// Gives the save its name. A draft that this fails on is kept.
    pub fn finish(
        self,
        materials: &MaterialTable,
        recipe: &Recipe,
        player: Option<SavedPlayer>,
    ) -> Result<Figures, SaveError> {
        let _zone = zone!("finish import");
        let Progress { nodes, chunks, bounds, .. } = self.progress;
        let bounds = between(bounds);
        let complete = || {
            let materials = self.all_materials.as_ref().unwrap_or(materials);
            records::write(&self.db, "stored", &Contents::new(materials, bounds, nodes))?;
            records::write(&self.db, "import", &self.progress)?;
            write_first_records(&self.db, recipe, player)?;
            self.db.execute_batch("COMMIT")?;
            Ok(self.path.metadata()?.len())
        };
        let bytes = complete().map_err(|fault| self.error(fault))?;
        let Self { db, path, output, overwrite, resumed_nodes, .. } = self;
        drop(db);
        rename(&path, &output, overwrite).map_err(|fault| fault.at(&output))?;
        Ok(Figures { bounds, chunks, nodes, resumed_nodes, bytes })
    }

    /// Gives up after a failure. The file is kept for the next run, unless it has only just begun.
    pub fn abandon(self) {
        let Self { db, path, resumed_nodes, opened, .. } = self;
        drop(db);
        if resumed_nodes == 0 && opened.elapsed() < COMMIT_EVERY {
            // The failure matters more, and a draft that stays does no harm.
            let _ = std::fs::remove_file(path);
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
        let mut child = key;
        while let Some((parent, place)) = place_of(child) {
            let old = self.branch(parent)?;
            let mut branch = old.unwrap_or_default();
            // An ancestor may have been stored first, and then its own kind stays.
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

    /// Counts a batch of work, and says whether to commit. Early ones are committed more often, so
    /// that even the shortest runs add up.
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

/// Locks the draft at `path`, which must be of the same import as `fresh`, or else starts it.
fn take(path: &Path, fresh: Progress) -> Result<(Connection, Progress), SaveFault> {
    match File::create_new(path) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause.into()),
        _ => {}
    }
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
    let output = &crate::resolve(output)?;
    if overwrite && output.is_file() {
        std::fs::set_permissions(draft, output.metadata()?.permissions())?;
        // Taking it for writing finds a player who has it open. It need not be a sound save.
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
