//! Writes a save, as its only writer.
//!
//! Each write is one SQLite transaction with a rollback journal, so it is atomic. Between writes an
//! empty transaction stays open. That locks out other writers but not readers, and is released
//! however the process ends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use farfield_files::{Temporary, resolve};
use farfield_profile::zone;
use farfield_storage::VoxelSource;
use file_id::{FileId, get_file_id};
use rusqlite::Connection;

use super::records::{self, SavedMaterial};
use super::saved::{BUSY_TIMEOUT, connect};
use super::{
    APPLICATION_ID, Origin, Recipe, SaveError, SaveFault, Saved, SavedPlayer, blob, stored,
};
use crate::Edited;

const TABLES: &str = "
    CREATE TABLE records (name TEXT PRIMARY KEY, json TEXT NOT NULL, crc32 INTEGER NOT NULL)
        WITHOUT ROWID;
    CREATE TABLE edits (x INTEGER, y INTEGER, z INTEGER, cells BLOB NOT NULL, PRIMARY KEY (x, y, z))
        WITHOUT ROWID;";

/// A save that is open for writing.
pub struct SaveFile {
    db: Connection,
    path: PathBuf,
    /// The file that `db` has open, which `path` may since have ceased to name.
    identity: FileId,
    on_displaced: Option<fn(&Path, &Path)>,
    materials: BTreeMap<String, SavedMaterial>,
    /// The world as it was last written, if that is known. Only the differences from it are
    /// written.
    written: Option<Edited>,
    /// SQLite's `data_version`, which changes when another connection commits.
    data_version: i64,
}

impl SaveFile {
    /// Atomically creates a save without edits. Fails if the file exists.
    pub fn create(path: &Path, recipe: &Recipe) -> Result<Self, SaveError> {
        Self::create_with(path, recipe, |_| Ok(()))
    }

