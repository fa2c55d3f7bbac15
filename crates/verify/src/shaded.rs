//! What the checks of the shaded picture share. Each runs on a close-up of the world and on the
//! test scene, at full detail and in plain paint. It compares pictures that differ in one thing,
//! so it needs to know nothing of the colours of the sun and the sky.

use std::sync::Arc;

use farfield_engine::{
    Camera, Crossing, Engine, Error, Picture, RayCaster, Settings, Technique, View,
};
use farfield_storage::{Class, Srgb, VoxelSource};
use glam::DVec3;

use crate::paint::Paint;
use crate::verifier::{NO_FULL_DETAIL, pixels, without};
use crate::{Check, Finding, Verifier, close_up, test_scene};

/// The view radius of the pictures.
pub(crate) const DISTANCE_BLOCKS: f64 = 160.0;
/// Surfaces are compared to here, well before shadows fade out.
const REACH_BLOCKS: f64 = 112.0;
const STAND_OFF_BLOCKS: f64 = 24.0;
/// About as many pixels of a picture are followed by rays.
const SAMPLES: u32 = 10_000;
/// A sliver of a block, or of a shadow, can lie between the rays that decide a pixel.
const ERRORS_PER_1000: u64 = 2;
/// Light above this is bent towards white, and no longer adds up.
const LINEAR_LIMIT: f64 = 0.6;
/// They move or blur what a straight ray would meet.
const UNMODELLED: [Technique; 5] = [
    Technique::Fog,
    Technique::Refraction,
    Technique::Reflection,
    Technique::Ao,
    Technique::Clouds,
];

/// One check of the shaded picture.
pub(crate) struct ShadedCheck {
    pub(crate) check: Check,
    /// The technique that it checks, if that can be switched off.
    pub(crate) technique: Option<Technique>,
    /// What the camera moves up to.
    pub(crate) subject: &'static [Class],
    /// What it says if it finds nothing to compare in the world.
    pub(crate) absent: &'static str,
    pub(crate) compare: fn(&Stage<'_>) -> Result<Finding, Error>,
}

pub(crate) fn check(verifier: &Verifier, shaded: &ShadedCheck) -> Result<Finding, Error> {
    if shaded.technique.is_some_and(|technique| verifier.settings.off.contains(technique)) {
        return Ok(Finding::skipped(shaded.check, "it is switched off by --off"));
    }
    let run = |source: &Arc<dyn VoxelSource>, camera, size, sun| {
        let mut settings = verifier.settings.clone();
        (settings.view, settings.size, settings.sun) = (View::Shaded, size, sun);
        (settings.lod_pixels, settings.distance_blocks) = (0.0, DISTANCE_BLOCKS);
        settings.shadow_blocks = DISTANCE_BLOCKS;
        let mut finding = (shaded.compare)(&Stage { verifier, source, camera, settings })?;
        finding.allowed = finding.compared * ERRORS_PER_1000 / 1000;
        Ok::<_, Error>(finding)
    };
    let world = match close_up::of_class(verifier, shaded.subject, STAND_OFF_BLOCKS) {
        Some(camera) => {
            run(&verifier.source, camera, verifier.settings.size, verifier.settings.sun)?
        }
        None => Finding::new(shaded.check),
    };
    let mut finding = world.or_skipped(shaded.absent);
    if !finding.passed() {
        return Ok(finding);
    }
    let scene =
        run(&test_scene::source(), test_scene::camera(), test_scene::SIZE, test_scene::SUN)?;
    if !scene.passed() {
        // The world's pixels must not dilute these.
        let first_mismatch =
            scene.first_mismatch.map(|first| format!("in the test scene, {first}"));
        return Ok(Finding { compared_in_test_scene: scene.compared, first_mismatch, ..scene });
    }
    finding.compared += scene.compared;
    finding.compared_in_test_scene = scene.compared;
    finding.mismatches += scene.mismatches;
    finding.allowed += scene.allowed;
    finding.first_mismatch = finding.first_mismatch.or(scene.first_mismatch);
    Ok(finding)
}

/// A world and a view of it.
pub(crate) struct Stage<'a> {
    verifier: &'a Verifier,
    pub(crate) source: &'a Arc<dyn VoxelSource>,
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
}

/// A pixel that has no edge within a quarter of a pixel of its centre, and shows a solid block.
pub(crate) struct Sight {
    pub(crate) pixel: [u32; 2],
    /// Its place in a picture.
    pub(crate) index: usize,
    /// The unit ray through its centre.
    pub(crate) ray: DVec3,
    /// Where the ray enters air, glass or liquid on its way.
    pub(crate) passes: Vec<Crossing>,
    /// Where it ends.
    pub(crate) end: Crossing,
}

