//! Culling in compute: from the draw list to indirect commands, and the depth pyramid.

use std::sync::Arc;

use farfield_gpu::{
    Bindings, Buffer, Compute, Draw, FRAMES_IN_FLIGHT, Gpu, GpuError, Layout, Memory, Pipeline,
    Recorder,
};
use farfield_shaders::constants::{CULL_GROUP, PHASE_LATE, PIXEL_GROUP, PYRAMID_LEVELS};
use farfield_shaders::shared::{CullPush, FadePush, PyramidPush, Tally};

use crate::Scene;
use crate::tables::Batch;
use crate::targets::{Targets, pyramid_size};

pub(crate) struct Culler {
    choose: Pipeline,
    scan: Pipeline,
    clusters: Pipeline,
    count: Pipeline,
    write: Pipeline,
    reduce: Pipeline,
    fade: Pipeline,
    tally: Buffer,
    readback: Vec<Buffer>,
}

impl Culler {
    pub(crate) fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self, GpuError> {
        let tally = |memory| Buffer::new(gpu, "culling counts", size_of::<Tally>() as u64, memory);
        let compute = |shader| Pipeline::compute(layout, shader, &[]);
        Ok(Self {
            choose: compute(farfield_shaders::CULL_CHOOSE_COMP)?,
            scan: compute(farfield_shaders::CULL_SCAN_COMP)?,
            clusters: compute(farfield_shaders::CULL_CLUSTERS_COMP)?,
            count: compute(farfield_shaders::CULL_COUNT_COMP)?,
            write: compute(farfield_shaders::CULL_WRITE_COMP)?,
            fade: compute(farfield_shaders::FADE_COMP)?,
            reduce: compute(farfield_shaders::PYRAMID_COMP)?,
            tally: tally(Memory::Device)?,
            readback: (0..FRAMES_IN_FLIGHT)
                .map(|_| tally(Memory::Readback))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Starts a frame: empties the counts, and gives the scene's records their windows of fading.
    pub(crate) fn begin(&self, recorder: &mut Recorder<'_>, scene: &Scene) {
        recorder.transfer(c"counts", [&[]; 2], |pass| pass.zero(&self.tally));
        let (tables, count) = (&scene.tables, scene.window_count);
        if count > 0 {
            let windows = tables.windows.address() + tables.windows_offset(recorder.slot());
            let push = FadePush { nodes: tables.records.address(), windows, count, unused: 0 };
            let groups = [count.div_ceil(CULL_GROUP), 1];
            recorder.compute(c"cull", &[], |pass| pass.dispatch(&self.fade, None, &push, groups));
        }
    }

    /// Replaces the scene's commands with those of a phase of the main view.
    pub(crate) fn cull(
        &self,
        recorder: &mut Recorder<'_>,
        push: &CullPush,
        scene: &Scene,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        let name = if push.phase == PHASE_LATE { c"cull late" } else { c"cull" };
        recorder.compute(name, &[&targets.solid.depth], |pass| {
            self.dispatch(pass, [&self.choose, &self.clusters], push, scene, targets, bindings);
        });
    }

    /// All dispatches of a phase, given its own shaders for nodes and for clusters.
    pub(crate) fn dispatch(
        &self,
        pass: &Compute<'_>,
        [choose, clusters]: [&Pipeline; 2],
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

    /// Draws a batch of the latest phase, for every node, in one call.
    pub(crate) fn draw(&self, pass: &Draw<'_>, scene: &Scene, batch: Batch) {
        let start = scene.commands.start(batch);
        let room = start..start + scene.demand.commands()[batch as usize];
        pass.indirect(&scene.commands.buffer, room, &self.tally, batch as u32);
    }

    pub(crate) fn end(&self, recorder: &mut Recorder<'_>) {
        let readback = &self.readback[recorder.slot()];
        recorder.transfer(c"counts", [&[]; 2], |pass| pass.copy_all(&self.tally, readback));
    }

    pub(crate) fn tally(&self, slot: usize) -> Tally {
        self.readback[slot].read()[0]
    }
}
