//! Region files, compression, NBT and the columns of every era.
//!
//! An input is a byte of options, a compression scheme, and one chunk as it is stored. Scheme 0,
//! which the game does not use, makes the rest a whole region file.

use fastnbt::{ByteArray, Value, nbt};

use crate::fixtures::anvil::*;
use crate::fixtures::options;

const WHOLE_FILE: u8 = 0;
const EXTERNAL: u8 = 128;

pub fn run(input: &[u8]) {
    let [flags, scheme, rest @ ..] = input else { return };
    let flag = |bit: u8| flags >> bit & 1 == 1;
    let options =
        options(|o| (o.solid, o.finished_only, o.skip_damaged) = (flag(0), flag(1), flag(2)));
    crate::write("c.0.0.mcc", rest);
    let file = match *scheme {
        WHOLE_FILE => rest.to_vec(),
        EXTERNAL.. => region_of(&[([0, 0], *scheme, Vec::new())]),
        _ => region_of(&[([0, 0], *scheme, rest.to_vec())]),
    };
    crate::import(if flag(3) { "renamed.mca" } else { "r.0.0.mca" }, &file, &options);
}

pub fn seeds() -> Vec<Vec<u8>> {
    let uniform = |y: i8, entry: Value| nbt!({ "Y": y, "block_states": { "palette": [entry] } });
    let wet = nbt!({ "Name": "oak_fence", "Properties": { "waterlogged": "true" } });
    let entries =
        [nbt!({ "id": "stone" }), nbt!({ "": "snow" }), Value::String("mod:ore".into()), wet];
    let newest = chunk([0, 0], (-1..).zip(entries).map(|(y, entry)| uniform(y, entry)).collect());

    let older = |version: i32, section: Value| {
        let level = nbt!({ "xPos": 0, "zPos": 0, "TerrainPopulated": 1_i8, "Sections": [section] });
        nbt!({ "DataVersion": version, "Level": level })
    };
    let names = Vec::from_iter((0..17).map(|n| format!("m:{n}")));
    let packed = |padded| {
        let indices = words(5, padded, |n| n % 17);
        nbt!({ "Y": 0_i8, "Palette": palette(&names), "BlockStates": indices })
    };
    let array = |length, byte| Value::ByteArray(ByteArray::new(vec![byte; length]));
    let (ids, high_bits, variants) = (array(4096, 35), array(2048, 0), array(2048, 1));
    let numbered = nbt!({ "Y": 0_i8, "Blocks": ids, "Add": high_bits, "Data": variants });

    let seed = |scheme, stored: Vec<u8>| [vec![0, scheme], stored].concat();
    let eras = [older(1343, numbered), older(2230, packed(false)), older(2586, packed(true))];
    let chunks = eras.into_iter().chain([floor([0, 0], "water"), newest.clone()]);
    let mut seeds = Vec::from_iter(chunks.map(|chunk| seed(RAW, bytes(&chunk))));
    for scheme in [GZIP, ZLIB, LZ4, EXTERNAL + ZLIB] {
        seeds.push(seed(scheme, compress(scheme % EXTERNAL, &bytes(&newest))));
    }
    let stored = |at| (at, RAW, bytes(&chunk(at, vec![uniform(0, nbt!({ "Name": "glass" }))])));
    seeds.push(seed(WHOLE_FILE, region_of(&[stored([0, 0]), stored([1, 0])])));
    seeds
}
