//! Memory pressure: the search for the lowest error threshold whose nodes fit the budget.
//!
//! There is one threshold for the whole view. Raising it merges the nodes that matter least,
//! which are never those underfoot, and so frees memory for those that matter most. Before it
//! rises, the detail of unseen nodes is squeezed.

/// The factor by which the threshold rises after the backend refuses a request.
const RISE: f64 = 1.15;
/// The factor by which the threshold falls while memory is plentiful.
const FALL: f64 = 0.95;
/// Above this threshold a picture is ruined anyway, so it moves by `LONG_STEP`.
const RUINOUS_PIXELS: f64 = 256.0;
const LONG_STEP: f64 = 4.0;
/// How often one view may try a lower threshold in vain. A backend with room to spare can still
/// refuse one large node, and trying for ever would never settle.
const TRIES: u8 = 2;
/// The first squeeze drops the detail that showed only lately. Each further one doubles the error of
/// unseen nodes.
const MOST_SQUEEZES: u8 = 3;
/// The first step up from a threshold of 0.
const LEAST_PIXELS: f64 = 0.05;
/// At this threshold no detail is left to give up.
const MOST_PIXELS: f64 = 1e12;

/// Where the search for a threshold that fits stands.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Nothing has changed since the last refusal, so a lower threshold would not fit.
    #[default]
    Full,
    /// Something has changed, so a lower threshold may fit.
    MayRelax,
    /// The threshold has been lowered, and nothing has been refused since.
    Relaxing,
    /// A refusal waits for its answer. `pixels` is the largest error that was refused.
    Refused { pixels: f64, since: Since },
}

/// What has happened since a refusal.
#[derive(Clone, Copy, PartialEq)]
enum Since {
    Nothing,
    Change,
    /// A merge has freed memory.
    Freeing,
}

#[derive(Default)]
pub(crate) struct Pressure {
    target_pixels: f64,
    /// The error above which a node is split. It is never less than the pixel target.
    pub(crate) threshold_pixels: f64,
    pub(crate) unseen_squeezes: u8,
    has_unseen: bool,
    state: State,
    failed_tries: u8,
}

impl Pressure {
    pub(crate) fn set_target(&mut self, pixels: f64, has_unseen: bool) {
        if (pixels, has_unseen) != (self.target_pixels, self.has_unseen) {
            (self.has_unseen, self.unseen_squeezes) = (has_unseen, 0);
            (self.target_pixels, self.threshold_pixels) = (pixels, pixels);
        }
        self.start_afresh();
    }

    /// The view or the world has changed, so past refusals say little.
    pub(crate) fn start_afresh(&mut self) {
        self.failed_tries = 0;
        self.note_change();
    }

    pub(crate) fn note_refusal(&mut self, error_pixels: f64) {
        self.failed_tries += u8::from(self.state == State::Relaxing);
        self.state = match self.state {
            State::Refused { pixels, since } => {
                let since = if since == Since::Freeing { since } else { Since::Nothing };
                State::Refused { pixels: pixels.max(error_pixels), since }
            }
            _ if error_pixels.min(MOST_PIXELS) <= self.threshold_pixels => State::Full,
            _ => State::Refused { pixels: error_pixels, since: Since::Nothing },
        };
    }

    pub(crate) fn note_change(&mut self) {
        match &mut self.state {
            State::Full => self.state = State::MayRelax,
            State::Refused { since: since @ Since::Nothing, .. } => *since = Since::Change,
            _ => {}
        }
    }

    /// Whether a refusal is waiting for [`Self::answer_refusal`].
    pub(crate) fn is_blocked(&self) -> bool {
        matches!(self.state, State::Refused { .. })
    }

    /// A merge has arrived, which may have made room for what was refused.
    pub(crate) fn note_freeing(&mut self) {
        if let State::Refused { since, .. } = &mut self.state {
            *since = Since::Freeing;
        }
    }

    /// Gives up one step of detail, unless memory was freed since the refusal, or is `being_freed`.
    pub(crate) fn answer_refusal(&mut self, being_freed: bool) {
        let State::Refused { pixels, since } = self.state else { return };
        self.state = if since == Since::Nothing { State::Full } else { State::MayRelax };
        if since == Since::Freeing || being_freed {
            return;
        }
        if self.has_unseen && self.unseen_squeezes < MOST_SQUEEZES {
            self.unseen_squeezes += 1;
        } else {
            let step = if self.threshold_pixels > RUINOUS_PIXELS { LONG_STEP } else { RISE };
            self.threshold_pixels = (self.threshold_pixels * step).max(LEAST_PIXELS).min(pixels);
        }
    }

    /// Whether all detail has been given up.
    pub(crate) fn is_spent(&self) -> bool {
        self.threshold_pixels >= MOST_PIXELS
    }

    /// Whether any detail has been given up.
    pub(crate) fn is_short(&self) -> bool {
        self.threshold_pixels > self.target_pixels || self.unseen_squeezes > 0
    }

    /// Whether detail has been given up, and some of it might fit again.
    pub(crate) fn may_relax(&self) -> bool {
        matches!(self.state, State::MayRelax | State::Relaxing)
            && self.failed_tries < TRIES
            && self.is_short()
    }

    /// Lowers the threshold one step, or undoes a squeeze if the threshold is at the target.
    pub(crate) fn relax(&mut self) {
        self.unseen_squeezes -= u8::from(self.threshold_pixels <= self.target_pixels);
        let is_ruinous = self.threshold_pixels > LONG_STEP * RUINOUS_PIXELS;
        let lower = self.threshold_pixels * if is_ruinous { 1.0 / LONG_STEP } else { FALL };
        self.state = State::Relaxing;
        self.threshold_pixels =
            self.target_pixels.max(if lower < LEAST_PIXELS { 0.0 } else { lower });
    }
}
