//! One phase of culling: the dispatches that write its indirect commands, and the draws of them.

use std::ffi::CStr;
use std::mem::offset_of;

use farfield_gpu::{Address, Compute, Draw, Pipeline, Recorder};
use farfield_shaders::constants::{
    BINDING_TILES, NO_SLOTS, PHASE_FROZEN, PHASE_LATE, PHASE_SHADOWS,
};
use farfield_shaders::shared::{CullCounters, CullPush, FitPush, QuadPush, Shared};

use super::Culler;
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
    /// One of the `PHASE_` constants.
    pub(super) kind: u32,
    /// The capacity of the quad list, or 0 if the phase has no fine culling. A phase that overflows
    /// the list draws whole groups instead.
    pub(crate) list_room: u32,
}

impl Phase<'_> {
    /// The names that [`Self::cull`] usually gives its passes.
    pub(crate) const CULL: [&'static CStr; 2] = [c"cull", c"cull late"];

    pub(crate) fn lists(&self) -> &FrameLists<'_> {
        self.frame.inputs.lists
    }

    /// Chooses a pass's name: the second of `names` in the late phase, and otherwise the first.
    pub(crate) fn name(&self, names: [&'static CStr; 2]) -> &'static CStr {
        names[usize::from(self.kind == PHASE_LATE)]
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
        let (Culler { pipelines, buffers, most_draws, .. }, frame) = (self.culler, self.frame);
        let set =
            Some(if self.kind == PHASE_SHADOWS { frame.bindings } else { frame.cull_bindings });
        let (push, per_item) = (self.cull_push(), self.lists().item_workgroups());
        pass.dispatch(choose_nodes, set, choose_push, per_item);
        if self.list_room > 0 {
            pass.dispatch(&pipelines.scan, set, &push, [1, 1]);
            pass.dispatch_indirect(choose_clusters, set, choose_push, &buffers.quad_list);
        }
        pass.dispatch(&pipelines.count, set, &push, per_item);
        pass.dispatch(&pipelines.write, set, &push, per_item);

        let slots = Batch::ALL.map(|batch| match output {
            _ if !self.lists().has(batch) => 0,
            Output::Meshlets => NO_SLOTS,
            Output::MultiDraw => self.draw_slots(batch),
        });
        let CullPush { first_command, commands, counters, phase, .. } = push;
        let fit =
            FitPush { first_command, slots, commands, counters, phase, most_draws: *most_draws };
        pass.dispatch(&pipelines.fit, None, &fit, [Batch::ALL.len() as u32, 1]);
    }

    /// The push constants of the culling shaders. Each table counts as written if any of them writes it.
    pub(crate) fn cull_push(&self) -> CullPush<Address> {
        let (lists, tables) = (self.lists(), self.lists().tables());
        CullPush {
            first_command: Batch::ALL.map(|batch| tables.commands.start(batch)),
            nodes: tables.records.writes(),
            items: lists.items_address(),
            choices: tables.choices.writes(),
            group_totals: tables.group_totals.writes(),
            commands: tables.commands.buffer.writes(),
            counters: self.culler.counters.buffer.writes(),
            list: self.culler.buffers.quad_list.writes(),
            pyramid: self.culler.buffers.pyramid.reads(),
            path_buffer: Address::default(),
            list_room: self.list_room,
            item_count: lists.items.len() as u32,
            phase: self.kind,
        }
    }

    /// The push constants of the shaders that draw this phase's quads.
    pub(crate) fn quad_push(&self) -> QuadPush<Address> {
        QuadPush {
            nodes: self.lists().tables().records.reads(),
            commands: self.lists().tables().commands.buffer.reads(),
            counters: self.culler.counters.buffer.accumulates(),
            list: self.culler.buffers.quad_list.reads(),
            culls_quads: (self.list_room > 0 && self.kind != PHASE_FROZEN).into(),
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
        let guess = self.culler.recent.slots(self.kind as usize, batch as usize, nodes);
        guess.min(self.lists().meshes().demand.commands()[batch as usize])
    }
}
