//! Stamps, by which a resumed import checks that its source files and options have not changed.

use std::fs::File;
use std::hash::Hasher;
use std::io::Read;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use farfield_options::OptionSet;
use siphasher::sip::SipHasher13;

use crate::{WorldOptions, recipe};

/// A stamp that changes when any of these files does, but not when they are moved. It covers their
/// names, sizes and times, and their first 8 KiB, where a region file lists its Minecraft chunks.
///
/// Unfinished imports keep the stamp on disk, so its encoding is fixed, and a test pins it. Numbers
/// are little-endian, and an 8-byte 0 or 1 says whether an optional part follows.
pub(crate) fn of_files(files: &[PathBuf]) -> String {
    let mut hash = SipHasher13::new();
    for path in files {
        // Errors are ignored here, because the format's reader reports them.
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

/// The options as a user would type them. `--skip-damaged` is left out, so that an import which
/// stopped at a damaged Minecraft chunk can be resumed with that flag.
pub(crate) fn of_options(options: &WorldOptions) -> String {
    let given = options.given(0).into_iter().filter(|(name, _)| *name != "skip-damaged");
    let flag = |(name, text)| format!("--{name} {text}").trim_end_matches(" true").to_owned();
    let given = Vec::from_iter(given.map(flag));
    if given.is_empty() { "the defaults".into() } else { given.join(" ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_of_options_is_as_unfinished_imports_hold_it() {
        let mut options = WorldOptions::default();
        options.skip_damaged = true;
        assert_eq!(of_options(&options), "the defaults");
        for (name, text) in [("cell-size", "2.5"), ("solid", "true"), ("region", "-1,0,0,1,2,3")] {
            options.set(name, text).unwrap();
        }
        assert_eq!(of_options(&options), "--solid --region -1,0,0,1,2,3 --cell-size 2.5");
    }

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
