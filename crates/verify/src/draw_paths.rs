//! Compares another way to draw with the indirect path and with the ray cast.

use farfield_engine::{Camera, DrawMode, Engine, Error, Picture, View};

use crate::culling::turned;
use crate::verifier::pixels;
use crate::{Check, Finding, Verifier, rays};

const DEPTH_TOLERANCE: f32 = 1e-3;
const COLOUR_TOLERANCE: u8 = 8;
/// How far apart two correct pictures may place an edge, because enlarged quads overlap and only
/// the hardware rasteriser snaps vertices. Along a horizon, that can change a whole row.
const EDGE_PIXELS: f64 = 1.0 / 64.0;
/// The allowance for slivers between the samples, and for differences in texture filtering.
const DIFFERENCES_PER_100: u64 = 1;
/// Something narrower than a pixel may show in one picture alone.
const STRAYS_PER_10_000: u64 = 2;
/// Edge pixels differ at random, so the allowances hold only over many pixels. A small picture is
/// drawn in more directions, up to `MOST_PICTURES`, until there are this many.
const LEAST_PIXELS: u32 = 20_000;
const MOST_PICTURES: u32 = 128;

/// The draw path that `check` tests, if it tests one.
pub(crate) fn mode_of(check: Check) -> Option<DrawMode> {
    match check {
        Check::MeshShader => Some(DrawMode::MeshShader),
        Check::Hybrid => Some(DrawMode::Hybrid),
        _ => None,
    }
}

pub(crate) fn check(verifier: &Verifier, check: Check, mode: DrawMode) -> Result<Finding, Error> {
    if let Err(lack) = mode.check(verifier.gpu.adapter()) {
        return Ok(Finding::skipped(check, &lack.to_string()));
    }
    let pictures = against_indirect(verifier, check, mode)?;
    // At the highest threshold, the hybrid path rasterises even the near ground in compute.
    let mut near = verifier.clone();
    (near.settings.draw, near.settings.hybrid_pixels) = (mode, 1024);
    let cast = Finding { check, ..rays::check(&near)? };
    Ok(if pictures.passed() && !cast.passed() { cast } else { pictures })
}

/// Compares the verifier's view, drawn by `mode`, with the indirect path's.
pub(crate) fn against_indirect(
    verifier: &Verifier,
    check: Check,
    mode: DrawMode,
) -> Result<Finding, Error> {
    let (start, mut settings) = (verifier.camera, verifier.settings.clone());
    settings.draw = DrawMode::Indirect;
    let mut engine = verifier.engine(settings.clone(), &[], &start)?;
    engine.hold_nodes(true);
    // Turning the camera gives the late phase of occlusion culling something to draw.
    let mut cameras = vec![start, turned(start, 0.3), start];
    let [width, height] = verifier.settings.size;
    let count = LEAST_PIXELS.div_ceil(width * height).min(MOST_PICTURES);
    cameras.extend((3..count).map(|n| turned(start, 0.3 * f64::from(n) / f64::from(count))));
    // Beyond the view distance, what shows depends on a node's bounds, and a tree's are not a mesh's.
    let farthest = if mode.draws_quads() { f32::INFINITY } else { settings.distance_blocks as f32 };
    let pictures = |engine: &mut Engine| -> Result<Vec<Picture>, Error> {
        cameras.iter().map(|camera| Ok(engine.snapshot(camera)?.0)).collect()
    };
    let (right, indirect) = (pictures(&mut engine)?, engine.settings().clone());
    let got = if mode.draws_quads() {
        settings = indirect.clone();
        settings.draw = mode;
        engine.set_settings(settings)?;
        let got = pictures(&mut engine)?;
        engine.set_settings(indirect).map(|()| got)?
    } else {
        settings.draw = mode;
        let mut rival = verifier.engine(settings, &[], &start)?;
        if rival.residency().lod_pixels_achieved != engine.residency().lod_pixels_achieved {
            return Ok(Finding::skipped(check, "the view does not fit: raise --memory-budget"));
        }
        rival.hold_nodes(true);
        pictures(&mut rival)?
    };
    let [mut differences, mut strays] = [check; 2].map(Finding::new);
    for ((got, right), camera) in got.iter().zip(&right).zip(&cameras) {
        let corners =
            pixels([2, 2]).map(|at| at.map(|side| [-EDGE_PIXELS, EDGE_PIXELS][side as usize]));
        let beside = corners.map(|offset| engine.offset_snapshot(camera, offset));
        let beside = beside.collect::<Result<Vec<_>, _>>()?;
        let findings = [&mut differences, &mut strays];
        compare(got, right, &beside, camera, verifier.settings.view, farthest, findings);
    }
    differences.allowed = differences.compared * DIFFERENCES_PER_100 / 100;
    strays.allowed = strays.compared * STRAYS_PER_10_000 / 10_000;
    // Rays filter textures a little differently, so up close a leaf's hole may open in one picture alone.
    let has_holes = !mode.draws_quads() && verifier.settings.view == View::Shaded;
    Ok(if has_holes || strays.passed() { differences } else { strays })
}

/// Counts differences and strays. `beside` holds `right`'s view drawn with small sub-pixel offsets.
/// A pixel that differs from `right` is a stray unless it lies on an edge of `right`, and is no
/// deeper than a neighbour.
fn compare(
    got: &Picture,
    right: &Picture,
    beside: &[Picture],
    camera: &Camera,
    view: View,
    farthest_blocks: f32,
    [differences, strays]: [&mut Finding; 2],
) {
    let [width, height] = right.size;
    let is_same_colour = |a: [u8; 3], b: [u8; 3]| {
        view == View::Overdraw || (0..3).all(|n| a[n].abs_diff(b[n]) <= COLOUR_TOLERANCE)
    };
    let shows_beside = |n: usize| {
        let all = || beside.iter().chain([right]);
        all().any(|one| one.distances[n] <= got.distances[n] * (1.0 + DEPTH_TOLERANCE))
            && all().any(|one| one.distances[n] >= got.distances[n] * (1.0 - DEPTH_TOLERANCE))
            && all().any(|one| is_same_colour(one.colours[n], got.colours[n]))
    };
    let is_like = |picture: &Picture, own: usize, other: usize| {
        let (depth, right_depth) = (picture.distances[own], right.distances[other]);
        (depth == right_depth || (depth / right_depth - 1.0).abs() <= DEPTH_TOLERANCE)
            && is_same_colour(picture.colours[own], right.colours[other])
    };
    for (n, [x, y]) in pixels(right.size).enumerate() {
        let differs = !is_like(got, n, n);
        if got.distances[n].min(right.distances[n]) > farthest_blocks
            || !differs && right.distances[n].is_infinite()
        {
            continue;
        }
        let around = || {
            let near = |at: u32, step: u32, side: u32| (at + step).clamp(1, side) - 1;
            pixels([3, 3])
                .map(move |[u, v]| (near(y, v, height) * width + near(x, u, width)) as usize)
        };
        let deepest = || around().map(|n| right.distances[n]).fold(0.0, f32::max);
        let is_stray = differs
            && (around().all(|other| is_like(right, n, other))
                || got.distances[n] > 1.02 * deepest());
        let wrong = || {
            let [got, right] =
                [got, right].map(|it| format!("{:?} at {}", it.colours[n], it.distances[n]));
            format!("pixel {:?} looking along {:.4} is {got}, not {right}", [x, y], camera.forward)
        };
        differences.count((differs && !shows_beside(n)).then(wrong));
        strays.count(is_stray.then(wrong));
    }
}
