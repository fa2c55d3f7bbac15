//! The pixel error that memory allows.
//!
//! There is one threshold for the whole view. Raising it merges the nodes that matter least,
//! which are never those underfoot, and so frees memory for those that matter most.

/// The factors by which the threshold rises after a refusal, and falls when there is room.
const RISE: f64 = 1.15;
const FALL: f64 = 0.95;
/// Where a threshold of 0 starts from.
const LEAST_PIXELS: f64 = 0.05;
/// Beyond this nothing is left to give up.
const MOST_PIXELS: f64 = 1e12;

#[derive(Default)]
pub(crate) struct Pressure {
    target_pixels: f64,
    /// The error above which a node is split. Never less than the target.
    pub(crate) threshold_pixels: f64,
    /// The largest error of a request refused since the last adjustment.
    refused_pixels: Option<f64>,
    /// Whether anything has changed since the last refusal, so that trying again could help.
    hopeful: bool,
}

impl Pressure {
    pub(crate) fn set_target(&mut self, pixels: f64) {
        if pixels != self.target_pixels {
            (self.target_pixels, self.threshold_pixels) = (pixels, pixels);
        }
        self.hopeful = true;
    }

    pub(crate) fn note_refusal(&mut self, error_pixels: f64) {
        if error_pixels.min(MOST_PIXELS) > self.threshold_pixels {
            self.refused_pixels = Some(error_pixels.max(self.refused_pixels.unwrap_or(0.0)));
        }
        self.hopeful = false;
    }

    pub(crate) fn note_merge(&mut self) {
        self.hopeful = true;
    }

    /// Whether a refusal is waiting for [`Self::answer_refusal`].
    pub(crate) fn is_blocked(&self) -> bool {
        self.refused_pixels.is_some()
    }

    /// Raises the threshold one step, unless memory is `being_freed` already.
    pub(crate) fn answer_refusal(&mut self, being_freed: bool) {
        if let Some(refused) = self.refused_pixels.take().filter(|_| !being_freed) {
            self.threshold_pixels = (self.threshold_pixels * RISE).max(LEAST_PIXELS).min(refused);
        }
    }

    /// Whether all detail has been given up.
    pub(crate) fn is_spent(&self) -> bool {
        self.threshold_pixels >= MOST_PIXELS
    }

    /// Whether the threshold is above the target, and a lower one might hold.
    pub(crate) fn may_relax(&self) -> bool {
        self.hopeful && self.threshold_pixels > self.target_pixels
    }

    /// Lowers the threshold one step.
    pub(crate) fn relax(&mut self) {
        let lower = self.threshold_pixels * FALL;
        self.threshold_pixels =
            self.target_pixels.max(if lower < LEAST_PIXELS { 0.0 } else { lower });
    }
}