impl Stage<'_> {
    /// The same stage under a sun that is high, whatever the user's is.
    pub(crate) fn by_day(&self) -> Self {
        let mut settings = self.settings.clone();
        settings.sun = test_scene::SUN;
        Self { settings, ..*self }
    }

    /// Pictures of the world in `paint`, one for each list of techniques to switch off. `None` if
    /// full detail does not fit.
    pub(crate) fn pictures<const N: usize>(
        &self,
        paint: Paint,
        offs: [&[Technique]; N],
    ) -> Result<Option<[Picture; N]>, Error> {
        let settings =
            |off: &[Technique]| without(self.settings.clone(), &[off, &UNMODELLED].concat());
        let Verifier { gpu, pool, .. } = self.verifier;
        let mut engine = Engine::new(gpu, pool, paint.on(self.source), settings(&[]))?;
        if engine.settle(&self.camera, |_| {})?.lod_pixels_achieved > 0.0 {
            return Ok(None);
        }
        let mut pictures = Vec::new();
        for off in offs {
            engine.set_settings(settings(off))?;
            pictures.push(engine.snapshot(&self.camera)?.0);
        }
        Ok(pictures.try_into().ok())
    }

    /// An even sample of the pixels that rays can decide.
    pub(crate) fn sights(&self, caster: &mut RayCaster<'_>) -> Vec<Sight> {
        let (camera, size) = (&self.camera, self.settings.size);
        let stride = (size[0] * size[1] / SAMPLES).isqrt().max(1);
        let mut follow = |ray: DVec3| {
            let mut passes = Vec::new();
            for crossing in caster.crossings(camera.eye, ray, REACH_BLOCKS) {
                if crossing.distance_blocks < 2.0 * Camera::NEAR_BLOCKS * ray.length() {
                    break;
                } else if matches!(crossing.class, Some(Class::Opaque | Class::Cutout)) {
                    return Some((passes, crossing));
                }
                passes.push(crossing);
            }
            None
        };
        let planes = |passes: &[Crossing], end: &Crossing| {
            let plane = |at: &Crossing| {
                (at.class, at.facing, at.block.0.dot(at.facing.normal().as_i64vec3()))
            };
            Vec::from_iter(passes.iter().chain([end]).map(plane))
        };
        let sight = |(index, pixel): (usize, [u32; 2])| {
            let ray = camera.ray(size, pixel);
            let (passes, end) = follow(ray)?;
            let centre = planes(&passes, &end);
            let is_clear = pixels([2, 2]).all(|[u, v]| {
                let corner =
                    camera.ray(size.map(|side| 2 * side), [2 * pixel[0] + u, 2 * pixel[1] + v]);
                follow(corner).is_some_and(|(passes, end)| planes(&passes, &end) == centre)
            });
            is_clear.then(|| Sight { pixel, index, ray: ray.normalize(), passes, end })
        };
        let is_sampled = |(_, pixel): &(usize, [u32; 2])| pixel.iter().all(|n| n % stride == 0);
        pixels(size).enumerate().filter(is_sampled).filter_map(sight).collect()
    }

    /// Names a pixel in a mismatch.
    pub(crate) fn place(&self, sight: &Sight) -> String {
        let Camera { eye, forward, .. } = self.camera;
        format!("pixel {:?} from {eye:.1} along {forward:.2}", sight.pixel)
    }
}

/// The finding of a check whose pictures could not be drawn.
pub(crate) fn too_large(check: Check) -> Result<Finding, Error> {
    Ok(Finding::skipped(check, NO_FULL_DETAIL))
}

impl Sight {
    /// The pixel's linear light, or `None` if it is too bright to tell.
    pub(crate) fn light(&self, picture: &Picture) -> Option<DVec3> {
        let light = linear(Srgb(picture.colours[self.index]));
        (light.max_element() < LINEAR_LIMIT).then_some(light)
    }

    /// Where the ray first enters a liquid.
    pub(crate) fn liquid(&self) -> Option<&Crossing> {
        self.passes.iter().find(|pass| pass.class == Some(Class::Liquid))
    }
}

/// Whether `got` is within `share` of `right`, and of the rounding of the 8-bit colours that they
/// came from, of which `brightest` is the brightest.
pub(crate) fn is_close(got: DVec3, right: DVec3, share: f64, brightest: DVec3) -> bool {
    let step = (brightest.powf(1.4 / 2.4) * 2.3 / 255.0).max(DVec3::splat(1.0 / 255.0 / 12.92));
    (got - right).abs().cmple(share * right + 3.0 * step).all()
}

pub(crate) fn linear(Srgb(bytes): Srgb) -> DVec3 {
    let decode = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    DVec3::from(bytes.map(|byte| decode(f64::from(byte) / 255.0)))
}
