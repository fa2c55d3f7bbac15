//! The pixel error that memory allows.
//!
//! There is one threshold for the whole view. Raising it merges the nodes that matter least,
//! which are never those underfoot, and so frees memory for those that matter most.

/// The factors by which the threshold rises after a refusal, and falls when there is room.
const RISE: f64 = 1.15;
const FALL: f64 = 0.95;
/// Above this threshold a picture is ruined anyway, and steps are long.
const RUINOUS_PIXELS: f64 = 256.0;
const LONG_STEP: f64 = 4.0;
/// How often one view may try a lower threshold in vain. A backend with room to spare can still
/// refuse one large node, and trying for ever would never settle.
const TRIES: u8 = 2;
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
    freed: bool,
    /// Whether anything has changed since the last refusal, so that trying again could help.
    hopeful: bool,
    /// Whether the threshold has been lowered since the last refusal.
    is_trying: bool,
    failed_tries: u8,
}

impl Pressure {
    pub(crate) fn set_target(&mut self, pixels: f64) {
        if pixels != self.target_pixels {
            (self.target_pixels, self.threshold_pixels) = (pixels, pixels);
        }
        self.start_afresh();
    }

    /// The view or the world has changed, so past refusals say little.
    pub(crate) fn start_afresh(&mut self) {
        (self.hopeful, self.failed_tries) = (true, 0);
    }

    pub(crate) fn note_refusal(&mut self, error_pixels: f64) {
        if error_pixels.min(MOST_PIXELS) > self.threshold_pixels {
            self.refused_pixels = Some(error_pixels.max(self.refused_pixels.unwrap_or(0.0)));
        }
        self.hopeful = false;
        self.failed_tries += u8::from(std::mem::take(&mut self.is_trying));
    }

    pub(crate) fn note_merge(&mut self) {
        self.hopeful = true;
    }

    /// Whether a refusal is waiting for [`Self::answer_refusal`].
    pub(crate) fn is_blocked(&self) -> bool {
        self.refused_pixels.is_some()
    }

    /// A merge has arrived, which may have made room for what was refused.
    pub(crate) fn note_freeing(&mut self) {
        self.freed = self.is_blocked();
    }

    /// Raises the threshold one step, unless memory was freed since the refusal, or is `being_freed`.
    pub(crate) fn answer_refusal(&mut self, being_freed: bool) {
        let may_fit = std::mem::take(&mut self.freed) || being_freed;
        if let Some(refused) = self.refused_pixels.take().filter(|_| !may_fit) {
            let step = if self.threshold_pixels > RUINOUS_PIXELS { LONG_STEP } else { RISE };
            self.threshold_pixels = (self.threshold_pixels * step).max(LEAST_PIXELS).min(refused);
        }
    }

    /// Whether all detail has been given up.
    pub(crate) fn is_spent(&self) -> bool {
        self.threshold_pixels >= MOST_PIXELS
    }

    /// Whether the threshold is above the target, and a lower one might hold.
    pub(crate) fn may_relax(&self) -> bool {
        self.hopeful && self.failed_tries < TRIES && self.threshold_pixels > self.target_pixels
    }

    /// Lowers the threshold one step.
    pub(crate) fn relax(&mut self) {
        let is_ruinous = self.threshold_pixels > LONG_STEP * RUINOUS_PIXELS;
        let lower = self.threshold_pixels * if is_ruinous { 1.0 / LONG_STEP } else { FALL };
        self.is_trying = true;
        self.threshold_pixels =
            self.target_pixels.max(if lower < LEAST_PIXELS { 0.0 } else { lower });
    }
}
