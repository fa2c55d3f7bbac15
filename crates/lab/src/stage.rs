//! What a run is played on: its device, its workers, its world and its resolved view.

use std::hash::Hasher;
use std::sync::Arc;

use farfield_engine::{
    Camera, Downsample, Engine, Error, Gpu, Pool, Settings, ViewOptions, World, WorldOptions,
};
use farfield_storage::{BlockPos, CellPos, VoxelSource};
use glam::DVec3;

use crate::options::Parsed;
use crate::storm::Storm;
use crate::{Options, Scenario};

#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) options: Parsed,
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) source: Arc<dyn VoxelSource>,
    /// Where the path starts.
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
    pub(crate) world_hash: String,
    pub(crate) warnings: Vec<String>,
    pool: Pool,
    has_edits: bool,
}

impl Stage {
    pub(crate) fn open(scenario: &Scenario, mut options: Parsed) -> Result<Self, Error> {
        let pool = options.workers.pool()?;
        let gpu = Gpu::new(&(&options.device).into())?;
        let open = |downsample| {
            let mut world = options.world.clone();
            world.downsample = downsample;
            World::open(&options.run.world, &world, &pool, &mut |_, _| {})
        };
        // Always by one rule, so that the hash is of the blocks, and is that of earlier releases.
        let world_hash = format!("{:016x}", world_hash(&*open(Downsample::Majority)?.source));
        let World { source, mut warnings, .. } = open(options.world.downsample)?;
        let view = &mut options.view;
        if view.camera.is_none()
            && let Some([eye, target]) = scenario.path.viewpoint(&*source)
        {
            view.camera = Some(eye);
            let target = *view.look_at.get_or_insert(target);
            view.sun.get_or_insert(ViewOptions::side_light(target - eye));
        }
        let (camera, settings) = view.resolve(&*source, gpu.adapter())?;
        warnings.extend(settings.warnings(source.materials()));
        let has_edits = scenario.edits.is_some();
        Ok(Self { options, gpu, source, camera, settings, world_hash, warnings, pool, has_edits })
    }

    /// An empty engine, and the storm that edits its world if the scenario has one.
    pub(crate) fn engine(&self, settings: Settings) -> Result<(Engine, Option<Storm>), Error> {
        let storm =
            self.has_edits.then(|| Storm::new(self.source.clone(), self.options.world.solid));
        let storm = storm.transpose()?;
        let edited = storm.as_ref().map(|storm| Arc::new(storm.world.clone()) as _);
        let source = edited.unwrap_or(self.source.clone());
        Ok((Engine::new(&self.gpu, &self.pool, source, settings)?, storm))
    }

    /// Text that is the same only for the same world.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.options.run.world, self.plain_world(), &self.world_hash))
    }

    fn plain_world(&self) -> WorldOptions {
        let mut world = self.options.world.clone();
        world.downsample = Downsample::default();
        world
    }

    /// The same, with the default rule for its world's coarse levels.
    pub(crate) fn with_default_rule(&self) -> Result<Self, Error> {
        let mut stage = self.clone();
        if self.options.world != self.plain_world() {
            let name = &self.options.run.world;
            stage.source =
                World::open(name, &self.plain_world(), &self.pool, &mut |_, _| {})?.source;
        }
        Ok(stage)
    }

    /// Every option, with its default as it was resolved.
    pub(crate) fn resolved(&self, warmup_frames: u32) -> Options {
        let mut options = self.options.clone();
        options.run.warmup = Some(warmup_frames);
        options.view = self.settings.options(&self.camera);
        // A target that was given is kept: one made from the camera differs in its last digits.
        options.view.look_at = self.options.view.look_at.or(options.view.look_at);
        let has_own_cells = options.world.takes_cell_size_from(&options.run.world);
        let mut all = options.options();
        if has_own_cells {
            all.remove("cell-size");
        }
        all
    }
}

/// Tells worlds apart wherever their files lie: a hash of the box and of the cells around its
/// middle, at every other level up to 10.
fn world_hash(source: &dyn VoxelSource) -> u64 {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    let bounds = source.bounds().unwrap_or_default();
    for corner in [bounds.min.0, bounds.max.0] {
        corner.to_array().into_iter().for_each(|coordinate| hash.write_i64(coordinate));
    }
    for level in (0..=10).step_by(2) {
        for below in [0.0, 1.0] {
            let block = BlockPos::containing(bounds.centre() - below * DVec3::Y);
            let cells = source.node(block.locate(level).0).chunk;
            for cell in CellPos::all() {
                // A stand-in counts as its liquid, as it did in release fdd6234.
                let (id, materials) = (cells.material(cell), source.materials());
                let surface = materials.get(id).and_then(|material| material.surface);
                let material = materials.get(surface.map_or(id, |surface| surface.liquid));
                hash.write(material.map_or("", |material| &material.name).as_bytes());
                hash.write_u8(0);
            }
        }
    }
    hash.finish()
}
