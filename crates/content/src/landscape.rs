//! What a save records of a landscape: where its heights are, and how they were read.

use std::hash::Hasher;
use std::io;
use std::path::{Path, PathBuf, absolute};

use farfield_import::{Location, Placement, Reading, landscape_files, side_files, tile_address};
use farfield_options::{OptionSet, tags};
use farfield_world::{Origin, fingerprint};
use siphasher::sip::SipHasher13;

use crate::WorldOptions;

/// The version of the rules that turn heights into blocks. Raise it whenever the same heights give
/// different heights or water in blocks, and keep the earlier rules for the saves that name them. A
/// test of `farfield-import` pins them.
pub(crate) const VERSION: u32 = 2;
pub(crate) const COLOUR_MAP: &str = "colour-map";

/// The hashes that identify a landscape's files.
pub(crate) struct Identity {
    /// A hash of the name and the content of each file.
    pub(crate) fingerprint: String,
    /// A hash of each map tile's zoom, column and row, which come from its path. `None` if there
    /// are no map tiles.
    pub(crate) tile_addresses: Option<String>,
}

impl Identity {
    /// Hashes a world's files, or returns `None` if they are not a landscape.
    pub(crate) fn of(world: Location<'_>, options: &WorldOptions) -> io::Result<Option<Self>> {
        let Some(files) = landscape_files(world, options) else { return Ok(None) };
        let (mut contents, mut addresses) = (SipHasher13::new(), None);
        for file in files {
            // An SRTM tile's name says where it lies.
            contents.write(file.file_name().unwrap_or_default().as_encoded_bytes());
            contents.write(fingerprint(&file)?.as_bytes());
            // A save's placement holds what the other side files say, and viewers rewrite those.
            let is_mask =
                |side: &PathBuf| side.extension().is_some_and(|it| it.eq_ignore_ascii_case("msk"));
            if !matches!(world.reading, Reading::Version1)
                && let Some(mask) = side_files(&file).into_iter().find(is_mask)
            {
                contents.write(fingerprint(&mask)?.as_bytes());
            }
            if let Some(address) = tile_address(world, &file, options) {
                let hash = addresses.get_or_insert_with(SipHasher13::new);
                hash.write(address.map(u32::to_le_bytes).as_flattened());
            }
        }
        let text = |hash: SipHasher13| format!("{:016x}", hash.finish());
        Ok(Some(Self { fingerprint: text(contents), tile_addresses: addresses.map(text) }))
    }
}

/// The placement that a save's origin records, if it has one.
pub(crate) fn placement(origin: &Origin) -> Result<Option<Placement>, String> {
    let Origin::Landscape { version: VERSION, placement, .. } = origin else { return Ok(None) };
    let placement = serde_json::from_value(placement.clone().unwrap_or_default());
    placement.map(Some).map_err(|cause| format!("its placement cannot be read: {cause}"))
}

/// How the files of a save's origin are read. `placement` is what [`placement`] gave for it.
pub(crate) fn reading<'a>(origin: &Origin, placement: Option<&'a Placement>) -> Reading<'a> {
    match origin {
        Origin::Landscape { version: 1, .. } => Reading::Version1,
        _ => placement.map_or(Reading::Fresh, Reading::Recorded),
    }
}

/// The origin of the world at `name`, if it is read as a landscape.
pub(crate) fn origin(
    name: &Path,
    options: &WorldOptions,
    reading: Reading<'_>,
) -> io::Result<Option<Origin>> {
    let Some(identity) = Identity::of(Location { reading, ..name.into() }, options)? else {
        return Ok(None);
    };
    let placement = if let Reading::Recorded(placement) = reading { Some(placement) } else { None };
    let mut options = options.clone();
    options.colour_map = options.colour_map.map(absolute).transpose()?;
    let colour_map_fingerprint = options.colour_map.as_deref().map(fingerprint).transpose()?;
    let given = options.given(tags::HEIGHTS).into_iter();
    Ok(Some(Origin::Landscape {
        path: absolute(name)?,
        fingerprint: identity.fingerprint,
        version: if matches!(reading, Reading::Version1) { 1 } else { VERSION },
        options: given.map(|(name, text)| (name.into(), text)).collect(),
        tile_addresses: identity.tile_addresses,
        colour_map_fingerprint,
        placement: placement.map(serde_json::to_value).transpose()?,
    }))
}
