//! Reading a save, and laying its edits over a source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use farfield_profile::zone;
use farfield_storage::{NodeKey, VoxelSource};
use flate2::Crc;
use glam::IVec3;
use rusqlite::{Connection, OpenFlags};

use super::records::{self, SavedMaterial};
use super::stored::Stored;
use super::{APPLICATION_ID, FORMAT, Origin, Recipe, SaveError, SaveFault, SavedPlayer, blob};
use crate::Edited;
use crate::edited::EDITABLE;
use crate::patch::{Changes, Patch};

/// How long a reader waits for a write in progress, and a writer for a reader.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

/// A snapshot of a save's contents.
#[derive(Debug)]
#[non_exhaustive]
pub struct Saved {
    /// How to make the world under the edits.
    pub recipe: Recipe,
    /// Where the player was, if there has been one.
    pub player: Option<SavedPlayer>,
    pub(super) materials: BTreeMap<String, SavedMaterial>,
    pub(super) path: PathBuf,
    chunks: Vec<(NodeKey, Vec<u8>)>,
    fingerprint: String,
}

/// Opens an existing file. Even a reader opens it for writing, so that SQLite can roll back an
/// interrupted write.
pub(super) fn connect(path: &Path) -> Result<Connection, SaveFault> {
    if !path.metadata()?.is_file() {
        return Err(SaveFault::NotASave);
    }
    // An absolute path is never taken for a URI.
    let db = Connection::open_with_flags(path.canonicalize()?, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    // On macOS a plain `fsync` leaves the data in the drive's cache. Other systems ignore this.
    db.pragma_update(None, "fullfsync", true)?;
    Ok(db)
}

pub(super) fn check_format(db: &Connection) -> Result<(), SaveFault> {
    let number = |pragma| db.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
    match (number("application_id")?, number("user_version")?) {
        (APPLICATION_ID, format @ 1..) if format <= FORMAT as i32 => Ok(()),
        (APPLICATION_ID, format @ 1..) => Err(SaveFault::NewerFormat(format as u32)),
        _ => Err(SaveFault::NotASave),
    }
}

/// Has SQLite check the structure of one table, or of the whole file.
pub(super) fn check_pages(db: &Connection, table: Option<&str>) -> Result<(), SaveFault> {
    let check = format!("PRAGMA quick_check({})", table.unwrap_or("1"));
    let verdict: String = db.query_row(&check, [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(SaveFault::damaged(verdict.replace('\n', " "))) }
}

impl Saved {
    /// Reads the last completed save, whether or not someone is playing it.
    pub fn read(path: &Path) -> Result<Self, SaveError> {
        let read = || {
            let db = connect(path)?;
            db.execute_batch("BEGIN")?;
            Self::from_transaction(&db, path)
        };
        read().map_err(|fault| fault.at(path))
    }

    pub(super) fn from_transaction(db: &Connection, path: &Path) -> Result<Self, SaveFault> {
        let _zone = zone!("read save");
        check_format(db)?;
        if !records::has(db, "source")? && records::has(db, "import")? {
            return Err(SaveFault::Unfinished);
        }
        let recipe: Recipe = records::read(db, "source")?;
        // Skip the tables of stored nodes, which may be huge. Each node is checked when it is read.
        let tables = match recipe.origin.untiled() {
            Origin::Stored => &[Some("records"), Some("edits")][..],
            _ => &[None],
        };
        tables.iter().try_for_each(|table| check_pages(db, *table))?;
        let mut select = db.prepare("SELECT x, y, z, cells FROM edits")?;
        let rows = select.query_map([], |row| {
            Ok((NodeKey::new(0, IVec3::new(row.get(0)?, row.get(1)?, row.get(2)?)), row.get(3)?))
        })?;
        let chunks = rows.collect::<Result<Vec<(NodeKey, _)>, _>>()?;
        if records::read::<usize>(db, "chunk_count")? != chunks.len() {
            return Err(SaveFault::damaged("chunks are missing"));
        } else if chunks.iter().any(|(key, _)| !EDITABLE.contains(key.origin())) {
            return Err(SaveFault::damaged("a chunk lies outside the world"));
        }
        let mut crc = Crc::new();
        let mut select = db.prepare("SELECT json FROM records WHERE name != 'player'")?;
        for json in select.query_map([], |row| row.get::<_, String>(0))? {
            crc.update(json?.as_bytes());
        }
        chunks.iter().for_each(|(_, cells): &(_, Vec<u8>)| crc.update(cells));
        Ok(Self {
            fingerprint: format!("{}-{:08x}", crc.amount(), crc.sum()),
            recipe,
            player: records::read(db, "player")?,
            materials: records::read(db, "materials")?,
            path: path.into(),
            chunks,
        })
    }

    /// A short hash that changes with the save's world or its edits, but not when the player moves.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The world stored in the save, if its origin is [`Origin::Stored`], uncropped and without
    /// edits. Nodes are read from the file on demand. With `solid`, every block is opaque.
    pub fn stored(&self, solid: bool) -> Result<Arc<dyn VoxelSource>, SaveError> {
        Ok(Arc::new(Stored::open(&self.path, solid).map_err(|fault| fault.at(&self.path))?))
    }

    /// Applies the edits to `source`, which was built from the recipe. With `solid`, edited blocks
    /// are opaque too.
    pub fn restore(&self, source: Arc<dyn VoxelSource>, solid: bool) -> Result<Edited, SaveError> {
        let _zone = zone!("restore edits");
        let restore = || {
            let materials = self.materials.iter().map(|(name, saved)| saved.material(name));
            let mut world =
                Edited::with_materials(source, materials.collect::<Result<_, _>>()?, solid)
                    .map_err(|cause| SaveFault::Source(cause.to_string()))?;
            let patch = |(key, bytes): &(NodeKey, Vec<u8>)| {
                let blocks = blob::decode(*key, bytes, world.materials())?;
                Ok((*key, Patch::of_blocks(*key, &Changes::new(blocks), world.materials())))
            };
            let patches = self.chunks.iter().map(patch).collect::<Result<_, SaveFault>>()?;
            world.install(patches);
            Ok(world)
        };
        restore().map_err(|fault: SaveFault| fault.at(&self.path))
    }
}
