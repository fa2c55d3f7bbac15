//! One phase of culling: the dispatches that write its indirect commands, and the draws of them.

use std::ffi::CStr;
use std::mem::offset_of;

use farfield_gpu::{Address, Compute, Draw, Pipeline, Recorder};
use farfield_shaders::constants::{
    BINDING_TILES, NO_SLOTS, PHASE_FROZEN, PHASE_LATE, PHASE_SHADOWS,
};
use farfield_shaders::shared::{CommandsPush, CullCounters, CullPush, ListPush, QuadPush, Shared};

use super::{Culler, HEAD_BYTES, PhaseKind};
use crate::FrameLists;
use crate::scene::Batch;
use crate::shared::Context;

/// What will consume the commands of a phase.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    MultiDraw,
    /// Mesh shaders, for which every command is cut into meshlets.
    Meshlets,
}

/// A run of culling over the whole draw list. Each phase overwrites the commands of the one before.
pub(crate) struct Phase<'a> {
    pub(crate) frame: &'a Context<'a>,
    pub(super) culler: &'a Culler,
    pub(super) kind: PhaseKind,
}

impl Phase<'_> {
    /// The names that [`Self::cull`] usually gives its passes.
    pub(crate) const CULL: [&'static CStr; 2] = [c"cull", c"cull late"];

    pub(crate) fn lists(&self) -> &FrameLists<'_> {
        self.frame.inputs.lists
    }

    /// Whether the phase has fine culling. If it overflows the quad list, it still draws whole groups.
    pub(crate) fn is_fine(&self) -> bool {
        self.kind.list_room > 0
    }

    /// Chooses a pass's name: the second of `names` in the late phase, and otherwise the first.
    pub(crate) fn name(&self, names: [&'static CStr; 2]) -> &'static CStr {
        names[usize::from(self.kind.number == PHASE_LATE)]
    }

    /// Records the main view's culling pass. `clusters` is the draw path's shader for fine culling,
    /// and `path_buffer` is for that shader's own use.
    pub(crate) fn cull(
        &self,
        recorder: &mut Recorder<'_>,
        names: [&'static CStr; 2],
        (clusters, path_buffer): (&Pipeline, Address),
        output: Output,
    ) {
        let reads = [&self.frame.gbuffer.solid.depth, self.frame.image(BINDING_TILES)];
        recorder.compute(self.name(names), &reads, |pass| {
            let push = CullPush { path_buffer, ..self.cull_push() };
            self.dispatch(pass, [&self.culler.pipelines.choose, clusters], &push, output);
        });
    }

    /// Records the dispatches that write this phase's commands. The caller gives the two shaders
    /// that choose nodes and clusters, and their push constants.
    pub(crate) fn dispatch(
        &self,
        pass: &Compute<'_>,
        [choose_nodes, choose_clusters]: [&Pipeline; 2],
        choose_push: &impl Shared<Address>,
        output: Output,
    ) {
        let (Culler { pipelines, buffers, heads, most_draws, .. }, frame) =
            (self.culler, self.frame);
        let (PhaseKind { number: phase, list_room }, tables) = (self.kind, self.lists().tables());
        let set = Some(if phase == PHASE_SHADOWS { frame.bindings } else { frame.cull_bindings });
        let (per_item, per_segment) = (self.lists().item_workgroups(), (heads, self.head_at()));
        let (item_groups, head) =
            (tables.item_groups.reads(), heads.reads().offset(self.head_at()));
        pass.dispatch(choose_nodes, set, choose_push, per_item);
        if self.is_fine() {
            pass.dispatch_indirect(choose_clusters, set, choose_push, per_segment);
            let (runs, list) = (buffers.runs.reads(), buffers.quad_list.writes());
            let lists_runs = (output == Output::Meshlets).into();
            let push = ListPush { item_groups, head, runs, list, lists_runs };
            pass.dispatch_indirect(&pipelines.list_quads, set, &push, per_segment);
        }
        let push = CommandsPush {
            first_command: Batch::ALL.map(|batch| tables.commands.start(batch)),
            slots: Batch::ALL.map(|batch| match output {
                _ if !self.lists().has(batch) => 0,
                Output::Meshlets => NO_SLOTS,
                Output::MultiDraw => self.draw_slots(batch),
            }),
            nodes: tables.records.reads(),
            items: self.lists().items_address(),
            choices: tables.choices.reads(),
            item_groups,
            head,
            commands: tables.commands.buffer.writes(),
            counters: self.culler.counters.buffer.writes(),
            list_room,
            phase,
            most_draws: *most_draws,
        };
        pass.dispatch(&pipelines.write_commands, set, &push, per_item);
    }

    fn head_at(&self) -> u64 {
        u64::from(self.kind.number) * HEAD_BYTES
    }

    /// The push constants of the shaders that cull nodes and clusters.
    pub(crate) fn cull_push(&self) -> CullPush<Address> {
        let (lists, tables) = (self.lists(), self.lists().tables());
        let PhaseKind { number: phase, list_room } = self.kind;
        CullPush {
            // The late phase records what is visible, in the records and in the meshes.
            nodes: if phase == PHASE_LATE {
                tables.records.writes()
            } else {
                tables.records.reads()
            },
            items: lists.items_address(),
            choices: tables.choices.writes(),
            item_groups: tables.item_groups.writes(),
            counters: self.culler.counters.buffer.writes(),
            head: self.culler.heads.writes().offset(self.head_at()),
            runs: self.culler.buffers.runs.writes(),
            pyramid: self.culler.buffers.pyramid.reads(),
            path_buffer: Address::default(),
            list_room,
            item_count: lists.items.len() as u32,
            phase,
        }
    }

    /// The push constants of the shaders that draw this phase's quads.
    pub(crate) fn quad_push(&self) -> QuadPush<Address> {
        QuadPush {
            nodes: self.lists().tables().records.reads(),
            commands: self.lists().tables().commands.buffer.reads(),
            counters: self.culler.counters.buffer.accumulates(),
            list: self.culler.buffers.quad_list.reads(),
            runs: self.culler.buffers.runs.reads(),
            culls_quads: (self.is_fine() && self.kind.number != PHASE_FROZEN).into(),
        }
    }

    /// Draws the commands of `batch` with the bound pipeline, and returns the draw calls it took.
    pub(crate) fn multi_draw(&self, pass: &Draw<'_>, batch: Batch) -> u32 {
        let commands = &self.lists().tables().commands;
        let (start, slots) = (commands.start(batch), self.draw_slots(batch));
        self.culler.draw_slots.update(|used| used + slots);
        let count_at = offset_of!(CullCounters, draw_counts) + batch as usize * size_of::<u32>();
        let counters = &self.culler.counters.buffer;
        pass.indirect(&commands.buffer, start..start + slots, counters, count_at)
    }

    /// Runs a workgroup of the bound mesh shader for each meshlet of `batch`, in one draw call.
    pub(crate) fn draw_meshlets(&self, pass: &Draw<'_>, batch: Batch) {
        let at =
            offset_of!(CullCounters, meshlet_workgroups) + size_of::<[u32; 4]>() * batch as usize;
        pass.mesh_workgroups(&self.culler.counters.buffer, at);
    }

    fn draw_slots(&self, batch: Batch) -> u32 {
        let nodes = self.lists().items.len() as u32;
        let guess = self.culler.recent.slots(self.kind, batch as usize, nodes);
        guess.min(self.lists().meshes().demand.commands()[batch as usize])
    }
}
