//! The choices that a caller has in how a world is read.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use farfield_options::Named;
use farfield_storage::{BlockBox, Downsample};

use crate::ImportError;

/// How to read a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Makes every block that is not air an opaque cube, and leaves none out.
    pub solid: bool,
    /// Which part of a Minecraft world folder to read.
    pub dimension: Dimension,
    /// A mod's dimension to read in its place, as `MOD:NAME` or as a folder such as `DIM7`.
    pub mod_dimension: Option<String>,
    /// Leaves out the Minecraft chunks that the game has not finished generating.
    pub finished_only: bool,
    /// Lists the Minecraft chunks that cannot be read in a warning, instead of failing.
    pub skip_damaged: bool,
    /// Blocks of height for each unit of a heightmap's values, or for each metre. 1 by default.
    pub height_scale: f64,
    /// Blocks across each pixel of a heightmap. At the default of 1, an elevation model keeps its own.
    pub cell_size: f64,
    /// Makes a `cell_size` of 1 hold for an elevation model too.
    pub overrides_cell_size: bool,
    /// The height in blocks below which there is water. An elevation model has 0 by default.
    pub sea_level: Option<f64>,
    /// How the colours of a picture hold heights.
    pub encoding: Option<Encoding>,
    /// A picture to drape over a heightmap or an elevation model.
    pub colour_map: Option<PathBuf>,
    /// How coarse cells are made.
    pub downsample: Downsample,
    /// A hint that data wholly outside this box may be skipped. The caller still crops.
    pub region: Option<BlockBox>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            solid: false,
            dimension: Dimension::default(),
            mod_dimension: None,
            finished_only: false,
            skip_damaged: false,
            height_scale: 1.0,
            cell_size: 1.0,
            overrides_cell_size: false,
            sea_level: None,
            encoding: None,
            colour_map: None,
            downsample: Downsample::default(),
            region: None,
        }
    }
}

impl ImportOptions {
    pub(crate) fn check(&self) -> Result<(), ImportError> {
        if let Some(level) = self.sea_level.filter(|level| !(-1e9..=1e9).contains(level)) {
            let why = format!("--sea-level must be within 1000000000 of zero, not {level:?}");
            return Err(ImportError::InvalidOption(why));
        }
        let scales = [("--height-scale", self.height_scale), ("--cell-size", self.cell_size)];
        match scales.into_iter().find(|(_, value)| !(1e-4..=1e6).contains(value)) {
            Some((flag, value)) => Err(ImportError::InvalidOption(format!(
                "{flag} must be a number from 0.0001 to 1000000, not {value:?}"
            ))),
            None => Ok(()),
        }
    }

    /// The cell size, unless it is left to the file.
    pub(crate) fn given_cell_size(&self) -> Option<f64> {
        (self.overrides_cell_size || self.cell_size != 1.0).then_some(self.cell_size)
    }

    /// Whether any of these blocks may be needed.
    pub(crate) fn wants(&self, blocks: BlockBox) -> bool {
        self.region.is_none_or(|region| !region.intersection(blocks).is_empty())
    }
}

/// How the red, green and blue of a map tile hold metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapbox's: tenths of a metre, from −10,000.
    TerrainRgb,
    /// Mapzen's: 256ths of a metre, from −32,768.
    Terrarium,
}

impl Named for Encoding {
    const ALL: &'static [(&'static str, Self)] =
        &[("terrain-rgb", Self::TerrainRgb), ("terrarium", Self::Terrarium)];
}

impl Encoding {
    pub(crate) fn metres(self, [red, green, blue]: [u8; 3]) -> f64 {
        let number = f64::from(u32::from_be_bytes([0, red, green, blue]));
        match self {
            Self::TerrainRgb => number / 10.0 - 10_000.0,
            Self::Terrarium => number / 256.0 - 32_768.0,
        }
    }
}

/// One of the three spaces of a Minecraft world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// The ordinary world.
    #[default]
    Overworld,
    /// The Nether.
    Nether,
    /// The End.
    End,
}

impl Named for Dimension {
    const ALL: &'static [(&'static str, Self)] =
        &[("overworld", Self::Overworld), ("nether", Self::Nether), ("end", Self::End)];
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dimension {
    type Err = ImportError;

    /// Takes `overworld`, `nether` and `end`, and the game's own names such as
    /// `minecraft:the_nether`.
    fn from_str(text: &str) -> Result<Self, ImportError> {
        let name = text.to_ascii_lowercase();
        let name = name.trim_start_matches("minecraft:").trim_start_matches("the_");
        Self::parse(name).map_err(|_| {
            ImportError::InvalidOption(format!(
                "there is no dimension {text:?}; choose overworld, nether or end"
            ))
        })
    }
}
