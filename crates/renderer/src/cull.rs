//! Culling in compute: from the draw list to indirect commands, and the depth pyramid.

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::Arc;

use farfield_gpu::{
    Bindings, Buffer, Compute, Draw, FRAMES_IN_FLIGHT, Gpu, GpuError, Layout, Memory, Pipeline,
    Recorder,
};
use farfield_shaders::constants::{CULL_GROUP, NO_SLOTS, PHASES, PIXEL_GROUP, PYRAMID_LEVELS};
use farfield_shaders::shared::{CullPush, FadePush, FitPush, PyramidPush, Tally};

use crate::Scene;
use crate::slots::RecentCommands;
use crate::tables::Batch;
use crate::targets::{Targets, pyramid_size};

pub(crate) struct Culler {
    pub(crate) choose: Pipeline,
    scan: Pipeline,
    fit: Pipeline,
    count: Pipeline,
    write: Pipeline,
    reduce: Pipeline,
    fade: Pipeline,
    tally: Buffer,
    readback: Vec<Buffer>,
    most_draws: u32,
    recent: RecentCommands,
    /// The phases that each submission in flight has counted, as bits.
    phases: [Cell<u32>; FRAMES_IN_FLIGHT],
    /// The slots of all multi-draws so far in this frame.
    pub(crate) slots_used: Cell<u32>,
}

/// What differs between the users of culling.
#[derive(Clone, Copy)]
pub(crate) struct Stages<'a> {
    /// Chooses among the nodes.
    pub(crate) choose: &'a Pipeline,
    /// Chooses among the clusters.
    pub(crate) clusters: &'a Pipeline,
    /// Whether the commands are only cut into chunks, for no multi-draw.
    pub(crate) is_chunked: bool,
}

