//! What a user may ask of a world.

use std::path::{Path, PathBuf};

use farfield_import::{Dimension, Encoding, ImportOptions, landscape_files};
use farfield_options::{Named, OptionSet, options, text};
use farfield_storage::{BlockBox, Downsample};

options! {
    /// How to make or read a world. Each kind of world ignores what does not apply to it.
    pub struct WorldOptions {
        /// The seed of `terrain` and `random`
        "seed" "N" [SCENE] seed: u64 = 0, text::seed;
        /// Make every block but air an opaque cube
        "solid" "" [SCENE] solid: bool = false, text::switch;
        /// Keep this box, upper bounds exclusive, with air outside
        "region" "X0,Y0,Z0,X1,Y1,Z1" [SCENE] region: Option<BlockBox> = None, text::region;
        /// Minecraft: overworld, nether, end, or MOD:NAME
        "dimension" "NAME" [SCENE] dimension: Dimension = Dimension::Overworld, dimension,
            or mod_dimension: Option<String> = mod_dimension;
        /// Minecraft: leave out chunks that were not fully generated
        "finished-only" "" [SCENE RARE] finished_only: bool = false, text::switch;
        /// Minecraft: go on past chunks that cannot be read, and list them
        "skip-damaged" "" [SCENE RARE] skip_damaged: bool = false, text::switch;
        /// Heights: blocks for each metre, or for each step of grey
        "height-scale" "BLOCKS" [SCENE] height_scale: f64 = 1.0, text::scale;
        /// Heights: blocks for each cell, interpolated (default: the file's metres, or 1)
        "cell-size" "BLOCKS" [SCENE] cell_size: f64 = 1.0, text::scale,
            or given_unit_cell: Option<f64> = |text| text::number(text, 1.0..=1.0).ok();
        /// Heights: fill with water below this (default: 0, or no sea on a grey PNG)
        "sea-level" "Y" [SCENE] sea_level: Option<f64> = None, |text| text::number(text, -1e9..=1e9);
        /// Heights: how colours hold metres, terrain-rgb or terrarium
        "encoding" "NAME" [SCENE] encoding: Option<Encoding> = None, Encoding::parse;
        /// Heights: a PNG, JPEG or TIFF to drape over the land
        "colour-map" "FILE" [SCENE FILE TEXT] colour_map: Option<PathBuf> = None, text::path;
        /// How coarse cells are made from blocks: coverage, majority or any
        "downsample" "NAME" [RARE] downsample: Downsample = Downsample::Coverage, Downsample::parse;
        /// Repeat a bounded world without end along X and Z, each side rounded up to a power of two
        "tile" "" [SCENE] tile: bool = false, text::switch;
    }
}

fn dimension(text: &str) -> Result<Dimension, String> {
    text.parse().or_else(|why| match mod_dimension(text) {
        Some(_) => Ok(Dimension::Overworld),
        None => Err(format!("{why}, or a mod's as MOD:NAME or DIM7")),
    })
}

/// The name of a dimension that is not one of the game's three.
fn mod_dimension(text: &str) -> Option<String> {
    let is_numbered = text.to_uppercase().starts_with("DIM") && text.parse::<Dimension>().is_err();
    (text.contains(':') && text.parse::<Dimension>().is_err() || is_numbered).then(|| text.into())
}

impl WorldOptions {
    pub(crate) fn for_import(&self) -> ImportOptions {
        let mut import = ImportOptions::default();
        (import.solid, import.dimension) = (self.solid, self.dimension);
        import.mod_dimension = self.mod_dimension.clone();
        (import.finished_only, import.skip_damaged) = (self.finished_only, self.skip_damaged);
        (import.height_scale, import.cell_size) = (self.height_scale, self.cell_size);
        import.overrides_cell_size = self.given_unit_cell.is_some();
        (import.sea_level, import.encoding) = (self.sea_level, self.encoding);
        import.colour_map = self.colour_map.clone();
        // A region of a tiled world may need any part of the original.
        (import.downsample, import.region) = (self.downsample, self.region.filter(|_| !self.tile));
        import
    }

    fn keeps_cell_size(&self) -> bool {
        self.cell_size == 1.0 && self.given_unit_cell.is_none()
    }

    /// Whether the cells of `world` have the size that its files give them, whatever `cell_size` says.
    #[doc(hidden)]
    pub fn takes_cell_size_from(&self, world: &Path) -> bool {
        self.keeps_cell_size() && landscape_files(world, &self.for_import()).is_some()
    }

    /// The options that make a difference, as [`OptionSet::entries`] has them.
    pub(crate) fn given(&self) -> Vec<(&'static str, String)> {
        let mut usual = Self::default().entries();
        usual.retain(|(name, _)| *name != "cell-size" || self.keeps_cell_size());
        self.entries().into_iter().filter(|entry| !usual.contains(entry)).collect()
    }
}
