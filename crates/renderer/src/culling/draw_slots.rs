//! The draw slots (`maxDrawCount`) of each multi-draw, which the CPU must set before the GPU has
//! counted the commands.
//!
//! The quad list takes only a few commands. A phase without it has one for each span of a node, and
//! some drivers pay for every slot, so the slots follow the counts of recent frames. A guess that is too
//! low costs only time: `culling/write_commands.comp` draws the commands that spill.

use farfield_shaders::constants::{COMMAND_QUADS, PHASES};

/// A multi-draw without the quad list has this many slots beyond its guess.
const SPARE_SLOTS: u32 = 32;
/// The most entries that a quad list has room for.
pub(crate) const LONGEST_LIST: u32 = 1 << 25;

/// The commands that draw a quad list of this many entries, if all are of one batch.
pub(crate) const fn list_commands(entries: u32) -> u32 {
    entries.div_ceil(COMMAND_QUADS)
}

/// One of the `PHASE_` constants, and the capacity of its quad list, which is 0 without fine culling.
#[derive(Clone, Copy)]
pub(crate) struct PhaseKind {
    pub(crate) number: u32,
    pub(crate) list_room: u32,
}

/// The commands of each batch, in the last two frames that had each phase with and without a list.
#[derive(Default)]
pub(crate) struct RecentCommands([[Option<[[u32; 4]; 2]>; 2]; PHASES as usize]);

impl RecentCommands {
    pub(crate) fn note(&mut self, phase: PhaseKind, commands: [u32; 4]) {
        let recent = &mut self.0[phase.number as usize][usize::from(phase.list_room > 0)];
        *recent = Some([commands, recent.map_or([0; 4], |[last, _]| last)]);
    }

    /// The slots for a batch. They follow the lesser of the two frames, since one burst of new
    /// nodes is seldom followed by another.
    pub(crate) fn slots(&self, phase: PhaseKind, batch: usize, nodes: u32) -> u32 {
        let recent = self.0[phase.number as usize][usize::from(phase.list_room > 0)];
        let guess = recent.map(|[last, before]| last[batch].min(before[batch]));
        match phase.list_room {
            0 => 2 * guess.unwrap_or(nodes / 8) + SPARE_SLOTS,
            room => list_commands(room).max(2 * guess.unwrap_or(0)),
        }
    }
}
