//! One world on one device, and the engines that the checks draw it with.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, Gpu, Pool, Settings, Technique, View, ViewOptions};
use farfield_options::Named;
use farfield_storage::VoxelSource;

/// Why a check that needs full detail did not run.
pub(crate) const NO_FULL_DETAIL: &str = "full detail does not fit: raise --memory-budget";

/// Runs checks on one view of one world.
#[derive(Clone)]
pub struct Verifier {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) pool: Pool,
    pub(crate) source: Arc<dyn VoxelSource>,
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
}

impl Verifier {
    /// A verifier of the view and the mesher in `options`. Unless they say otherwise, pictures are
    /// small, because the CPU follows a ray through every pixel, and show albedo.
    pub fn new(
        gpu: &Arc<Gpu>,
        pool: &Pool,
        source: Arc<dyn VoxelSource>,
        options: &ViewOptions,
    ) -> Result<Self, Error> {
        let mut options = options.clone();
        options.size.get_or_insert([480, 270]);
        options.view.get_or_insert(View::Albedo);
        let (camera, settings) = options.resolve(&*source, gpu.adapter())?;
        Ok(Self { gpu: Arc::clone(gpu), pool: pool.clone(), source, camera, settings })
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

/// Every pixel of a picture, in its order.
pub(crate) fn pixels([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

/// A grid of unit rays, to a quarter of a pixel either side of a pixel's centre. A rasteriser rounds
/// and quads are grown, so a pixel on an edge may rightly show what any of them meets.
pub(crate) fn rays_around(
    camera: &Camera,
    size: [u32; 2],
    [x, y]: [u32; 2],
) -> impl Iterator<Item = glam::DVec3> {
    let fine = size.map(|side| 17 * side);
    pixels([9, 9]).map(move |[u, v]| camera.ray(fine, [17 * x + 4 + u, 17 * y + 4 + v]).normalize())
}