    /// Like [`Self::create`], with the world of another save. If that world is stored in the save,
    /// it is copied, and `progress` receives the work done and the total.
    pub fn create_like(
        path: &Path,
        other: &Saved,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, SaveError> {
        Self::create_with(path, &other.recipe, |db| {
            if *other.recipe.origin.untiled() != Origin::Stored {
                return Ok(());
            }
            let unreadable = |fault: SaveFault| fault.of_reading().at(&other.path);
            let unwritable = |fault: SaveFault| fault.of_new_save().at(path);
            let from = connect(&other.path).map_err(unreadable)?;
            let contents: serde_json::Value = records::read(&from, "stored").map_err(unreadable)?;
            records::write(db, "stored", &contents).map_err(unwritable)?;
            db.execute_batch(stored::TABLES).map_err(|error| unwritable(error.into()))?;
            stored::copy_rows((&from, unreadable), (db, unwritable), progress)
        })
    }

    fn create_with(
        path: &Path,
        recipe: &Recipe,
        add: impl FnOnce(&Connection) -> Result<(), SaveError>,
    ) -> Result<Self, SaveError> {
        let begin = || {
            let draft = Temporary::beside(path)?.1;
            let db = connect(draft.path())?;
            // Keep the journal in memory, so that an interrupt leaves no second file behind.
            db.pragma_update(None, "journal_mode", "MEMORY")?;
            if *recipe.origin.untiled() == Origin::Stored {
                db.pragma_update(None, "page_size", stored::PAGE_BYTES)?;
            }
            db.execute_batch("BEGIN")?;
            begin_save(&db)?;
            write_first_records(&db, recipe, None)?;
            Ok((draft, db))
        };
        let (draft, db) = begin().map_err(|fault: SaveFault| fault.of_new_save().at(path))?;
        add(&db)?;
        let finish = || {
            db.execute_batch("COMMIT")?;
            drop(db);
            keep_as_new(draft, path)
        };
        finish().map_err(|fault: SaveFault| fault.of_new_save().at(path))?;
        Self::open(path).map(|(file, _)| file)
    }

    /// Locks a save for writing, and reads it.
    pub fn open(path: &Path) -> Result<(Self, Saved), SaveError> {
        let open = || {
            let db = connect(path)?;
            // Do not wait for the lock, which could be won between another writer's transactions.
            db.busy_timeout(Duration::ZERO)?;
            db.execute_batch("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")?;
            db.busy_timeout(BUSY_TIMEOUT)?;
            let saved = Saved::from_transaction(&db, path)?;
            if db.is_readonly(rusqlite::MAIN_DB)? {
                return Err(SaveFault::System("the save is read-only".into()));
            }
            let (materials, data_version) = (saved.materials.clone(), data_version(&db)?);
            let (identity, path) = (get_file_id(path)?, path.into());
            let (written, on_displaced) = (None, None);
            Ok((Self { db, path, identity, on_displaced, materials, written, data_version }, saved))
        };
        open().map_err(|fault| fault.at(path))
    }

    /// Declares that the file already holds `world`, so that the first write has only later
    /// changes.
    pub fn holding(self, world: &Edited) -> Self {
        Self { written: Some(world.clone()), ..self }
    }

    /// Makes a save that is moved or deleted get rewritten instead of failing. It is written under
    /// its old name, or as `NAME-2.farfield` if another file has that name. `tell` receives the old
    /// name and the new.
    pub fn rewriting_if_displaced(self, tell: fn(&Path, &Path)) -> Self {
        Self { on_displaced: Some(tell), ..self }
    }

    /// Atomically writes this world's edits and this player.
    pub fn save(&mut self, world: &Edited, player: Option<SavedPlayer>) -> Result<(), SaveError> {
        let _zone = zone!("save");
        let outcome = self.follow_name().and_then(|()| self.write(world, player));
        if outcome.is_ok() {
            self.written = Some(world.clone());
        } else if !self.db.is_autocommit() {
            // If this fails too, the journal undoes the rest when the file is next read.
            let _ = self.db.execute_batch("ROLLBACK");
        }
        // If relocking fails, the next write tries again and reports the error.
        let _ = self.lock();
        outcome.map_err(|fault| fault.at(&self.path))
    }

    /// Checks that the save's path still names the open file, and rewrites the save if it does not.
    fn follow_name(&mut self) -> Result<(), SaveFault> {
        match get_file_id(&self.path) {
            Ok(identity) if identity == self.identity => return Ok(()),
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => return Err(cause.into()),
            _ => {}
        }
        let tell = self.on_displaced.ok_or(SaveFault::Displaced)?;
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = (2_u32..).map(|n| self.path.with_file_name(format!("{stem}-{n}.farfield")));
        let mut names = [self.path.clone()].into_iter().chain(numbered);
        let free = names.find(|path| !path.exists()).expect("the numbers do not run out");
        let draft = Temporary::beside(&free).or(Err(SaveFault::Displaced))?.1;
        if !self.db.is_autocommit() {
            self.db.execute_batch("ROLLBACK")?;
        }
        let name = draft.path().as_os_str().as_encoded_bytes();
        self.db.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
        std::fs::File::options().write(true).open(draft.path())?.sync_all()?;
        keep_as_new(draft, &free)?;
        let copy = Self::open(&free).map_err(|error| error.fault)?.0;
        tell(&self.path, &free);
        *self = copy.rewriting_if_displaced(tell);
        Ok(())
    }

    fn lock(&self) -> Result<(), SaveFault> {
        if self.db.is_autocommit() {
            self.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        if data_version(&self.db)? == self.data_version { Ok(()) } else { Err(SaveFault::InUse) }
    }

    fn write(&mut self, world: &Edited, player: Option<SavedPlayer>) -> Result<(), SaveFault> {
        self.lock()?;
        let (db, written) = (&self.db, self.written.as_ref());
        if written.is_none() {
            db.execute("DELETE FROM edits", [])?;
        }
        for (key, _) in written.iter().flat_map(|written| written.chunks()) {
            if world.patch(key).is_none() {
                db.execute("DELETE FROM edits WHERE (x, y, z) = (?, ?, ?)", key.index.to_array())?;
            }
        }
        for (key, patch) in world.chunks() {
            let old = written.and_then(|written| written.patch(key));
            let is_new = !old.is_some_and(|old| Arc::ptr_eq(old, patch));
            let Some(blocks) = world.blocks(key).filter(|_| is_new) else { continue };
            let (bytes, used) = blob::encode(key, blocks, world.materials())?;
            for material in used.into_iter().filter_map(|id| world.materials().get(id)) {
                self.materials.insert(material.name.clone(), SavedMaterial::of(material));
            }
            let row = (key.index.x, key.index.y, key.index.z, bytes);
            db.prepare_cached("REPLACE INTO edits VALUES (?, ?, ?, ?)")?.execute(row)?;
        }
        records::write(db, "materials", &self.materials)?;
        records::write(db, "player", &player)?;
        records::write(db, "chunk_count", &world.chunks().count())?;
        Ok(db.execute_batch("COMMIT")?)
    }
}

/// Renames a finished save to `path`, and fails if a file is there.
fn keep_as_new(draft: Temporary, path: &Path) -> Result<(), SaveFault> {
    if !path.exists() {
        remove_journal(&resolve(path)?)?;
    }
    Ok(draft.keep()?)
}

/// Marks an empty database as a save, and makes the tables that every save has.
pub(super) fn begin_save(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch(&format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1; {TABLES}"
    ))
}

/// Writes the records of a save without edits.
pub(super) fn write_first_records(
    db: &Connection,
    recipe: &Recipe,
    player: Option<SavedPlayer>,
) -> Result<(), SaveFault> {
    db.pragma_update(None, "user_version", recipe.origin.oldest_format())?;
    records::write(db, "source", recipe)?;
    records::write(db, "materials", &BTreeMap::<String, SavedMaterial>::new())?;
    records::write(db, "player", &player)?;
    records::write(db, "chunk_count", &0)
}

pub(super) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Removes any stale journal at `path`, which SQLite would otherwise play back into a new save.
pub(super) fn remove_journal(path: &Path) -> std::io::Result<()> {
    let journal = suffixed(path, "-journal");
    if journal.exists() { std::fs::remove_file(journal) } else { Ok(()) }
}

fn data_version(db: &Connection) -> rusqlite::Result<i64> {
    db.pragma_query_value(None, "data_version", |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use farfield_storage::BlockPos;

    use super::*;

    #[test]
    fn a_save_that_loses_its_name_says_so_or_is_written_anew_without_replacing_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let [path, second] = ["a.farfield", "a-2.farfield"].map(|name| folder.path().join(name));
        let flat = farfield_terrain::builtin("flat", 0, false).unwrap();
        let origin = Origin::Generated { name: "flat".into(), version: 1, options: <_>::default() };
        let mut file =
            SaveFile::create(&path, &Recipe { origin, solid: false, region: None }).unwrap();
        let mut world = Edited::new(flat.clone(), false).unwrap();
        world.set_block(BlockPos::new(0, 0, 0), world.building_blocks()[0]);
        let edits =
            |path| Saved::read(path).unwrap().restore(flat.clone(), false).unwrap().edits().count();

        std::fs::remove_file(&path).unwrap();
        assert!(matches!(file.save(&world, None).unwrap_err().fault, SaveFault::Displaced));
        let mut file = file.rewriting_if_displaced(|_, _| {});
        file.save(&world, None).unwrap();
        assert_eq!(edits(&path), 1);

        std::fs::remove_file(&path).unwrap();
        std::fs::write(&path, "mine").unwrap();
        world.set_block(BlockPos::new(99, 0, 0), world.building_blocks()[0]);
        file.save(&world, None).unwrap();
        assert_eq!((edits(&second), &*std::fs::read(&path).unwrap()), (2, &b"mine"[..]));
    }

    #[test]
    fn a_full_disk_leaves_the_file_as_it_was_and_a_later_save_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let (path, flat) =
            (folder.path().join("a.farfield"), farfield_terrain::builtin("flat", 0, false));
        let origin = Origin::Generated { name: "flat".into(), version: 1, options: <_>::default() };
        let mut file =
            SaveFile::create(&path, &Recipe { origin, solid: false, region: None }).unwrap();
        let mut world = Edited::new(flat.clone().unwrap(), false).unwrap();
        world.set_block(BlockPos::new(0, 0, 0), world.building_blocks()[0]);
        file.save(&world, None).unwrap();
        let before = std::fs::read(&path).unwrap();

        // Exceeding this page limit gives the same SQLite error as a full disk.
        file.db.pragma_update(None, "max_page_count", before.len() / 4096).unwrap();
        for n in 1..100 {
            world.set_block(BlockPos::new(32 * n, 0, 0), world.building_blocks()[1]);
        }
        let error = file.save(&world, None).unwrap_err();
        assert!(matches!(error.fault, SaveFault::DiskFull), "{error}");
        assert!(error.to_string().contains("a.farfield: the disk is full"));
        assert!(matches!(SaveFile::open(&path).err().unwrap().fault, SaveFault::InUse));
        assert!(std::fs::read(&path).unwrap() == before);

        file.db.pragma_update(None, "max_page_count", 1 << 20).unwrap();
        file.save(&world, None).unwrap();
        let read = Saved::read(&path).unwrap().restore(flat.unwrap(), false).unwrap();
        assert_eq!(read.edits().count(), 100);
    }
}
