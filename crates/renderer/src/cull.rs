//! Culling in compute: from the draw list to indirect commands, and the depth pyramid.

use std::sync::Arc;

use farfield_gpu::{
    Bindings, Buffer, Draw, FRAMES_IN_FLIGHT, Gpu, GpuError, Layout, Memory, Pipeline, Recorder,
};
use farfield_shaders::constants::{
    CULL_GROUP, MAX_CASCADES, PHASE_CASCADE, PHASE_LATE, PIXEL_GROUP, PYRAMID_LEVELS, RECEIVER_GRID,
};
use farfield_shaders::shared::{CullPush, PyramidPush, ReceiverPush, Tally};

use crate::Scene;
use crate::tables::Batch;
use crate::targets::{Targets, pyramid_size};

pub(crate) struct Culler {
    choose: Pipeline,
    write: Pipeline,
    reduce: Pipeline,
    enter: Pipeline,
    receivers: Buffer,
    tally: Buffer,
    readback: Vec<Buffer>,
}

impl Culler {
    pub(crate) fn new(gpu: &Arc<Gpu>, layout: &Layout) -> Result<Self, GpuError> {
        let tally = |memory| Buffer::new(gpu, "culling counts", size_of::<Tally>() as u64, memory);
        Ok(Self {
            choose: Pipeline::compute(layout, farfield_shaders::CULL_CHOOSE_COMP, &[])?,
            write: Pipeline::compute(layout, farfield_shaders::CULL_WRITE_COMP, &[])?,
            reduce: Pipeline::compute(layout, farfield_shaders::PYRAMID_COMP, &[])?,
            enter: Pipeline::compute(layout, farfield_shaders::RECEIVERS_COMP, &[])?,
            receivers: Buffer::new(
                gpu,
                "shadow receivers",
                (4 * MAX_CASCADES * RECEIVER_GRID.pow(2)).into(),
                Memory::Device,
            )?,
            tally: tally(Memory::Device)?,
            readback: (0..FRAMES_IN_FLIGHT)
                .map(|_| tally(Memory::Readback))
                .collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn begin(&self, recorder: &mut Recorder<'_>) {
        recorder.transfer(c"counts", [&[]; 2], |pass| {
            pass.zero(&self.tally);
            pass.zero(&self.receivers);
        });
    }

    /// Replaces the scene's commands with those of `phase`.
    pub(crate) fn cull(
        &self,
        recorder: &mut Recorder<'_>,
        phase: u32,
        scene: &Scene,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        let tables = &scene.tables;
        let push = CullPush {
            first_command: Batch::ALL.map(|batch| tables.command_room(batch, 0).start),
            nodes: tables.records.address(),
            items: tables.items.address() + tables.items_offset(recorder.slot()),
            choices: tables.choices.address(),
            group_totals: tables.group_totals.address(),
            commands: tables.commands.address(),
            tally: self.tally.address(),
            pyramid: targets.pyramid.address(),
            receivers: self.receivers.address(),
            item_count: scene.item_count,
            phase,
        };
        let groups = [scene.item_count.div_ceil(CULL_GROUP).max(1), 1];
        let name = match phase {
            PHASE_LATE => c"cull late",
            PHASE_CASCADE.. => c"shadow cull",
            _ => c"cull",
        };
        recorder.compute(name, &[], |pass| {
            pass.dispatch(&self.choose, Some(bindings), &push, groups);
            pass.barrier();
            pass.dispatch(&self.write, Some(bindings), &push, groups);
        });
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

    /// Notes where the solid surfaces drawn so far fall in each shadow cascade.
    pub(crate) fn find_receivers(
        &self,
        recorder: &mut Recorder<'_>,
        targets: &Targets,
        bindings: &Bindings,
    ) {
        let push = ReceiverPush { receivers: self.receivers.address() };
        let groups = targets.size().map(|pixels| pixels.div_ceil(PIXEL_GROUP));
        recorder.compute(c"shadow cull", &[&targets.solid.depth], |pass| {
            pass.dispatch(&self.enter, Some(bindings), &push, groups)
        });
    }

    /// Draws a batch of the latest phase, for every node, in one call.
    pub(crate) fn draw(&self, pass: &Draw<'_>, scene: &Scene, batch: Batch) {
        pass.indirect(
            &scene.tables.commands,
            scene.tables.command_room(batch, scene.item_count),
            &self.tally,
            batch as u32,
        );
    }

    pub(crate) fn end(&self, recorder: &mut Recorder<'_>) {
        let readback = &self.readback[recorder.slot()];
        recorder.transfer(c"counts", [&[]; 2], |pass| pass.copy_all(&self.tally, readback));
    }

    pub(crate) fn tally(&self, slot: usize) -> Tally {
        self.readback[slot].read()[0]
    }
}
