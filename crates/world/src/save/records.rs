//! The parts of a save that are JSON: the source's recipe, the materials and the player.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb, Surface};
use flate2::{Crc, CrcWriter};
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::SaveFault;

/// How to make the world under the edits again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Where the world's blocks come from.
    #[serde(flatten)]
    pub origin: Origin,
    /// Whether every block is opaque.
    pub solid: bool,
    /// The crop: its lowest block, and its exclusive upper corner.
    pub region: Option<[[i64; 3]; 2]>,
}

/// Options as members of a JSON object. A key is the option's name, with `_` in place of `-`.
pub type Members = serde_json::Map<String, serde_json::Value>;

/// Where a world's blocks come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// A built-in world.
    Generated {
        /// The world's name.
        name: String,
        /// The version of its generator.
        version: u32,
        /// The seed, and any other option of generated worlds.
        #[serde(flatten)]
        options: Members,
    },
    /// A file or a folder, which the save does not hold.
    Imported {
        /// The path at which the save last found it.
        path: PathBuf,
        /// The [`fingerprint`] of the file or folder.
        fingerprint: String,
        /// The options of the readers.
        #[serde(flatten)]
        options: Members,
    },
    /// The save itself, which holds every node.
    Stored,
    /// Another origin, repeated without end. It needs format 2.
    Tiled {
        /// What is repeated.
        of: Box<Origin>,
    },
    /// A part of another origin, repeated without end and mirrored. It needs format 3.
    Mirrored {
        /// What the part is cut from.
        of: Box<Origin>,
        /// The part, in the form of [`Recipe::region`]. `None` is the largest without gaps.
        part: Option<[[i64; 3]; 2]>,
    },
    /// Heights that are read as a landscape, which the save does not hold. It needs format 2.
    Landscape {
        /// The file or folder.
        path: PathBuf,
        /// A hash of the contents of the landscape's files.
        fingerprint: String,
        /// The version of the rules that turn heights into blocks.
        version: u32,
        /// The options that were given, by name.
        options: BTreeMap<String, String>,
        /// A hash of the zoom, column and row that each map tile's path gave it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tile_addresses: Option<String>,
        /// The [`fingerprint`] of the colour map.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        colour_map_fingerprint: Option<String>,
        /// Where the heights lie, in the form that their reader gives. Version 1 has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        placement: Option<serde_json::Value>,
    },
}

impl Origin {
    /// What is repeated if it is tiled, and else itself.
    pub fn untiled(&self) -> &Self {
        if let Self::Tiled { of } | Self::Mirrored { of, .. } = self { of } else { self }
    }

    /// Whether it repeats another origin.
    pub fn is_tiled(&self) -> bool {
        matches!(self, Self::Tiled { .. } | Self::Mirrored { .. })
    }

    /// The oldest format of save that can hold it.
    pub(super) fn oldest_format(&self) -> u32 {
        match self {
            Self::Generated { .. } | Self::Imported { .. } => 1,
            Self::Stored | Self::Tiled { .. } | Self::Landscape { .. } => 2,
            Self::Mirrored { .. } => 3,
        }
    }
}

/// Where the player was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPlayer {
    /// The centre of the base of the player's box, in blocks.
    pub feet: [f64; 3],
    /// The unit direction of view.
    pub forward: [f64; 3],
    /// Whether gravity is off.
    pub flying: bool,
    /// The selected hotbar slot, from 0.
    pub slot: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedMaterial {
    class: String,
    colour: [u8; 3],
    texture: Option<String>,
    /// Older saves lack this and `is_minecraft`, which are then inferred from the material's name.
    is_canopy: Option<bool>,
    is_minecraft: Option<bool>,
    /// The liquid's id, the height and the depth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    surface: Option<(u16, i32, u8)>,
}

const CLASS_NAMES: [&str; 4] = ["opaque", "cutout", "glass", "liquid"];

