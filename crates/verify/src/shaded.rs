//! Shared code of the shadow, water and glass checks. Each runs on a close-up of the world and on
//! the test scene, at full detail and in plain colours. Each compares pictures that differ in one
//! thing only, so it need not model the colours of the sun and the sky.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, Picture, Settings, Technique, View};
use farfield_storage::{Class, Srgb, VoxelSource};
use farfield_view::{Crossing, RayCaster};
use glam::DVec3;

use crate::paint::Paint;
use crate::verifier::{NO_FULL_DETAIL, pixels, without};
use crate::{Check, Finding, Verifier, close_up, test_scene};

/// The view radius of the pictures.
pub(crate) const DISTANCE_BLOCKS: f64 = 160.0;
/// Surfaces are compared out to this distance, well before shadows fade out.
const REACH_BLOCKS: f64 = 112.0;
const STAND_OFF_BLOCKS: f64 = 24.0;
/// Rays are cast through about this many pixels of a picture.
const SAMPLES: u32 = 10_000;
/// A sliver of a block, or of a shadow, can lie between the rays that decide a pixel.
const ERRORS_PER_1000: u64 = 2;
/// Above this linear value, tone mapping compresses light, so that it no longer adds up.
const LINEAR_LIMIT: f64 = 0.6;
/// Techniques that the ray cast does not model. The checks switch them off.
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
    /// The classes of block that the close-up camera looks for.
    pub(crate) subject: &'static [Class],
    /// The reason to report if the world has nothing to compare.
    pub(crate) absent: &'static str,
    pub(crate) compare: fn(&Setup<'_>) -> Result<Finding, Error>,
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
        let mut finding = (shaded.compare)(&Setup { verifier, source, camera, settings })?;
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
        // Report the test scene's failure alone, so that the world's pixels cannot dilute it.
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

/// A world, and the camera and settings with which a check draws it.
pub(crate) struct Setup<'a> {
    verifier: &'a Verifier,
    pub(crate) source: &'a Arc<dyn VoxelSource>,
    pub(crate) camera: Camera,
    pub(crate) settings: Settings,
}

/// The ray of a pixel that shows a solid block, with no edge within a quarter of a pixel.
pub(crate) struct PixelRay {
    pub(crate) pixel: [u32; 2],
    /// The pixel's index in a picture.
    pub(crate) index: usize,
    /// The unit direction through the pixel's centre.
    pub(crate) ray: DVec3,
    /// Each point at which the ray enters air, glass or liquid.
    pub(crate) crossings: Vec<Crossing>,
    /// The solid block at which the ray ends.
    pub(crate) end: Crossing,
}

impl Setup<'_> {
    /// The same view under a high sun, whatever `--sun` says.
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

    /// Casts rays through an even sample of pixels, leaving out those near an edge.
    pub(crate) fn pixel_rays(&self, caster: &mut RayCaster<'_>) -> Vec<PixelRay> {
        let (camera, size) = (&self.camera, self.settings.size);
        let stride = (size[0] * size[1] / SAMPLES).isqrt().max(1);
        let mut follow = |ray: DVec3| {
            let mut crossings = Vec::new();
            for crossing in caster.crossings(camera.eye, ray, REACH_BLOCKS) {
                if crossing.distance_blocks < 2.0 * Camera::NEAR_BLOCKS * ray.length() {
                    break;
                } else if matches!(crossing.class, Some(Class::Opaque | Class::Cutout)) {
                    return Some((crossings, crossing));
                }
                crossings.push(crossing);
            }
            None
        };
        let planes = |crossings: &[Crossing], end: &Crossing| {
            let plane = |at: &Crossing| {
                (at.class, at.facing, at.block.0.dot(at.facing.normal().as_i64vec3()))
            };
            Vec::from_iter(crossings.iter().chain([end]).map(plane))
        };
        let pixel_ray = |(index, pixel): (usize, [u32; 2])| {
            let ray = camera.ray(size, pixel);
            let (crossings, end) = follow(ray)?;
            let centre = planes(&crossings, &end);
            let is_clear = pixels([2, 2]).all(|[u, v]| {
                let corner =
                    camera.ray(size.map(|side| 2 * side), [2 * pixel[0] + u, 2 * pixel[1] + v]);
                follow(corner).is_some_and(|(crossings, end)| planes(&crossings, &end) == centre)
            });
            is_clear.then(|| PixelRay { pixel, index, ray: ray.normalize(), crossings, end })
        };
        let is_sampled = |(_, pixel): &(usize, [u32; 2])| pixel.iter().all(|n| n % stride == 0);
        pixels(size).enumerate().filter(is_sampled).filter_map(pixel_ray).collect()
    }

    /// Describes a pixel for a mismatch's message.
    pub(crate) fn place(&self, pixel_ray: &PixelRay) -> String {
        let Camera { eye, forward, .. } = self.camera;
        format!("pixel {:?} from {eye:.1} along {forward:.2}", pixel_ray.pixel)
    }
}

/// The finding of a check whose pictures could not be drawn.
pub(crate) fn too_large(check: Check) -> Result<Finding, Error> {
    Ok(Finding::skipped(check, NO_FULL_DETAIL))
}

impl PixelRay {
    /// The pixel's linear light, or `None` if tone mapping has compressed it.
    pub(crate) fn light(&self, picture: &Picture) -> Option<DVec3> {
        let light = linear(Srgb(picture.colours[self.index]));
        (light.max_element() < LINEAR_LIMIT).then_some(light)
    }

    /// Where the ray first enters a liquid.
    pub(crate) fn liquid(&self) -> Option<&Crossing> {
        self.crossings.iter().find(|pass| pass.class == Some(Class::Liquid))
    }
}

/// Whether `got` is within the relative tolerance `share` of `right`, allowing for the rounding of
/// 8-bit sRGB colours as bright as `brightest`.
pub(crate) fn is_close(got: DVec3, right: DVec3, share: f64, brightest: DVec3) -> bool {
    let step = (brightest.powf(1.4 / 2.4) * 2.3 / 255.0).max(DVec3::splat(1.0 / 255.0 / 12.92));
    (got - right).abs().cmple(share * right + 3.0 * step).all()
}

pub(crate) fn linear(Srgb(bytes): Srgb) -> DVec3 {
    let decode = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    DVec3::from(bytes.map(|byte| decode(f64::from(byte) / 255.0)))
}
