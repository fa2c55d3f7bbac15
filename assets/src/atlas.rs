//! The texture atlas: its tiles, and which tiles each material shows.

use std::path::{Path, PathBuf};

use farfield_storage::{Material, MaterialTable};

use crate::blocks::{self, Blocks};
use crate::tiles::{self, Tile};

/// The largest atlas picture or block list that is read.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// A user's atlas picture or block list is invalid or unreadable.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct AtlasError {
    path: PathBuf,
    cause: String,
}

/// How a material is textured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    /// The indices of the top, side and bottom tiles.
    pub tiles: [u16; 3],
    /// The tiles are tinted so that this tile's average colour becomes the material's colour.
    /// `None` means no tint.
    pub tinted_from: Option<u16>,
}

/// The built-in tiles, followed by a user's, and the tables that map names to tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atlas {
    tiles: Vec<Tile>,
    textures: Blocks,
    /// The offset of the tile indices in `textures`, when a user's picture replaces the built-in
    /// one.
    texture_offset: u16,
    own_blocks: Blocks,
    files: [Option<PathBuf>; 2],
}

impl Atlas {
    /// The atlas that is built into the program.
    pub fn builtin() -> Self {
        let mut tiles = tiles::cut(include_bytes!("../atlas.png")).expect("atlas.png is valid");
        // Blank tiles pad its last row.
        while tiles.pop_if(|tile| tile.iter().all(|texel| *texel == [0; 4])).is_some() {}
        let textures = blocks::parse(include_bytes!("../blocks.toml"), tiles.len());
        let textures = textures.expect("blocks.toml is valid");
        Self { tiles, textures, texture_offset: 0, own_blocks: Blocks::new(), files: [None, None] }
    }

    /// The built-in atlas with a user's picture, a user's list of blocks, or both. A picture
    /// without a list must have the built-in layout.
    pub fn load(picture: Option<&Path>, blocks: Option<&Path>) -> Result<Self, AtlasError> {
        let mut atlas = Self {
            files: [picture, blocks].map(|path| path.map(Path::to_owned)),
            ..Self::builtin()
        };
        let (builtin, mut first) = (atlas.tiles.len(), 0);
        if let Some(path) = picture {
            atlas.tiles.extend(read(path, |file| match tiles::cut(file)? {
                own if blocks.is_none() && own.len() < builtin => Err(format!(
                    "it has {} tiles, and the built-in layout needs {builtin}. Say which block has which with --blocks",
                    own.len()
                )),
                own => Ok(own),
            })?);
            first = builtin as u16;
        }
        match blocks {
            Some(path) => {
                atlas.own_blocks =
                    read(path, |file| blocks::parse(file, atlas.tiles.len() - usize::from(first)))?;
                atlas.own_blocks.values_mut().flatten().for_each(|tile| *tile += first);
            }
            None => atlas.texture_offset = first,
        }
        Ok(atlas)
    }

    /// The paths of the user's picture and block list, if they were given.
    pub fn files(&self) -> &[Option<PathBuf>; 2] {
        &self.files
    }

    /// Every tile, by number.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The numbers of a built-in texture's top, side and bottom tiles.
    pub fn texture(&self, name: &str) -> Option<[u16; 3]> {
        self.textures.get(name).copied()
    }

    /// How `material` is textured, or `None` for flat colour.
    pub fn look(&self, material: &Material) -> Option<Look> {
        if let Some(&tiles) = material.lookup_names().find_map(|name| self.own_blocks.get(name)) {
            return Some(Look { tiles, tinted_from: None });
        }
        let tiles = self.texture(material.texture.as_deref()?)?;
        Some(Look {
            tiles: tiles.map(|tile| tile + self.texture_offset),
            tinted_from: Some(tiles[0]),
        })
    }

    /// The names in the user's list that match none of these materials or their textures.
    pub fn unused_names(&self, materials: &MaterialTable) -> Vec<&str> {
        let used = Vec::from_iter(materials.iter().flat_map(|(_, one)| one.lookup_names()));
        self.own_blocks.keys().map(String::as_str).filter(|name| !used.contains(name)).collect()
    }
}

fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, AtlasError> {
    use std::io::Read;
    let mut file = Vec::new();
    let parsed = match std::fs::File::open(path)
        .and_then(|open| open.take(MAX_FILE_BYTES + 1).read_to_end(&mut file))
    {
        Ok(bytes) if bytes as u64 > MAX_FILE_BYTES => Err("it is larger than 16 MiB".into()),
        Ok(_) => parse(&file),
        Err(error) => Err(error.to_string()),
    };
    parsed.map_err(|cause| AtlasError { path: path.into(), cause })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TILE_TEXELS;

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
    fn a_users_blocks_go_by_material_and_then_by_texture() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("blocks.toml");
        let load = |text: &str| {
            std::fs::write(&path, text).unwrap();
            Atlas::load(None, Some(&path)).map_err(|error| error.to_string())
        };
        let atlas = load("\u{feff}oak = { all = 3, top = 4 }\r\n[log]\r\nall = 5\r\n").unwrap();
        let material = |name: &str, texture: Option<&'static str>| {
            let mut material = Material::new(name, farfield_storage::Class::Opaque, <_>::default());
            (material.texture, material.is_minecraft) = (texture.map(Into::into), true);
            material
        };
        let look = |name, texture| {
            atlas.look(&material(name, texture)).map(|look| (look.tiles, look.tinted_from))
        };
        assert_eq!(look("minecraft:oak", Some("log")), Some(([4, 3, 3], None)));
        assert_eq!(look("birch", Some("log")), Some(([5; 3], None)));
        assert_eq!(look("mud", Some("dirt")), Some(([2; 3], Some(2))));
        assert_eq!(look("colour 7", None), None);
        let mut table = MaterialTable::default();
        table.add(material("birch", Some("log"))).unwrap();
        assert_eq!(atlas.unused_names(&table), ["oak"]);

        for (text, complaint) in [
            ("a = { all = 99 }", "beyond"),
            ("a = { top = 1 }", "needs"),
            ("", "no block"),
            ("\na = { tpo = 1 }", "line 2"),
        ] {
            let message = load(text).unwrap_err();
            assert!(message.contains(complaint) && message.contains("blocks.toml"), "{message}");
        }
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
