//! The options of a world. Each is declared here and nowhere else.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use farfield_options::{Named, Params, Value, named, options, text};
use farfield_storage::{BlockBox, Downsample};

use crate::ImportError;

pub(crate) const DEFAULT_RESOLUTION: u32 = 1024;
/// A block of a point cloud is a Morton code of 21 bits on each axis.
const RESOLUTIONS: RangeInclusive<u32> = 1..=1 << 21;

options! {
    /// How to make or read a world. A tag says which kind of world an option applies to.
    pub struct WorldOptions {
        /// The seed of a generated world
        "seed" "N" [SCENE GENERATED] seed: u64 = 0, text::seed;
        /// Make every block but air an opaque cube
        "solid" "" [SCENE] solid: bool = false, text::switch;
        /// Keep this box, upper bounds exclusive, with air outside
        "region" "X0,Y0,Z0,X1,Y1,Z1" [SCENE] region: Option<BlockBox> = None, BlockBox::parse;
        /// Minecraft: overworld, nether, end, or MOD:NAME
        "dimension" "NAME" [SCENE MINECRAFT] dimension: Dimension = Dimension::Overworld, Dimension::parse;
        /// Minecraft: leave out Minecraft chunks that were not fully generated
        "finished-only" "" [SCENE MINECRAFT RARE] finished_only: bool = false, text::switch;
        /// Minecraft: skip Minecraft chunks that cannot be read, and list them
        "skip-damaged" "" [SCENE MINECRAFT RARE] skip_damaged: bool = false, text::switch;
        /// Minecraft: no biome tints, and no fences or other thin supports
        "plain-blocks" "" [SCENE MINECRAFT RARE] plain_blocks: bool = false, text::switch;
        /// Heights: blocks for each metre, or for each step of grey
        "height-scale" "BLOCKS" [SCENE HEIGHTS] height_scale: f64 = 1.0, text::SCALE;
        /// Heights: the width of each sample, interpolated (default: the file's metres, or 1)
        "cell-size" "BLOCKS" [SCENE HEIGHTS] cell_size: Option<f64> = None => 1.0, text::SCALE;
        /// Heights: fill with water below this (default: 0, or no sea on a grey PNG)
        "sea-level" "Y" [SCENE LANDSCAPE] sea_level: Option<f64> = None, -1e9..=1e9;
        /// Heights: how RGB encodes metres, terrain-rgb or terrarium
        "encoding" "NAME" [SCENE LANDSCAPE] encoding: Option<Encoding> = None, Encoding::parse;
        /// Heights: a PNG, JPEG or TIFF to drape over the land
        "colour-map" "FILE" [SCENE LANDSCAPE FILE TEXT] colour_map: Option<PathBuf> = None, text::path;
        /// Meshes and points: blocks along the longest side
        "resolution" "N" [SCENE FITTED] resolution: Option<u32> = None => DEFAULT_RESOLUTION, RESOLUTIONS;
        /// Meshes and points: the upward axis, y or z (default: z for LAS, LAZ and STL, or else y)
        "up" "AXIS" [SCENE FITTED] up: Option<Up> = None, Up::parse;
        /// Arrays of floats: the least value that is a block (default: 0.5, or the middle of a wider range)
        "threshold" "X" [SCENE ARRAY] threshold: Option<f64> = None, -1e15..=1e15;
        /// How coarse cells are made from blocks: coverage, majority or any
        "downsample" "NAME" [RARE] downsample: Downsample = Downsample::Coverage, Downsample::parse;
        /// Repeat a bounded world without end along X and Z, each side rounded up to a power of two
        "tile" "" [SCENE] tile: bool = false, text::switch;
        /// With --tile: repeat the largest part without gaps, mirrored so that edges meet
        "seamless" "" [SCENE] seamless: bool = false, text::switch;
        /// A value for a plug-in; may be repeated
        "param" "NAME=VALUE" [TEXT RARE] params: Params = Params::default(), Params::parse;
    }
}

impl WorldOptions {
    /// Fails if a field was set to a value that the readers cannot use.
    pub(crate) fn check(&self) -> Result<(), ImportError> {
        if let Some(level) = self.sea_level.filter(|level| !(-1e9..=1e9).contains(level)) {
            let why = format!("--sea-level must be within 1000000000 of zero, not {level:?}");
            return Err(ImportError::InvalidOption(why));
        }
        if let Some(resolution) = self.resolution.filter(|it| !RESOLUTIONS.contains(it)) {
            let why =
                format!("--resolution must be from 1 to {}, not {resolution}", RESOLUTIONS.end());
            return Err(ImportError::InvalidOption(why));
        }
        let scales = [("--height-scale", self.height_scale), ("--cell-size", self.pixel_blocks())];
        match scales.into_iter().find(|(_, value)| !(1e-4..=1e6).contains(value)) {
            Some((flag, value)) => Err(ImportError::InvalidOption(format!(
                "{flag} must be a number from 0.0001 to 1000000, not {value:?}"
            ))),
            None => Ok(()),
        }
    }

    /// The width of a pixel in a heightmap, which has no scale of its own.
    pub(crate) fn pixel_blocks(&self) -> f64 {
        self.cell_size.unwrap_or(1.0)
    }

    /// Whether a reader needs any of these blocks. With `--tile` it needs them all, whatever
    /// `--region` is.
    pub(crate) fn wants(&self, blocks: BlockBox) -> bool {
        self.tile || self.region.is_none_or(|region| !region.intersection(blocks).is_empty())
    }
}

named! {
    /// How a map tile encodes metres in red, green and blue.
    #[derive(Hash)]
    #[non_exhaustive]
    pub enum Encoding {
        /// Mapbox's: tenths of a metre, from −10,000.
        TerrainRgb = "terrain-rgb",
        /// Mapzen's: 256ths of a metre, from −32,768.
        Terrarium = "terrarium",
    }
}

named! {
    /// The axis that points up in the file of a mesh or a point cloud.
    pub enum Up {
        /// As in farfield, so coordinates are kept.
        Y = "y",
        /// The file's (x, y, z) becomes (x, z, −y).
        Z = "z",
    }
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

/// One of the separate spaces of a Minecraft world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// The ordinary world.
    Overworld,
    /// The Nether.
    Nether,
    /// The End.
    End,
    /// A mod's dimension, named `MOD:NAME` or after its folder, such as `DIM7`.
    Modded(String),
}

impl Dimension {
    pub(crate) const VANILLA: [Self; 3] = [Self::Overworld, Self::Nether, Self::End];

    /// Reads `overworld`, `nether` or `end`, the game's own name for one of them, such as
    /// `minecraft:the_nether`, or the name of a mod's dimension.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let name = lower.trim_start_matches("minecraft:").trim_start_matches("the_");
        let is_modded = lower.contains(':') || lower.starts_with("dim");
        let vanilla = Self::VANILLA.into_iter().find(|one| one.to_string() == name);
        vanilla.or(is_modded.then(|| Self::Modded(text.into()))).ok_or_else(|| {
            format!(
                "there is no dimension {text:?}; choose overworld, nether or end, or a mod's as \
                 MOD:NAME or DIM7"
            )
        })
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Overworld => "overworld",
            Self::Nether => "nether",
            Self::End => "end",
            Self::Modded(name) => name,
        })
    }
}

impl Value for Dimension {
    fn text(&self) -> Option<String> {
        Some(self.to_string())
    }
}
