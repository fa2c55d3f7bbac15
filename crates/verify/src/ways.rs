//! A rival way to draw, against the indirect picture and against the ray cast.

use farfield_engine::{Camera, DrawMode, Error, Picture, View};

use crate::culling::turned;
use crate::verifier::pixels;
use crate::{Check, Finding, Verifier, rays};

const DEPTH_TOLERANCE: f32 = 1e-3;
const COLOUR_TOLERANCE: u8 = 8;
/// A rasteriser snaps vertices and a ray does not, so the two may differ on an edge.
const DIFFERENCES_PER_100: u64 = 1;
/// Something narrower than a pixel may show in one picture alone.
const STRAYS_PER_10_000: u64 = 2;

/// The way to draw that a check is of.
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
    let (start, mut settings) = (verifier.camera, verifier.settings.clone());
    settings.draw = DrawMode::Indirect;
    let mut engine = verifier.engine(settings, &[], &start)?;
    engine.hold_nodes(true);
    // A turn leaves work for the late phase.
    let cameras = [start, turned(start, 0.3), start];
    let mut pictures = |draw| -> Result<Vec<Picture>, Error> {
        let mut settings = engine.settings().clone();
        settings.draw = draw;
        engine.set_settings(settings)?;
        cameras.iter().map(|camera| Ok(engine.snapshot(camera)?.0)).collect()
    };
    let (right, got) = (pictures(DrawMode::Indirect)?, pictures(mode)?);
    drop(engine);
    let [mut differences, mut strays] = [check; 2].map(Finding::new);
    for ((got, right), camera) in got.iter().zip(&right).zip(&cameras) {
        compare(got, right, camera, verifier.settings.view, [&mut differences, &mut strays]);
    }
    differences.allowed = differences.compared * DIFFERENCES_PER_100 / 100;
    strays.allowed = strays.compared * STRAYS_PER_10_000 / 10_000;

    // With the largest quads that it takes, the hybrid draws the near ground itself.
    let mut near = verifier.clone();
    (near.settings.draw, near.settings.hybrid_pixels) = (mode, 1024);
    let cast = Finding { check, ..rays::check(&near)? };
    Ok([strays, cast].into_iter().find(|finding| !finding.passed()).unwrap_or(differences))
}

/// A pixel that differs is a stray unless it lies on an edge of `right`, and no deeper than a neighbour.
fn compare(
    got: &Picture,
    right: &Picture,
    camera: &Camera,
    view: View,
    [differences, strays]: [&mut Finding; 2],
) {
    let [width, height] = right.size;
    let is_like = |picture: &Picture, own: usize, other: usize| {
        let (depth, right_depth) = (picture.distances[own], right.distances[other]);
        let mut channels = picture.colours[own].into_iter().zip(right.colours[other]);
        (depth == right_depth || (depth / right_depth - 1.0).abs() <= DEPTH_TOLERANCE)
            && (view == View::Overdraw || channels.all(|(a, b)| a.abs_diff(b) <= COLOUR_TOLERANCE))
    };
    for (n, [x, y]) in pixels(right.size).enumerate() {
        let differs = !is_like(got, n, n);
        if !differs && right.distances[n].is_infinite() {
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
        differences.count(differs.then(wrong));
        strays.count(is_stray.then(wrong));
    }
}
