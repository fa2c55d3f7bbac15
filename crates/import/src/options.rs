//! The choices that a caller has in how a world is read.

use std::fmt;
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
    /// Leaves out the Minecraft chunks that the game has not finished generating.
    pub finished_only: bool,
    /// Lists the Minecraft chunks that cannot be read in a warning, instead of failing.
    pub skip_damaged: bool,
    /// Blocks of height for each unit of a heightmap's values. 1 by default.
    pub height_scale: f64,
    /// Blocks across each pixel of a heightmap. 1 by default.
    pub cell_size: f64,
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
            finished_only: false,
            skip_damaged: false,
            height_scale: 1.0,
            cell_size: 1.0,
            downsample: Downsample::default(),
            region: None,
        }
    }
}

impl ImportOptions {
    pub(crate) fn check(&self) -> Result<(), ImportError> {
        let scales = [("--height-scale", self.height_scale), ("--cell-size", self.cell_size)];
        match scales.into_iter().find(|(_, value)| !(1e-4..=1e6).contains(value)) {
            Some((flag, value)) => Err(ImportError::InvalidOption(format!(
                "{flag} must be a number from 0.0001 to 1000000, not {value:?}"
            ))),
            None => Ok(()),
        }
    }

    /// Whether any of these blocks may be needed.
    pub(crate) fn wants(&self, blocks: BlockBox) -> bool {
        self.region.is_none_or(|region| !region.intersection(blocks).is_empty())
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
