//! Compares the final picture, with TAA, cross-fades, haze and reflections, with a supersampled
//! picture of the same view, as `render --samples` gives.
//!
//! How close TAA comes to supersampling depends on what is in view. So the world gets loose limits
//! that suit any view, and the test scene gets tight ones.

use std::sync::Arc;

use farfield_engine::{Camera, Engine, Error, LodMetric, Picture, Settings, Technique, View};
use farfield_storage::VoxelSource;
use glam::DVec3;

use crate::culling::turned;
use crate::finding::combined;
use crate::paint::Paint;
use crate::verifier::{pixels, without};
use crate::{Check, Finding, Verifier, test_scene};

const SAMPLES: u32 = 16;
/// Enough frames for a cross-fade to end, and to leave the TAA history.
const MOVE_FRAMES: u32 = 16;
/// Which of a cross-fade's eight frames is checked.
const MID_FADE_FRAME: u32 = 4;
/// Smaller pictures are enlarged to this, because the limits are shares of many pixels.
const LEAST_SIDE_PIXELS: u32 = 64;
/// Colours agree if no channel differs by more than this, of 255.
const TOLERANCE: u8 = 8;
/// A glint or a sliver can show in one frame and in hardly any sample.
const STRAY_PIXELS_PER_1000: u64 = 10;
const PAINT: Paint = Paint { black: false, without: &[] };

/// How many pixels may differ from the supersampled picture, as a multiple of the number that
/// differ without TAA.
#[derive(Clone, Copy)]
struct Limits {
    still: f64,
    moving: f64,
    /// Further pixels that may differ, as a share of the picture.
    spare: f64,
}

const WORLD_LIMITS: Limits = Limits { still: 1.0, moving: 1.5, spare: 0.05 };
/// A correct renderer scores about 0.3 on the still test scene, and 0.8 after the move.
const TEST_SCENE_LIMITS: Limits = Limits { still: 0.5, moving: 1.2, spare: 0.0 };

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let mut settings = verifier.settings.clone();
    if settings.off.contains(Technique::Antialiasing) {
        return Ok(Finding::skipped(Check::FinalPicture, "it is switched off by --off"));
    }
    settings.view = View::Shaded;
    settings.size = settings.size.map(|side| side.max(LEAST_SIDE_PIXELS));
    let source = Arc::clone(&verifier.source);
    let world = still_and_moving(verifier, source, &settings, &verifier.camera, WORLD_LIMITS)?;

    (settings.size, settings.sun) = (test_scene::SIZE, test_scene::SUN);
    (settings.lod_pixels, settings.lod_metric) = (0.0, LodMetric::Width);
    (settings.distance_blocks, settings.shadow_blocks) = (256.0, 256.0);
    (settings.fog_blocks, settings.fog_colour, settings.cloud_cover) = (None, None, 0.0);
    let (yard, camera) = (PAINT.on(&test_scene::source()), test_scene::camera());
    let mut scene =
        still_and_moving(verifier, Arc::clone(&yard), &settings, &camera, TEST_SCENE_LIMITS)?;
    scene.push(mid_fade(verifier, yard, settings, &camera)?);
    for part in &mut scene {
        part.compared_in_test_scene = part.compared;
        part.first_mismatch =
            part.first_mismatch.take().map(|first| format!("in the test scene, {first}"));
    }
    let reason = world.is_empty().then(|| "nothing is in view".into());
    Ok(Finding { reason, ..combined(Check::FinalPicture, world.into_iter().chain(scene)) })
}

