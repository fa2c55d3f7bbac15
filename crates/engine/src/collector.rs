//! The last step of a frame: completing its statistics once the GPU has finished it.

use std::collections::VecDeque;

use farfield_gpu::{FRAMES_IN_FLIGHT, PassTime};
use farfield_renderer::{Counts, Renderer};

use crate::FrameStats;
use crate::counters::plot_counters;

/// The most finished frames that wait to be taken.
const MAX_FINISHED: usize = 1024;

#[derive(Default)]
pub(crate) struct Collector {
    /// What the CPU knows of each frame in flight.
    in_flight: [Option<FrameStats>; FRAMES_IN_FLIGHT],
    pub(crate) finished: VecDeque<FrameStats>,
}

impl Collector {
    pub(crate) fn note_submitted(&mut self, slot: usize, stats: FrameStats) {
        plot_counters(&stats, false);
        self.in_flight[slot] = Some(stats);
    }

    /// Adds the GPU's times and counts to the frame in `slot`, if that submission drew one.
    pub(crate) fn collect(&mut self, slot: usize, passes: &[PassTime], renderer: &mut Renderer) {
        let Some(stats) = self.in_flight[slot].take() else { return };
        let Counts { culling, spilled_commands, quads, ray_steps, exhausted_rays, pixels } =
            renderer.finish(slot);
        let passes = passes.into();
        let mut stats =
            FrameStats { passes, culling, spilled_commands, ray_steps, exhausted_rays, ..stats };
        stats.coarse_pixel_share =
            pixels.coarse_share.unwrap_or(f64::from(!stats.residency.covered));
        for (n, level) in stats.levels.iter_mut().enumerate() {
            (level.quads_drawn, level.pixels) = (quads[n].into(), pixels.by_level[n].into());
        }
        plot_counters(&stats, true);
        if self.finished.len() == MAX_FINISHED {
            self.finished.pop_front();
        }
        self.finished.push_back(stats);
    }
}
