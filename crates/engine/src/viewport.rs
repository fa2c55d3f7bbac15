//! The short way from the name of a world to a picture of it.

use std::path::Path;
use std::sync::Arc;

use farfield_view::RayCaster;

use crate::{
    Camera, DeviceOptions, Engine, Error, Gpu, Picture, ShaderOptions, ViewOptions, WorkerOptions,
    World, WorldOptions,
};

/// The options of `farfield render`, with the same defaults.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewportOptions {
    /// How to generate or read the world.
    pub world: WorldOptions,
    /// The camera, the picture's size and the techniques.
    pub view: ViewOptions,
    /// Which GPU to use.
    pub device: DeviceOptions,
    /// Which shaders to draw with.
    pub shaders: ShaderOptions,
    /// How many worker threads to start.
    pub workers: WorkerOptions,
}

/// An open world, an engine that draws it, and a camera.
#[non_exhaustive]
pub struct Viewport {
    /// The engine, for control over each frame.
    pub engine: Engine,
    /// The camera of the next picture. It may be moved between pictures.
    pub camera: Camera,
    /// The device that the engine draws with.
    pub gpu: Arc<Gpu>,
    /// What was left out or guessed in reading the world, and what may spoil the picture.
    pub warnings: Vec<String>,
}

impl Viewport {
    /// Opens a built-in world by its name, or any other by its path.
    pub fn open(world: impl AsRef<Path>, options: &ViewportOptions) -> Result<Self, Error> {
        Self::open_with_progress(world.as_ref(), options, &mut |_, _| {})
    }

    /// Like [`Self::open`], and tells `progress` how much of the world has been read, out of how much.
    pub fn open_with_progress(
        world: &Path,
        options: &ViewportOptions,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, Error> {
        let pool = options.workers.pool()?;
        let World { source, mut warnings, .. } =
            World::open(world, &options.world, &pool, progress)?;
        let gpu = Gpu::new(&(&options.device).into())?;
        options.shaders.load(&gpu)?;
        let (camera, settings) = options.view.resolve(&*source, gpu.adapter())?;
        warnings.extend(settings.warnings(source.materials()));
        warnings.extend(RayCaster::new(&*source).burial_warning(camera.eye));
        Ok(Self { engine: Engine::new(&gpu, &pool, source, settings)?, camera, gpu, warnings })
    }

    /// Streams until the view from the camera is complete, and draws it.
    pub fn picture(&mut self) -> Result<Picture, Error> {
        self.engine.settle(&self.camera, |_| {})?;
        Ok(self.engine.picture(&self.camera)?.0)
    }
}
