//! Parses the TOML file that maps names to tiles.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { top = 0, side = 1, bottom = 2 } or { all = 3 }"
)]
struct Faces {
    all: Option<u16>,
    top: Option<u16>,
    side: Option<u16>,
    bottom: Option<u16>,
}

/// The top, side and bottom tile of each name.
pub(crate) type Blocks = BTreeMap<String, [u16; 3]>;

/// Parses a block list, in which every tile index must be below `tile_count`.
pub(crate) fn parse(file: &[u8], tile_count: usize) -> Result<Blocks, String> {
    let text = std::str::from_utf8(file).or(Err("it is not UTF-8 text"))?;
    let entries: BTreeMap<String, Faces> =
        toml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    if entries.is_empty() {
        return Err("it names no block. Write a line such as stone = { all = 0 }".into());
    }
    let resolve = |(name, faces): (String, Faces)| match [faces.top, faces.side, faces.bottom]
        .map(|tile| tile.or(faces.all))
    {
        [Some(top), Some(side), Some(bottom)]
            if usize::from(top.max(side).max(bottom)) < tile_count =>
        {
            Ok((name, [top, side, bottom]))
        }
        [Some(_), Some(_), Some(_)] => {
            Err(format!("\"{name}\" uses a tile beyond the atlas's last, {}", tile_count - 1))
        }
        _ => Err(format!(
            "\"{name}\" needs top, side and bottom, or all for those that it leaves out"
        )),
    };
    entries.into_iter().map(resolve).collect()
}
