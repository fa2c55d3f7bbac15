//! Compares pictures that should be equal, within tolerances.

use farfield_engine::{Picture, View};

use crate::verifier::pixels;
use crate::{Check, Finding};

const DEPTH_TOLERANCE: f32 = 1e-4;
/// Enlarged quads overlap at equal depth, so draw order decides a few pixels' colours.
const COLOUR_ERRORS_PER_1000: u64 = 1;

/// Accumulates the mismatches of pairs of pictures that should be equal.
pub(crate) struct Pairs {
    view: View,
    depths: Finding,
    colours: Finding,
}

impl Pairs {
    pub(crate) fn new(check: Check, view: View) -> Self {
        Self { view, depths: Finding::new(check), colours: Finding::new(check) }
    }

    /// Compares `got` with `right`. `when` describes the pair in a mismatch's message.
    pub(crate) fn compare(&mut self, got: &Picture, right: &Picture, when: &str) {
        for (n, pixel) in pixels(right.size).enumerate() {
            let place = || format!("pixel {pixel:?}, {when}");
            let (depth, right_depth) = (got.distances[n], right.distances[n]);
            let (colour, right_colour) = (got.colours[n], right.colours[n]);
            // Glass and water write no depth. In the unshaded views they show against the black
            // background.
            let is_drawn = self.view != View::Shaded && right_colour != [0; 3];
            if depth.is_finite() || right_depth.is_finite() || is_drawn || colour != right_colour {
                let agrees =
                    depth == right_depth || (depth / right_depth - 1.0).abs() <= DEPTH_TOLERANCE;
                let wrong = || format!("{} is at {depth}, not {right_depth}", place());
                self.depths.count((!agrees).then(wrong));
                let wrong = || format!("{} is {colour:?}, not {right_colour:?}", place());
                // Overdraw depends on draw order, which culling is meant to change.
                let differs = colour != right_colour && self.view != View::Overdraw;
                self.colours.count(differs.then(wrong));
            }
        }
    }

    /// The number of pixels compared so far.
    pub(crate) fn compared(&self) -> u64 {
        self.colours.compared
    }

    pub(crate) fn finding(mut self) -> Finding {
        self.colours.allowed = self.colours.compared * COLOUR_ERRORS_PER_1000 / 1000;
        if self.depths.passed() { self.colours } else { self.depths }
    }
}
