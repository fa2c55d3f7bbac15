//! The nodes of a save that holds its world.
//!
//! An input is three lines: the record `stored`, the children of every branch, and the start of
//! every node before compression. Those are put into a real save, with the right checksums.

use std::io::{Read, Write};

use farfield_storage::EDGE;
use farfield_world::{SaveError, Saved};
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use rusqlite::Connection;

const SAVE: &[u8] = include_bytes!("../../crates/world/tests/fixtures/format-1-stored.farfield");
const NAME: &str = "a.farfield";

pub fn run(input: &[u8]) {
    let path = crate::write(NAME, SAVE);
    if plant(&Connection::open(&path).unwrap(), input).is_none() {
        return;
    }
    let open = || -> Result<_, SaveError> { Saved::read(&path)?.stored(false) };
    let failure = open().map_err(|error| error.to_string()).and_then(|world| {
        crate::probe::corners(&*world);
        world.check().map_err(|error| error.to_string())
    });
    assert!(failure.as_ref().err().is_none_or(|error| error.contains(NAME)), "{failure:?}");
}

fn crc(parts: &[&[u8]]) -> u32 {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}

fn plant(db: &Connection, input: &[u8]) -> Option<()> {
    let [record, branch, start] = Vec::from_iter(input.splitn(3, |byte| *byte == b'\n'))[..] else {
        return None;
    };
    let row = (str::from_utf8(record).ok()?, crc(&[record]));
    db.execute_batch("BEGIN").unwrap();
    db.execute("REPLACE INTO records VALUES ('stored', ?, ?)", row).unwrap();
    // No mutation would find the length that the palette asks for.
    let (mut plain, palette) = (start.to_vec(), u16::from_le_bytes(*start.first_chunk()?) as usize);
    let width = usize::from(palette > 1) + usize::from(palette > 256);
    plain.resize(plain.len().max(2 + 2 * palette + width * EDGE.pow(3)), 0);
    let mut node = DeflateEncoder::new(Vec::new(), Compression::fast());
    node.write_all(&plain).unwrap();
    for (table, data) in [("branches", branch), ("nodes", &node.finish().unwrap())] {
        let mut select = db.prepare(&format!("SELECT level, x, y, z FROM {table}")).unwrap();
        let keys = select.query_map([], |row| <(i32, i32, i32, i32)>::try_from(row)).unwrap();
        for key in Vec::from_iter(keys.map(|key| <[i32; 4]>::from(key.unwrap()))) {
            let sum = crc(&[key.map(i32::to_le_bytes).as_flattened(), data]);
            let update = format!("REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?)");
            if key[0] <= 2 && !data.is_empty() {
                db.execute(&update, (key[0], key[1], key[2], key[3], sum, data)).unwrap();
            }
        }
    }
    db.execute_batch("COMMIT").unwrap();
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let db = Connection::open(crate::write(NAME, SAVE)).unwrap();
    let select = "SELECT json FROM records WHERE name = 'stored'";
    let record: String = db.query_row(select, [], |row| row.get(0)).unwrap();
    let node: Vec<u8> = db.query_row("SELECT data FROM nodes", [], |row| row.get(0)).unwrap();
    let mut plain = Vec::new();
    DeflateDecoder::new(&node[..]).take(200).read_to_end(&mut plain).unwrap();
    let seed = |branch: &str, node| [record.as_bytes(), branch.as_bytes(), node].join(&b'\n');
    vec![seed("", &plain), seed("m.......", &[1, 0, 1, 0]), seed("osw.mmmm", &plain)]
}
