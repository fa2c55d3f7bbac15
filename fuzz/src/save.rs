//! Saves: their records, and the blobs of edits.
//!
//! An input is a whole database if it starts as one. Otherwise it is lines: each of [`RECORDS`],
//! a chunk's key, its header and its first codes. Those are put into a real save, with the right
//! checksums.

use std::io::{Read, Write};

use farfield_storage::EDGE;
use farfield_world::{SaveError, Saved};
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use rusqlite::Connection;

const SAVE: &[u8] = include_bytes!("../../crates/world/tests/fixtures/format-1.farfield");
const NAME: &str = "a.farfield";
const RECORDS: [&str; 3] = ["source", "player", "materials"];

pub fn run(input: &[u8]) {
    let is_whole = input.starts_with(b"SQL");
    let path = crate::write(NAME, if is_whole { input } else { SAVE });
    if !is_whole && plant(&Connection::open(&path).unwrap(), input).is_none() {
        return;
    }
    let open = || -> Result<_, SaveError> {
        Saved::read(&path)?.restore(farfield_terrain::builtin("flat", 0, false).unwrap(), false)
    };
    match open() {
        Ok(world) => world.edits().take(1).for_each(|(at, _)| crate::probe::levels(&world, at)),
        Err(error) => assert!(error.to_string().contains(NAME), "{error}"),
    }
}

fn plant(db: &Connection, input: &[u8]) -> Option<()> {
    let lines = Vec::from_iter(input.splitn(RECORDS.len() + 3, |byte| *byte == b'\n'));
    let [records @ .., key, header, codes] = &lines[..] else { return None };
    let key: [i32; 3] = Vec::from_iter(str::from_utf8(key).ok()?.split(',').flat_map(str::parse))
        .try_into()
        .ok()?;
    db.execute_batch("BEGIN; DELETE FROM edits").unwrap();
    for (name, json) in RECORDS.iter().zip(records).chain([(&"chunk_count", &&b"1"[..])]) {
        let mut crc = Crc::new();
        crc.update(json);
        let row = (name, str::from_utf8(json).ok()?, crc.sum());
        db.execute("REPLACE INTO records VALUES (?, ?, ?)", row).unwrap();
    }
    // A header may ask for the row's key, which no mutation would get right in both places.
    let header = String::from_utf8_lossy(header).replace("KEY", &format!("{key:?}"));
    let mut codes = codes.to_vec();
    codes.resize(2 * EDGE.pow(3), 0);
    let mut blob = ZlibEncoder::new(Vec::new(), Compression::none());
    blob.write_all(&[header.as_bytes(), b"\n", &codes].concat()).unwrap();
    let row = (key[0], key[1], key[2], blob.finish().unwrap());
    db.execute("INSERT INTO edits VALUES (?, ?, ?, ?)", row).unwrap();
    db.execute_batch("COMMIT").unwrap();
    Some(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let db = Connection::open(crate::write(NAME, SAVE)).unwrap();
    let select = "SELECT json FROM records WHERE name = ?";
    let records = RECORDS.map(|name| db.query_row(select, [name], |row| row.get(0)).unwrap());
    let [source, player, materials]: [String; 3] = records;
    let blob: Vec<u8> = db.query_row("SELECT cells FROM edits", [], |row| row.get(0)).unwrap();
    let mut plain = Vec::new();
    ZlibDecoder::new(&blob[..]).read_to_end(&mut plain).unwrap();
    let header = str::from_utf8(&plain[..plain.len() - 2 * EDGE.pow(3) - 1]).unwrap();
    let palette = &header[header.find("\"palette\"").unwrap()..];

    let imported = r#"{"kind":"imported","path":"/a.vox","fingerprint":"1-2","dimension":"end",
        "finished_only":true,"skip_damaged":false,"height_scale":1.0,"cell_size":2.5,"solid":true,
        "region":[[0,0,0],[9,9,9]]}"#;
    let cases = [(source, "0,-1,0"), (imported.replace('\n', ""), "34603007,-34603008,5")];
    let seeds = cases.map(|(source, key)| {
        format!(
            "{source}\n{player}\n{materials}\n{key}\n{{\"chunk\":KEY,{palette}\n\x01\0\0\0\x01\0"
        )
    });
    seeds.map(String::into_bytes).into_iter().chain([SAVE.to_vec()]).collect()
}
