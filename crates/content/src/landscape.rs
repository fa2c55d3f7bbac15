//! What a save keeps of a landscape: where its heights are, and how they were read.

use std::hash::Hasher;
use std::io;
use std::path::{Path, absolute};

use farfield_import::landscape_files;
use farfield_world::{Origin, fingerprint};
use siphasher::sip::SipHasher13;

use crate::WorldOptions;

/// It changes whenever the same heights give other blocks. A test of `farfield-import` pins them.
pub(crate) const VERSION: u32 = 1;
pub(crate) const COLOUR_MAP: &str = "colour-map";
const OPTIONS: [&str; 5] = ["height-scale", "cell-size", "sea-level", "encoding", COLOUR_MAP];

/// The origin of the world at `name`, if it is read as a landscape.
pub(crate) fn origin(name: &Path, options: &WorldOptions) -> io::Result<Option<Origin>> {
    let Some(files) = landscape_files(name, &options.for_import()) else { return Ok(None) };
    let mut hash = SipHasher13::new();
    for file in files {
        // A tile's name says where it lies.
        hash.write(file.file_name().unwrap_or_default().as_encoded_bytes());
        hash.write(fingerprint(&file)?.as_bytes());
    }
    let colour_map = options.colour_map.as_deref().map(absolute).transpose()?;
    let given = WorldOptions { colour_map, ..options.clone() }.given();
    let given = given.into_iter().filter(|(name, _)| OPTIONS.contains(name));
    Ok(Some(Origin::Landscape {
        path: absolute(name)?,
        fingerprint: format!("{:016x}", hash.finish()),
        version: VERSION,
        options: given.map(|(name, text)| (name.into(), text)).collect(),
    }))
}