impl Culler {
    pub(crate) fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self, GpuError> {
        let tally = |memory| Buffer::new(gpu, "culling counts", size_of::<Tally>() as u64, memory);
        let compute = |shader| Pipeline::compute(layout, shader, &[]);
        Ok(Self {
            choose: compute(farfield_shaders::CULL_CHOOSE_COMP)?,
            scan: compute(farfield_shaders::CULL_SCAN_COMP)?,
            fit: compute(farfield_shaders::CULL_FIT_COMP)?,
            count: compute(farfield_shaders::CULL_COUNT_COMP)?,
            write: compute(farfield_shaders::CULL_WRITE_COMP)?,
            fade: compute(farfield_shaders::FADE_COMP)?,
            reduce: compute(farfield_shaders::PYRAMID_COMP)?,
            most_draws: gpu.adapter().most_draws(),
            recent: RecentCommands::default(),
            phases: Default::default(),
            slots_used: Cell::new(0),
            tally: tally(Memory::Device)?,
            readback: (0..FRAMES_IN_FLIGHT)
                .map(|_| tally(Memory::Readback))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Starts a frame: empties the counts, and gives the scene's records their windows of fading.
    pub(crate) fn begin(&self, recorder: &mut Recorder<'_>, scene: &Scene) {
        self.slots_used.set(0);
        self.phases[recorder.slot()].set(0);
        recorder.transfer(c"counts", [&[]; 2], |pass| pass.zero(&self.tally));
        let (tables, count) = (&scene.tables, scene.window_count);
        if count > 0 {
            let windows = tables.windows.address() + tables.windows_offset(recorder.slot());
            let push = FadePush { nodes: tables.records.address(), windows, count, unused: 0 };
            let groups = [count.div_ceil(CULL_GROUP), 1];
            recorder.compute(c"cull", &[], |pass| pass.dispatch(&self.fade, None, &push, groups));
        }
    }

    /// Replaces the scene's commands with those of a phase.
    pub(crate) fn dispatch(
        &self,
        pass: &Compute<'_>,
        Stages { choose, clusters, is_chunked }: Stages<'_>,
        push: &CullPush,
        scene: &Scene,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        let for_items =
            |pipeline| pass.dispatch(pipeline, Some(bindings), push, scene.item_workgroups());
        for_items(choose);
        pass.barrier();
        if push.list_room > 0 {
            pass.dispatch(&self.scan, Some(bindings), push, [1, 1]);
            pass.barrier();
            pass.dispatch_indirect(clusters, bindings, push, &targets.quad_list);
            pass.barrier();
        }
        for_items(&self.count);
        pass.barrier();
        for_items(&self.write);
        pass.barrier();
        let slots = |batch| match () {
            () if !scene.has(batch) => 0,
            () if is_chunked => NO_SLOTS,
            () => self.slots(push.phase, scene, batch),
        };
        let CullPush { first_command, commands, tally, phase, .. } = *push;
        let fit = FitPush {
            first_command,
            slots: Batch::ALL.map(slots),
            commands,
            tally,
            phase,
            most_draws: self.most_draws,
        };
        pass.dispatch(&self.fit, None, &fit, [Batch::ALL.len() as u32, 1]);
    }

    fn slots(&self, phase: u32, scene: &Scene, batch: Batch) -> u32 {
        let guess = self.recent.slots(phase as usize, batch as usize, scene.item_count);
        guess.min(scene.demand.commands()[batch as usize])
    }

    /// The push constants of a phase. It culls below the node unless `most_listed` is 0, and draws
    /// whole groups after all if more quads than that are left.
    pub(crate) fn push(
        &self,
        slot: usize,
        phase: u32,
        most_listed: u32,
        scene: &Scene,
        targets: &Targets,
    ) -> CullPush {
        let tables = &scene.tables;
        self.phases[slot].update(|phases| phases | 1 << phase);
        CullPush {
            first_command: Batch::ALL.map(|batch| scene.commands.start(batch)),
            nodes: tables.records.address(),
            items: tables.items.address() + tables.items_offset(slot),
            choices: tables.choices.address(),
            group_totals: tables.group_totals.address(),
            commands: scene.commands.buffer.address(),
            tally: self.tally.address(),
            pyramid: targets.pyramid.address(),
            list: targets.quad_list.address(),
            casters: tables.casters.address(),
            list_room: most_listed.min(targets.list_room()),
            item_count: scene.item_count,
            phase,
            ..CullPush::default()
        }
    }

    /// Builds the pyramid from the solid depth drawn so far.
    pub(crate) fn build_pyramid(
        &self,
        recorder: &mut Recorder<'_>,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        recorder.compute(c"pyramid", &[&targets.solid.depth], |pass| {
            for level in 0..PYRAMID_LEVELS {
                if level > 0 {
                    pass.barrier();
                }
                let push = PyramidPush { pyramid: targets.pyramid.address(), level, unused: 0 };
                let groups =
                    pyramid_size(targets.size(), level).map(|texels| texels.div_ceil(PIXEL_GROUP));
                pass.dispatch(&self.reduce, Some(bindings), &push, groups);
            }
        });
    }

    /// Draws a batch of the latest phase, for every node, and returns the calls that it took.
    pub(crate) fn draw(
        &self,
        pass: &Draw<'_>,
        push: &CullPush,
        scene: &Scene,
        batch: Batch,
    ) -> u32 {
        let (start, slots) = (scene.commands.start(batch), self.slots(push.phase, scene, batch));
        self.slots_used.update(|used| used + slots);
        let count_at = offset_of!(Tally, draw_counts) + batch as usize * size_of::<u32>();
        pass.indirect(&scene.commands.buffer, start..start + slots, &self.tally, count_at)
    }

    /// The same with a workgroup of a mesh shader for each chunk, in one call.
    pub(crate) fn draw_chunks(&self, pass: &Draw<'_>, batch: Batch) {
        pass.mesh_workgroups(
            &self.tally,
            offset_of!(Tally, chunk_workgroups) + batch as usize * size_of::<[u32; 4]>(),
        );
    }

    pub(crate) fn end(&self, recorder: &mut Recorder<'_>) {
        let readback = &self.readback[recorder.slot()];
        recorder.transfer(c"counts", [&[]; 2], |pass| pass.copy_all(&self.tally, readback));
    }

    /// The counts of a frame that has finished. Later frames have their slots by them.
    pub(crate) fn finish(&mut self, slot: usize) -> Tally {
        let (tally, phases): (Tally, _) = (self.readback[slot].read()[0], self.phases[slot].take());
        for phase in (0..PHASES as usize).filter(|phase| phases >> phase & 1 == 1) {
            self.recent.note(phase, tally.phase_commands[phase]);
        }
        tally
    }
}
