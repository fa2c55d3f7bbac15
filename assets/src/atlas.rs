//! Cutting the embedded picture into tiles, and finding them by a texture's name.

use std::collections::BTreeMap;
use std::io::Cursor;

use serde::Deserialize;

/// Texels along each side of a tile.
pub const TILE_TEXELS: usize = 16;

/// One face's picture in sRGB with alpha, top row first.
pub type Tile = [[u8; 4]; TILE_TEXELS * TILE_TEXELS];

/// Tiles, and the textures that are made of them.
#[derive(Clone, Debug)]
pub struct Atlas {
    tiles: Vec<Tile>,
    textures: BTreeMap<String, Faces>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Faces {
    top: u16,
    side: u16,
    bottom: u16,
}

impl Atlas {
    /// The atlas that is built into the program.
    pub fn builtin() -> Self {
        let textures = toml::from_slice(include_bytes!("../blocks.toml"));
        Self {
            tiles: cut(include_bytes!("../atlas.png")).expect("atlas.png is valid"),
            textures: textures.expect("blocks.toml is valid"),
        }
    }

    /// Every tile, by number.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The numbers of a texture's top, side and bottom tiles.
    pub fn texture(&self, name: &str) -> Option<[u16; 3]> {
        self.textures.get(name).map(|faces| [faces.top, faces.side, faces.bottom])
    }
}

/// The tiles of a picture, row by row. Blank tiles that pad its last row are left out.
fn cut(file: &[u8]) -> Result<Vec<Tile>, png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info()?;
    assert_eq!(reader.output_color_type(), (png::ColorType::Rgba, png::BitDepth::Eight));
    let width = reader.info().width as usize;
    let mut texels = vec![[0; 4]; width * reader.info().height as usize];
    reader.next_frame(texels.as_flattened_mut())?;
    let mut tiles: Vec<Tile> = Vec::new();
    for band in texels.chunks_exact(width * TILE_TEXELS) {
        tiles.extend((0..width).step_by(TILE_TEXELS).map(|left| {
            std::array::from_fn(|n| band[n / TILE_TEXELS * width + left + n % TILE_TEXELS])
        }));
    }
    while tiles.pop_if(|tile| tile.iter().all(|texel| *texel == [0; 4])).is_some() {}
    Ok(tiles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textures_use_every_tile_and_no_other() {
        let atlas = Atlas::builtin();
        let mut used: Vec<_> =
            atlas.textures.keys().flat_map(|name| atlas.texture(name).unwrap()).collect();
        used.sort_unstable();
        used.dedup();
        assert_eq!(used, Vec::from_iter(0..atlas.tiles().len() as u16));
        assert_eq!(atlas.texture("no such texture"), None);
    }

    #[test]
    fn grass_is_green_above_and_dirt_below() {
        let atlas = Atlas::builtin();
        let [top, side, bottom] = atlas.texture("grass").unwrap();
        let greens = |tile: u16| atlas.tiles()[usize::from(tile)].map(|[r, g, ..]| g > r);
        assert_eq!(greens(top), [true; 256]);
        assert_eq!(greens(side)[..TILE_TEXELS], [true; TILE_TEXELS]);
        assert_eq!(greens(side)[128..], [false; 128]);
        assert_eq!(atlas.texture("dirt"), Some([bottom; 3]));
    }

    #[test]
    fn a_quarter_of_leaves_is_holes_that_filter_to_green() {
        let atlas = Atlas::builtin();
        let leaves = atlas.tiles()[usize::from(atlas.texture("leaves").unwrap()[0])];
        assert!((56..=72).contains(&leaves.iter().filter(|texel| texel[3] == 0).count()));
        assert!(leaves.iter().all(|[r, g, b, _]| g > r && g > b));
    }
}
