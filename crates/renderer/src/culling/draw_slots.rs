//! The draw slots (`maxDrawCount`) of each multi-draw, which the CPU must set before the GPU has
//! counted the commands.
//!
//! Some drivers pay for every slot, so the slots follow the counts of recent frames. A guess that
//! is too low costs only time: `culling/cull_fit.comp` draws the commands that spill.

use farfield_shaders::constants::PHASES;

/// Every multi-draw has this many slots beyond its guess.
const SPARE_SLOTS: u32 = 32;

/// The commands of each batch, in the last two frames that had each phase.
#[derive(Default)]
pub(crate) struct RecentCommands([Option<[[u32; 4]; 2]>; PHASES as usize]);

impl RecentCommands {
    pub(crate) fn note(&mut self, phase: usize, commands: [u32; 4]) {
        self.0[phase] = Some([commands, self.0[phase].map_or([0; 4], |[last, _]| last)]);
    }

    /// The slots for a batch. They follow the lesser of the two frames, since one burst of new
    /// nodes is seldom followed by another.
    pub(crate) fn slots(&self, phase: usize, batch: usize, nodes: u32) -> u32 {
        let guess =
            self.0[phase].map_or(nodes / 8, |[last, before]| last[batch].min(before[batch]));
        2 * guess + SPARE_SLOTS
    }
}
