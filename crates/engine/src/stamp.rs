//! Telling whether an import is still of the same world, with the same options.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::PathBuf;

use crate::{WorldOptions, recipe};

/// A text that changes when any of these files does, and not when they are moved. It covers their
/// names, sizes and times, and their first 8 KiB, where a region lists its chunks.
pub(crate) fn of_files(files: &[PathBuf]) -> String {
    let mut hash = DefaultHasher::new();
    for path in files {
        // What cannot be read is for the reader to report.
        let facts = path.metadata().ok().filter(|facts| facts.is_file());
        let mut start = Vec::new();
        // Closing a save would drop the locks that this process has on it.
        if facts.is_some() && !recipe::is_save(path) {
            let _ = File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
        }
        let facts = facts.map(|facts| (facts.len(), facts.modified().ok()));
        (path.file_name(), facts, start).hash(&mut hash);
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
