//! Culled against unculled. Each picture is the first after a sharp turn, when what occlusion
//! culling remembers of the frame before is of least use.

use std::f64::consts::PI;

use farfield_engine::{Camera, DrawMode, Error, Picture, Technique, View};
use glam::{DQuat, DVec3};

use crate::verifier::pixels;
use crate::{Check, Finding, Verifier};

const CULLING: [Technique; 3] = [Technique::Frustum, Technique::Facing, Technique::Occlusion];
const DEPTH_TOLERANCE: f32 = 1e-4;
/// Grown quads tie in depth, and the order of drawing breaks the tie.
const COLOUR_ERRORS_PER_1000: u64 = 1;

pub(crate) fn check(verifier: &Verifier) -> Result<Finding, Error> {
    let (start, settings) = (verifier.camera, &verifier.settings);
    // Direct draws are culled by the frustum alone.
    let stages = if settings.draw == DrawMode::Direct { &CULLING[..1] } else { &CULLING };
    if stages.iter().all(|&stage| settings.off.contains(stage)) {
        return Ok(Finding::skipped(Check::Culling, "--off leaves no culling to check"));
    }
    let turned = |angle| DQuat::from_rotation_y(angle) * start.forward;
    let cameras = [start.forward, turned(PI), start.forward, turned(0.6), -DVec3::Y]
        .map(|forward| Camera { forward, ..start });
    let pictures = |off: &[Technique]| -> Result<Vec<Picture>, Error> {
        let mut engine = verifier.engine(settings.clone(), off, &start)?;
        cameras.iter().map(|camera| Ok(engine.snapshot(camera)?.0)).collect()
    };
    let (mut depths, mut colours) = (Finding::new(Check::Culling), Finding::new(Check::Culling));
    for ((camera, culled), whole) in cameras.iter().zip(pictures(&[])?).zip(pictures(&CULLING)?) {
        for (n, pixel) in pixels(whole.size).enumerate() {
            let place = || format!("pixel {pixel:?}, looking along {:.2}", camera.forward);
            let (got, right) = (culled.distances[n], whole.distances[n]);
            let (colour, right_colour) = (culled.colours[n], whole.colours[n]);
            // Glass and water have no depth, but in these views the background is black.
            let is_drawn = settings.view != View::Shaded && right_colour != [0; 3];
            if got.is_finite() || right.is_finite() || is_drawn || colour != right_colour {
                let agrees = got == right || (got / right - 1.0).abs() <= DEPTH_TOLERANCE;
                depths.count((!agrees).then(|| format!("{} is at {got}, not {right}", place())));
                let wrong = || format!("{} is {colour:?}, not {right_colour:?}", place());
                // Overdraw follows the order of drawing, which culling is meant to change.
                colours
                    .count((colour != right_colour && settings.view != View::Overdraw).then(wrong));
            }
        }
    }
    colours.allowed = colours.compared * COLOUR_ERRORS_PER_1000 / 1000;
    Ok(if depths.passed() { colours } else { depths })
}
