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
    /// Where its blocks come from.
    #[serde(flatten)]
    pub origin: Origin,
    /// Whether every block is opaque.
    pub solid: bool,
    /// The lowest block that is kept of it, and the first that is not.
    pub region: Option<[[i64; 3]; 2]>,
}

/// Where a world's blocks come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// A built-in world.
    Generated {
        /// Its name.
        name: String,
        /// The version of its generator.
        version: u32,
        /// Its seed.
        seed: u64,
    },
    /// A file or a folder, which the save does not hold.
    Imported {
        /// Where it was.
        path: PathBuf,
        /// Its [`fingerprint`].
        fingerprint: String,
        /// The dimension of a Minecraft world.
        dimension: String,
        /// Whether unfinished Minecraft chunks are left out.
        finished_only: bool,
        /// Whether damaged Minecraft chunks are left out.
        skip_damaged: bool,
        /// Blocks of height for each unit of a heightmap.
        height_scale: f64,
        /// Blocks for each pixel of a heightmap.
        cell_size: f64,
    },
    /// The save itself, which holds every node.
    Stored,
    /// Another, repeated without end. It needs format 2.
    Tiled {
        /// What is repeated.
        of: Box<Origin>,
    },
    /// Heights that are read as a landscape, which the save does not hold. It needs format 2.
    #[doc(hidden)]
    Landscape {
        /// The file or folder.
        path: PathBuf,
        /// A short text that changes when any of its files does.
        fingerprint: String,
        /// The version of the rules that turn heights into blocks.
        version: u32,
        /// The options that were given, by name.
        options: BTreeMap<String, String>,
    },
}

impl Origin {
    /// What is repeated if it is tiled, and else itself.
    pub fn untiled(&self) -> &Self {
        if let Self::Tiled { of } = self { of } else { self }
    }
}

/// Where the player was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPlayer {
    /// The middle of the soles, in blocks.
    pub feet: [f64; 3],
    /// The unit direction of view.
    pub forward: [f64; 3],
    /// Whether gravity is off.
    pub flying: bool,
    /// The chosen building block, from 0.
    pub slot: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedMaterial {
    class: String,
    colour: [u8; 3],
    texture: Option<String>,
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
            surface: material.surface.map(|one| (one.liquid.0, one.y, one.depth_blocks)),
        }
    }

    /// The next material of a stored world's `table`, which may stand in for a liquid.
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

/// A short text that changes when an imported world does.
///
/// A file is read whole. Of a folder, it takes the name, the size and the table of each region
/// file: the game stamps that table whenever it writes a chunk.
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
