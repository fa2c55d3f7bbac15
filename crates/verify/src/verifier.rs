//! One world on one device, and the engines that the checks draw it with.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, Gpu, Pool, Settings, Technique, View, ViewOptions};
use farfield_options::Named;
use farfield_storage::VoxelSource;

/// Why a check that needs full detail did not run.
pub(crate) const NO_FULL_DETAIL: &str = "full detail does not fit: raise --memory-budget";

/// The usual `steps` of [`rays_around`].
pub(crate) const RAY_STEPS: u32 = 4;

/// Runs checks on one view of one world.
#[derive(Clone)]
pub struct Verifier {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) pool: Pool,
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) camera: Camera,
    /// The settings, with visibility off. The checks compare engines that must hold the same nodes,
    /// from cameras that they have not settled on.
    pub(crate) settings: Settings,
    /// Whether the options left visibility on, for its own check.
    pub(crate) follows_visibility: bool,
}

impl Verifier {
    /// A verifier of the view and the mesher in `options`. By default pictures show albedo, and are
    /// small, because the CPU casts a ray through every pixel.
    pub fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        options: &ViewOptions,
    ) -> Result<Self, Error> {
        if options.render_scale.is_some_and(|scale| scale < 1.0) {
            let why = "the checks need every pixel's own depth: leave out --render-scale";
            return Err(Error::Usage(why.into()));
        }
        let mut options = options.clone();
        options.size.get_or_insert([480, 270]);
        options.view.get_or_insert(View::Albedo);
        let (camera, settings) = options.resolve(&*source, gpu.adapter())?;
        let follows_visibility = !settings.off.contains(Technique::Visibility);
        let settings = without(settings, &[Technique::Visibility]);
        Ok(Self {
            gpu: Arc::clone(gpu),
            pool: pool.clone(),
            source,
            camera,
            settings,
            follows_visibility,
        })
    }

    /// An engine that has settled on `camera`, with `off` and antialiasing switched off too.
    pub(crate) fn engine(
        &self,
        settings: Settings,
        off: &[Technique],
        camera: &Camera,
    ) -> Result<Engine, Error> {
        let settings = without(settings, &[off, &[Technique::Antialiasing]].concat());
        let mut engine = Engine::new(&self.gpu, &self.pool, Arc::clone(&self.source), settings)?;
        engine.settle(camera, |_| {})?;
        Ok(engine)
    }
}

/// `settings`, with `off` switched off too.
pub(crate) fn without(mut settings: Settings, off: &[Technique]) -> Settings {
    let all = Technique::ALL.iter().map(|&(_, technique)| technique);
    settings.off = all.filter(|one| settings.off.contains(*one) || off.contains(one)).collect();
    settings
}

/// The coordinates of every pixel, in row-major order.
pub(crate) fn pixels([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

/// A grid of unit rays within a quarter of a pixel of a pixel's centre, with `steps` to each side of it.
/// Vertices snap and quads are enlarged, so a pixel on an edge may correctly show what any of these rays hits.
pub(crate) fn rays_around(
    camera: &Camera,
    size: [u32; 2],
    [x, y]: [u32; 2],
    steps: u32,
) -> impl Iterator<Item = glam::DVec3> {
    let parts = 4 * steps + 1;
    let (fine, [x, y]) = (size.map(|side| parts * side), [x, y].map(|at| parts * at + steps));
    pixels([2 * steps + 1; 2]).map(move |[u, v]| camera.ray(fine, [x + u, y + v]).normalize())
}