/// Checks the last frame of a move that begins with a change of level and ends at `camera`, and
/// then a still picture from there. Returns no findings if nothing is in view.
fn still_and_moving(
    verifier: &Verifier,
    source: Arc<dyn VoxelSource>,
    settings: &Settings,
    camera: &Camera,
    limits: Limits,
) -> Result<Vec<Finding>, Error> {
    let mut coarse = settings.clone();
    coarse.lod_pixels = (1.5 * settings.lod_pixels).min(1024.0);
    let mut engine = Engine::new(&verifier.gpu, &verifier.pool, source, coarse)?;
    engine.settle(camera, |_| {})?;
    let mut depths = engine.snapshot(camera)?.0.distances;
    depths.retain(|depth| depth.is_finite());
    depths.sort_by(f32::total_cmp);
    let Some(&near_blocks) = depths.get(depths.len() / 10) else { return Ok(Vec::new()) };

    engine.set_settings(settings.clone())?;
    engine.settle_between_frames(camera)?;
    engine.hold_nodes(true);
    // Each frame turns the camera and moves it sideways, each by a fraction of a pixel, so that the
    // TAA history must be resampled.
    let pixel_radians = camera.focal_pixels(settings.size).recip().min(0.02);
    let aside = camera.forward.cross(DVec3::Y).normalize_or(DVec3::X);
    for frames_left in (0..MOVE_FRAMES).rev() {
        let radians = f64::from(frames_left) * pixel_radians;
        let eye = camera.eye + 0.9 * radians * f64::from(near_blocks) * aside;
        engine.draw(&turned(Camera { eye, ..*camera }, -0.4 * radians))?;
    }
    let moving = engine.last_picture()?.expect("a frame was just drawn");
    let still = engine.picture(camera)?.0;
    let (mean, aliased) = (engine.sampled_picture(camera, SAMPLES)?.0, engine.snapshot(camera)?.0);

    let aliased_pixels = against_mean(&aliased, &mean, "").mismatches as f64;
    let mut findings = Vec::new();
    for (picture, when, limit) in
        [(&still, "in a still picture", limits.still), (&moving, "after a move", limits.moving)]
    {
        findings.push(against_range(picture, &[&mean, &aliased], when));
        let finding = against_mean(picture, &mean, when);
        let allowed = limit * aliased_pixels + limits.spare * finding.compared as f64;
        findings.push(Finding { allowed: allowed as u64, ..finding });
    }
    Ok(findings)
}

/// Checks that a frame halfway through a cross-fade shows either the old mesh or the new one.
/// Shadows are off, because during the fade each mesh can shadow the other.
fn mid_fade(
    verifier: &Verifier,
    source: Arc<dyn VoxelSource>,
    settings: Settings,
    camera: &Camera,
) -> Result<Finding, Error> {
    let mut settings = without(settings, &[Technique::Shadows]);
    settings.lod_pixels = 16.0;
    let mut engine = Engine::new(&verifier.gpu, &verifier.pool, source, settings.clone())?;
    engine.settle(camera, |_| {})?;
    let before = engine.sampled_picture(camera, 4)?.0;
    settings.lod_pixels = 8.0;
    engine.set_settings(settings)?;
    engine.settle_between_frames(camera)?;
    (0..MID_FADE_FRAME).try_for_each(|_| engine.draw(camera))?;
    let fading = engine.last_picture()?.expect("a frame was just drawn");
    let after = engine.sampled_picture(camera, 4)?.0;
    Ok(against_range(&fading, &[&before, &after], "during a fade"))
}

/// Counts the pixels that differ from the same pixel of `mean`.
fn against_mean(got: &Picture, mean: &Picture, when: &str) -> Finding {
    let mut finding = Finding::new(Check::FinalPicture);
    for (pixel, (colour, right)) in pixels(got.size).zip(got.colours.iter().zip(&mean.colours)) {
        let differs = colour.iter().zip(right).any(|(own, right)| own.abs_diff(*right) > TOLERANCE);
        finding.count(
            differs.then(|| format!("pixel {pixel:?} is {colour:?}, not {right:?}, {when}")),
        );
    }
    finding
}

/// Counts the pixels whose colour is outside the range of their 3 × 3 neighbourhood in
/// `references`. A blend of correct samples stays within that range, and ghosting or a hole does
/// not.
fn against_range(got: &Picture, references: &[&Picture], when: &str) -> Finding {
    let (mut finding, [width, height]) = (Finding::new(Check::FinalPicture), got.size);
    for ([x, y], colour) in pixels(got.size).zip(&got.colours) {
        let (mut darkest, mut brightest) = ([u8::MAX; 3], [0; 3]);
        for [u, v] in pixels([3, 3]) {
            let [column, row] = [(x + u).clamp(1, width) - 1, (y + v).clamp(1, height) - 1];
            for reference in references {
                let near = reference.colours[(row * width + column) as usize];
                darkest = [0, 1, 2].map(|n| darkest[n].min(near[n]));
                brightest = [0, 1, 2].map(|n| brightest[n].max(near[n]));
            }
        }
        let is_stray = (0..3)
            .any(|n| colour[n].abs_diff(colour[n].clamp(darkest[n], brightest[n])) > TOLERANCE);
        finding.count(is_stray.then(|| {
            format!("pixel [{x}, {y}] is {colour:?}, outside {darkest:?} to {brightest:?}, {when}")
        }));
    }
    Finding { allowed: finding.compared * STRAY_PIXELS_PER_1000 / 1000, ..finding }
}
