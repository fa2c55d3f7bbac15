//! Telling whether an import is still of the same world, with the same options.

use std::fs::File;
use std::hash::Hasher;
use std::io::Read;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use siphasher::sip::SipHasher13;

use crate::{WorldOptions, recipe};

/// A text that changes when any of these files does, and not when they are moved. It covers their
/// names, sizes and times, and their first 8 KiB, where a region lists its chunks.
///
/// An unfinished import keeps it on disk, so the hash and its bytes are fixed here, and a test pins
/// them. A number is little-endian, and 8 bytes of 0 or 1 say whether an optional part follows.
pub(crate) fn of_files(files: &[PathBuf]) -> String {
    let mut hash = SipHasher13::new();
    for path in files {
        // What cannot be read is for the reader to report.
        let facts = path.metadata().ok().filter(|facts| facts.is_file());
        let mut start = Vec::new();
        // Closing a save would drop the locks that this process has on it.
        if facts.is_some() && !recipe::is_save(path) {
            let _ = File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
        }
        let optional = |part: Option<Vec<u8>>| {
            [&u64::from(part.is_some()).to_le_bytes(), &*part.unwrap_or_default()].concat()
        };
        let counted = |bytes: &[u8]| [&(bytes.len() as u64).to_le_bytes(), bytes].concat();
        let size_and_time = facts.map(|facts| {
            let age = facts.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            let time = age.map(|age| {
                [&age.as_secs().to_le_bytes()[..], &age.subsec_nanos().to_le_bytes()].concat()
            });
            [&facts.len().to_le_bytes(), &*optional(time)].concat()
        });
        let name = path.file_name().map(|name| counted(name.as_encoded_bytes()));
        hash.write(&[optional(name), optional(size_and_time), counted(&start)].concat());
    }
    format!("{:016x}", hash.finish())
}

/// The options as a user would type them. `--skip-damaged` is left out: an import that stopped at
/// a damaged chunk may go on with it.
pub(crate) fn of_options(options: &WorldOptions) -> String {
    let WorldOptions {
        seed,
        solid,
        region,
        dimension,
        finished_only,
        skip_damaged: _,
        height_scale,
        cell_size,
    } = options;
    let (usual, corners) = (WorldOptions::default(), region.unwrap_or_default());
    let corners = [corners.min.0.to_array(), corners.max.0.to_array()].concat();
    let corners = Vec::from_iter(corners.iter().map(i64::to_string)).join(",");
    let flags = [
        (*seed != usual.seed, format!("--seed {seed}")),
        (*solid, "--solid".into()),
        (region.is_some(), format!("--region {corners}")),
        (*dimension != usual.dimension, format!("--dimension {dimension}")),
        (*finished_only, "--finished-only".into()),
        (*height_scale != usual.height_scale, format!("--height-scale {height_scale}")),
        (*cell_size != usual.cell_size, format!("--cell-size {cell_size}")),
    ];
    let given = Vec::from_iter(flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)));
    if given.is_empty() { "the defaults".into() } else { given.join(" ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_of_a_file_is_the_same_in_every_build() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r.0.0.mca");
        std::fs::write(&path, "blocks").unwrap();
        let time = UNIX_EPOCH + std::time::Duration::new(1_700_000_000, 5000);
        File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        assert_eq!(of_files(&[path, "lost.mca".into()]), "c043c80cd0c04f24");
    }
}