impl SavedMaterial {
    pub(super) fn of(material: &Material) -> Self {
        let texture = material.texture.as_deref().map(Into::into);
        Self {
            class: CLASS_NAMES[material.class as usize].into(),
            colour: material.colour.0,
            texture,
            is_canopy: Some(material.is_canopy),
            is_minecraft: Some(material.is_minecraft),
            surface: material.surface.map(|one| (one.liquid.0, one.y, one.depth_blocks)),
        }
    }

    /// Converts this to the next material of a stored world's `table`. A stand-in's liquid must
    /// already be in the table.
    pub(super) fn next_of(&self, table: &MaterialTable, name: &str) -> Result<Material, SaveFault> {
        let mut material = self.material(name)?;
        if let Some((liquid, y, depth_blocks)) = self.surface {
            if !(1..=table.iter().len()).contains(&liquid.into()) {
                return Err(SaveFault::damaged(format!("{name} stands in for an unknown liquid")));
            }
            material.surface = Some(Surface { liquid: MaterialId(liquid), y, depth_blocks });
        }
        Ok(material)
    }

    pub(super) fn material(&self, name: &str) -> Result<Material, SaveFault> {
        let class = CLASS_NAMES.iter().position(|class| *class == self.class);
        let class =
            class.ok_or_else(|| SaveFault::damaged(format!("{name} has no known class")))?;
        let mut material = Material::new(name, Class::ALL[class], Srgb(self.colour));
        material.texture = self.texture.clone().map(Into::into);
        material.is_canopy = self.is_canopy.unwrap_or(name.ends_with("_canopy"));
        material.is_minecraft = self.is_minecraft.unwrap_or(name.starts_with("minecraft:"));
        Ok(material)
    }
}

fn checksum(json: &str) -> u32 {
    let mut crc = Crc::new();
    crc.update(json.as_bytes());
    crc.sum()
}

pub(super) fn write(db: &Connection, name: &str, value: &impl Serialize) -> Result<(), SaveFault> {
    let json = serde_json::to_string(value).map_err(|e| SaveFault::System(e.to_string()))?;
    db.execute("REPLACE INTO records VALUES (?, ?, ?)", (name, &json, checksum(&json)))?;
    Ok(())
}

pub(super) fn has(db: &Connection, name: &str) -> Result<bool, SaveFault> {
    Ok(db.prepare("SELECT 1 FROM records WHERE name = ?")?.exists([name])?)
}

pub(super) fn read<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<T, SaveFault> {
    let select = "SELECT json, crc32 FROM records WHERE name = ?";
    let row = db.query_row(select, [name], |row| <(String, u32)>::try_from(row)).optional()?;
    match row {
        Some((json, crc)) if crc == checksum(&json) => serde_json::from_str(&json)
            .map_err(|cause| SaveFault::damaged(format!("its {name} cannot be read: {cause}"))),
        Some(_) => Err(SaveFault::damaged(format!("its {name} fails its checksum"))),
        None => Err(SaveFault::damaged(format!("its {name} is missing"))),
    }
}

/// A short hash that changes when an imported world does.
///
/// A file is hashed whole. For a folder, only the name, size and header of each region file are
/// hashed, since Minecraft updates that header on every write.
pub fn fingerprint(path: &Path) -> io::Result<String> {
    fn add(path: &Path, depth: u32, crc: &mut CrcWriter<io::Sink>) -> io::Result<u64> {
        if depth == 0 && !path.is_dir() {
            return io::copy(&mut File::open(path)?, crc);
        }
        let has_extension = |end| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(end));
        if path.is_file() && ["mca", "mcc"].into_iter().any(has_extension) {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            io::copy(&mut name.chain(File::open(path)?.take(8192)), crc)?;
            return Ok(path.metadata()?.len());
        } else if !path.is_dir() || depth > 4 {
            return Ok(0);
        }
        let entries = path.read_dir()?.map(|entry| entry.map(|entry| entry.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().map(|entry| add(entry, depth + 1, crc)).sum()
    }
    let mut crc = CrcWriter::new(io::sink());
    let bytes = add(path, 0, &mut crc)?;
    Ok(format!("{bytes}-{:08x}", crc.crc().sum()))
}
