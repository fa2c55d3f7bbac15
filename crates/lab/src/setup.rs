//! The setup of a run: its device, its workers, its world and its resolved view.

use std::hash::Hasher;
use std::sync::Arc;

use farfield_engine::{
    Camera, Downsample, Engine, Error, Gpu, Pool, Settings, ViewOptions, World, WorldOptions,
};
use farfield_profile::zone;
use farfield_storage::{BlockPos, CellPos, VoxelSource};
use glam::DVec3;

use crate::options::Parsed;
use crate::script::Script;
use crate::storm::EditStorm;
use crate::{Options, Scenario};

#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) options: Parsed,
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) source: Arc<dyn VoxelSource>,
    /// Where the path starts.
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
    pub(crate) world_hash: String,
    pub(crate) warnings: Vec<String>,
    pub(crate) pool: Pool,
    has_edits: bool,
}

impl Setup {
    /// Opens the world, and plans the run's cameras and edits in it.
    pub(crate) fn open(scenario: &Scenario, mut options: Parsed) -> Result<(Self, Script), Error> {
        let _zone = zone!("set up run");
        let pool = options.workers.pool()?;
        let gpu = Gpu::new(&(&options.device).into())?;
        options.shaders.load(&gpu)?;
        let open = |world| World::open(&options.run.world, world, &pool, &mut |_, _| {});
        // The plan is made under the default downsampling rule, so that a sweep of rules shares one
        // camera and one path. Only a run with another rule has to open its world again.
        let plain = plain_world(&options.world);
        let mut world = open(&plain)?;
        let world_hash = format!("{:016x}", world_hash(&*world.source));
        let view = &mut options.view;
        if view.camera.is_none()
            && let Some([eye, target]) = scenario.viewpoint(&*world.source)
        {
            view.camera = Some(eye);
            let target = *view.look_at.get_or_insert(target);
            view.sun.get_or_insert(ViewOptions::side_light(target - eye));
        }
        let (camera, mut settings) = view.resolve(&*world.source, gpu.adapter())?;
        let script = Script::new(scenario, options.run.frames, camera, &settings, &*world.source);
        if options.world != plain {
            drop(world);
            world = open(&options.world)?;
            let own = view.resolve(&*world.source, gpu.adapter())?.1;
            settings.memory_budget_bytes = own.memory_budget_bytes;
        }
        let World { source, mut warnings, .. } = world;
        warnings.extend(settings.warnings(source.materials()));
        let has_edits = scenario.edits.is_some();
        Ok((
            Self { options, gpu, source, camera, settings, world_hash, warnings, pool, has_edits },
            script,
        ))
    }

    /// A new engine, and the editor of its world if the scenario has edits.
    pub(crate) fn engine(&self, settings: Settings) -> Result<(Engine, Option<EditStorm>), Error> {
        let storm =
            self.has_edits.then(|| EditStorm::new(self.source.clone(), self.options.world.solid));
        let storm = storm.transpose()?;
        let edited = storm.as_ref().map(|storm| Arc::new(storm.world.clone()) as _);
        let source = edited.unwrap_or(self.source.clone());
        Ok((Engine::new(&self.gpu, &self.pool, source, settings)?, storm))
    }

    /// A string that identifies the world's blocks.
    pub(crate) fn identity(&self) -> String {
        let mut world = plain_world(&self.options.world);
        world.params = world.params.of_world();
        format!("{:?}", (&self.options.run.world, world, &self.world_hash))
    }

    /// A copy of this setup with the default downsampling rule and the built-in shaders.
    pub(crate) fn for_reference(&self) -> Result<Self, Error> {
        let (mut setup, plain) = (self.clone(), plain_world(&self.options.world));
        if self.options.world != plain {
            let name = &self.options.run.world;
            setup.source = World::open(name, &plain, &self.pool, &mut |_, _| {})?.source;
        }
        if self.options.shaders.folder()?.is_some() {
            setup.gpu = Gpu::new(&(&self.options.device).into())?;
        }
        Ok(setup)
    }

    /// Every option, with its default as it was resolved.
    pub(crate) fn resolved(&self, warmup_frames: u32) -> Options {
        let mut options = self.options.clone();
        options.run.warmup = Some(warmup_frames);
        options.view = self.settings.options(&self.camera);
        // Keep a target that was given, since one derived from the camera differs in its last
        // digits.
        options.view.look_at = self.options.view.look_at.or(options.view.look_at);
        if !World::is_landscape(&options.run.world, &options.world) {
            options.world.cell_size.get_or_insert(1.0);
        }
        options.options()
    }
}

/// `world` with the default downsampling rule.
fn plain_world(world: &WorldOptions) -> WorldOptions {
    let mut world = world.clone();
    world.downsample = Downsample::default();
    world
}

/// A hash that identifies a world wherever its files lie. It covers the bounds, and the cells
/// around the centre at every other level up to 10.
fn world_hash(source: &dyn VoxelSource) -> u64 {
    let _zone = zone!("hash world");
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
                // A cell that stands in for a liquid's surface hashes as that liquid, as in users'
                // stored results.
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
