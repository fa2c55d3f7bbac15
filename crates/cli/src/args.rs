//! The options that several commands share.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use farfield_engine::text::{self, Named};
use farfield_engine::{
    Dimension, Error, Gpu, GpuOptions, MesherChoice, Pool, Technique, Techniques, View,
    ViewOptions, World, WorldOptions,
};
use farfield_storage::BlockBox;
use glam::DVec3;

use crate::terminal::{progress_bar, warn};

/// The help of every `WORLD`.
pub(crate) const WORLD_HELP: &str = "terrain, flat, caves, sphere, random or checker; a .vox scene; \
    a Minecraft .mca file, world folder or region folder; or a .png heightmap";

fn one_of<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|(name, _)| name)).try_map(|name| T::parse(&name))
}

#[derive(Args)]
#[command(next_help_heading = "World")]
pub(crate) struct WorldArgs {
    /// The seed of `terrain` and `random`
    #[arg(long, value_name = "N", default_value_t = 0, allow_hyphen_values = true, value_parser = text::seed)]
    seed: u64,
    /// Make every block but air an opaque cube
    #[arg(long)]
    solid: bool,
    /// Keep this box, upper bounds exclusive, with air outside
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", allow_hyphen_values = true, value_parser = text::region)]
    region: Option<BlockBox>,
    /// Minecraft: overworld, nether or end
    #[arg(long, default_value_t)]
    dimension: Dimension,
    /// Minecraft: leave out chunks that were not fully generated
    #[arg(long)]
    finished_only: bool,
    /// Minecraft: go on past chunks that cannot be read, and list them
    #[arg(long)]
    skip_damaged: bool,
    /// Heightmaps: blocks of height for each unit of value
    #[arg(long, value_name = "BLOCKS", default_value_t = 1.0, allow_hyphen_values = true, value_parser = text::scale)]
    height_scale: f64,
    /// Heightmaps: blocks for each pixel, interpolated
    #[arg(long, value_name = "BLOCKS", default_value_t = 1.0, allow_hyphen_values = true, value_parser = text::scale)]
    cell_size: f64,
}

impl WorldArgs {
    pub(crate) fn open(&self, name: &Path, pool: &Pool) -> Result<World, Error> {
        let mut options = WorldOptions::default();
        (options.seed, options.solid, options.region) = (self.seed, self.solid, self.region);
        (options.dimension, options.finished_only) = (self.dimension, self.finished_only);
        options.skip_damaged = self.skip_damaged;
        (options.height_scale, options.cell_size) = (self.height_scale, self.cell_size);
        let bar = progress_bar("reading");
        let world = World::open(name, &options, pool, &mut |done, total| bar.show(done, total))?;
        drop(bar);
        world.warnings.iter().for_each(warn);
        Ok(world)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Techniques")]
pub(crate) struct TechniqueArgs {
    /// What turns chunks into quads
    #[arg(long, default_value = "greedy", value_parser = one_of::<MesherChoice>())]
    pub(crate) mesher: MesherChoice,
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = text::threads)]
    threads: Option<NonZeroUsize>,
    /// Switch techniques off
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', value_parser = one_of::<Technique>())]
    off: Vec<Technique>,
}

impl TechniqueArgs {
    pub(crate) fn pool(&self) -> Result<Pool, Error> {
        Pool::new(self.threads.unwrap_or_else(Pool::default_threads)).map_err(Error::Threads)
    }

    pub(crate) fn off(&self) -> Techniques {
        self.off.iter().copied().collect()
    }
}

#[derive(Args)]
#[command(next_help_heading = "View")]
pub(crate) struct ViewArgs {
    /// The eye [default: a good view of the world]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = text::point)]
    camera: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = text::point)]
    look_at: Option<DVec3>,
    /// The picture in pixels [default: 1920x1080; 1280x720 on a software driver]
    #[arg(long, value_name = "WxH", value_parser = text::size)]
    size: Option<[u32; 2]>,
    /// The vertical field of view [default: 70]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = text::fov)]
    fov: Option<f64>,
    /// The view radius [default: a bounded world whole, else 1048576; 262144 on a software driver]
    #[arg(long, value_name = "BLOCKS", allow_hyphen_values = true, value_parser = text::distance)]
    distance: Option<f64>,
    /// The widest that a coarse cell may be on screen; 0 is full detail everywhere
    /// [default: 2; 4 for an endless world on a software driver]
    #[arg(long, value_name = "P", allow_hyphen_values = true, value_parser = text::lod_pixels)]
    lod_pixels: Option<f64>,
    /// The cap on the world's data, such as 512MiB or 2GB [default: from the device's memory]
    #[arg(long, value_name = "SIZE", value_parser = text::bytes)]
    memory_budget: Option<u64>,
    /// The direction towards the sun
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = text::direction)]
    sun: Option<DVec3>,
    /// What the colour of a pixel means
    #[arg(long, default_value = "shaded", value_parser = one_of::<View>())]
    view: View,
}

impl ViewArgs {
    pub(crate) fn options(&self, techniques: &TechniqueArgs) -> Result<ViewOptions, Error> {
        let mut options = ViewOptions::default();
        (options.camera, options.look_at) = (self.camera, self.look_at);
        (options.size, options.fov_degrees) = (self.size, self.fov);
        (options.distance_blocks, options.lod_pixels) = (self.distance, self.lod_pixels);
        (options.memory_budget_bytes, options.sun) = (self.memory_budget, self.sun);
        (options.view, options.mesher, options.off) =
            (self.view, techniques.mesher, techniques.off());
        options.check().map(|()| options)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceArgs {
    /// An index from `farfield info`, or part of a name [default: a discrete GPU if there is one]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    gpu: Option<String>,
    /// Run Vulkan's validation, with its synchronization checks; any message fails the run
    #[arg(long)]
    validate: bool,
}

impl DeviceArgs {
    pub(crate) fn open(&self) -> Result<Arc<Gpu>, Error> {
        let mut options = GpuOptions::default();
        (options.device, options.validate) = (self.gpu.clone(), self.validate);
        Ok(Gpu::new(&options)?)
    }
}
