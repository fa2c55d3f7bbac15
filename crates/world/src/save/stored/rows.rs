//! The two tables of a stored world. A row is a node's key, some bytes, and a checksum of both.

use farfield_storage::NodeKey;
use flate2::Crc;
use glam::IVec3;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension};

use crate::SaveFault;

pub(in crate::save) const TABLES: &str = "
    CREATE TABLE nodes (level INTEGER, x INTEGER, y INTEGER, z INTEGER, crc32 INTEGER NOT NULL,
        data BLOB NOT NULL, PRIMARY KEY (level, x, z, y));
    CREATE TABLE branches (level INTEGER, x INTEGER, y INTEGER, z INTEGER, crc32 INTEGER NOT NULL,
        data BLOB NOT NULL, PRIMARY KEY (level, x, z, y));";

/// SQLite's page size. Nodes take a few KiB each, and would waste much of a smaller page.
pub(in crate::save) const PAGE_BYTES: u32 = 16 << 10;
/// An upper bound on a compressed chunk. A longer row is damaged, and is not read.
const MAX_ROW_BYTES: u32 = 256 << 10;

#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

pub(super) const NODES: Table = Table("nodes");
pub(super) const BRANCHES: Table = Table("branches");

pub(super) fn numbers(key: NodeKey) -> [i32; 4] {
    [key.level.into(), key.index.x, key.index.y, key.index.z]
}

fn checksum(key: NodeKey, data: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(numbers(key).map(i32::to_le_bytes).as_flattened());
    crc.update(data);
    crc.sum()
}

impl Table {
    /// The bytes of a row, if it is there.
    pub(super) fn find(self, db: &Connection, key: NodeKey) -> Result<Option<Vec<u8>>, SaveFault> {
        let select = format!(
            "SELECT crc32, iif(length(data) <= {MAX_ROW_BYTES}, data, x'') FROM {}
            WHERE (level, x, y, z) = (?, ?, ?, ?)",
            self.0
        );
        let mut select = db.prepare_cached(&select)?;
        let row = select.query_row(numbers(key), |row| <(u32, Vec<u8>)>::try_from(row));
        match row.optional()? {
            Some((crc, data)) if crc != checksum(key, &data) => {
                Err(SaveFault::damaged(format!("{key} fails its checksum")))
            }
            row => Ok(row.map(|(_, data)| data)),
        }
    }

    /// The bytes of a row that must be there.
    pub(super) fn get(self, db: &Connection, key: NodeKey) -> Result<Vec<u8>, SaveFault> {
        self.find(db, key)?.ok_or_else(|| SaveFault::damaged(format!("{key} is missing")))
    }

    /// How many rows the table has. This reads its whole index.
    pub(super) fn count(self, db: &Connection) -> Result<u64, SaveFault> {
        Ok(db.query_row(&format!("SELECT count(*) FROM {}", self.0), [], |row| row.get(0))?)
    }

    pub(super) fn put(self, db: &Connection, key: NodeKey, data: &[u8]) -> Result<(), SaveFault> {
        let insert = format!(
            "INSERT INTO {} VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET crc32 = excluded.crc32, data = excluded.data",
            self.0
        );
        let [level, x, y, z] = numbers(key);
        db.prepare_cached(&insert)?.execute((level, x, y, z, checksum(key, data), data))?;
        Ok(())
    }

    /// The next `count` keys after the one with these [`numbers`], finer levels first.
    pub(super) fn keys_after(
        self,
        db: &Connection,
        [level, x, y, z]: [i32; 4],
        count: usize,
    ) -> Result<Vec<NodeKey>, SaveFault> {
        let select = format!(
            "SELECT level, x, y, z FROM {} WHERE (level, x, z, y) > (?, ?, ?, ?)
            ORDER BY level, x, z, y LIMIT ?",
            self.0
        );
        let mut select = db.prepare_cached(&select)?;
        let keys = select.query_map((level, x, z, y, count), |row| {
            Ok(NodeKey::new(row.get(0)?, IVec3::new(row.get(1)?, row.get(2)?, row.get(3)?)))
        })?;
        Ok(keys.collect::<Result<_, _>>()?)
    }
}

/// Copies both tables with their checksums. `progress` receives the rows done and the total. The
/// rows never change, so they are read in short transactions, which lets a game on `from` keep
/// saving.
pub(in crate::save) fn copy_rows<E>(
    (from, unreadable): (&Connection, impl Fn(SaveFault) -> E),
    (to, unwritable): (&Connection, impl Fn(SaveFault) -> E),
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(), E> {
    let last_row = |Table(name)| {
        let select = format!("SELECT ifnull(max(rowid), 0) FROM {name}");
        from.query_row(&select, [], |row| row.get::<_, u64>(0)).map_err(|e| unreadable(e.into()))
    };
    let (total, mut done) = (last_row(NODES)?.saturating_add(last_row(BRANCHES)?), 0);
    for Table(name) in [NODES, BRANCHES] {
        let read = |after: i64| -> rusqlite::Result<Vec<(i64, Vec<Value>)>> {
            let select =
                format!("SELECT rowid, * FROM {name} WHERE rowid > ? ORDER BY 1 LIMIT 256");
            let mut select = from.prepare_cached(&select)?;
            let values = |row: &rusqlite::Row| (1..=6).map(|n| row.get(n)).collect();
            let row = |row: &rusqlite::Row| -> rusqlite::Result<_> {
                let values: rusqlite::Result<_> = values(row);
                Ok((row.get(0)?, values?))
            };
            select.query_map([after], row)?.collect()
        };
        let write = |values: Vec<Value>| {
            let insert = format!("INSERT INTO {name} VALUES (?, ?, ?, ?, ?, ?)");
            to.prepare_cached(&insert)?.execute(rusqlite::params_from_iter(values))
        };
        let mut last = 0;
        loop {
            let rows = read(last).map_err(|error| unreadable(error.into()))?;
            if rows.is_empty() {
                break;
            }
            for (number, values) in rows {
                write(values).map_err(|error| unwritable(error.into()))?;
                (last, done) = (number, done + 1);
            }
            progress(total.min(done), total);
        }
    }
    Ok(())
}
