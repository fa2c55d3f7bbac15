//! What a user may ask of a world.

use farfield_import::{Dimension, ImportOptions};
use farfield_options::{Named, options, text};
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
        /// Minecraft: overworld, nether or end
        "dimension" "NAME" [SCENE] dimension: Dimension = Dimension::Overworld, dimension;
        /// Minecraft: leave out chunks that were not fully generated
        "finished-only" "" [SCENE] finished_only: bool = false, text::switch;
        /// Minecraft: go on past chunks that cannot be read, and list them
        "skip-damaged" "" [SCENE] skip_damaged: bool = false, text::switch;
        /// Heightmaps: blocks of height for each unit of value
        "height-scale" "BLOCKS" [SCENE] height_scale: f64 = 1.0, text::scale;
        /// Heightmaps: blocks for each pixel, interpolated
        "cell-size" "BLOCKS" [SCENE] cell_size: f64 = 1.0, text::scale;
        /// How coarse cells are made from blocks: coverage, majority or any
        "downsample" "NAME" [] downsample: Downsample = Downsample::Coverage, Downsample::parse;
        /// Repeat a bounded world without end along X and Z, each side rounded up to a power of two
        "tile" "" [SCENE] tile: bool = false, text::switch;
    }
}

fn dimension(text: &str) -> Result<Dimension, String> {
    text.parse().map_err(|why| format!("{why}"))
}

impl WorldOptions {
    pub(crate) fn for_import(&self) -> ImportOptions {
        let mut import = ImportOptions::default();
        (import.solid, import.dimension) = (self.solid, self.dimension);
        (import.finished_only, import.skip_damaged) = (self.finished_only, self.skip_damaged);
        (import.height_scale, import.cell_size) = (self.height_scale, self.cell_size);
        // A region of a tiled world may need any part of the original.
        (import.downsample, import.region) = (self.downsample, self.region.filter(|_| !self.tile));
        import
    }
}
