//! GPU-driven culling: compute shaders turn the draw list into indirect commands.
//!
//! The [`Culler`] holds what lasts from frame to frame. A [`Phase`] is one run of culling, with the
//! multi-draws of its commands.

mod draw_slots;
mod phase;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use draw_slots::{LONGEST_LIST, list_commands};
use draw_slots::{PhaseKind, RecentCommands};
use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Gpu, Layout, Memory, Pipeline, Recorder, Result};
use farfield_shaders::constants::{
    COMMAND_QUADS, ENTRIES_PER_RUN, MAX_SEGMENTS, PHASES, PIXEL_GROUP, PYRAMID_LEVELS, PYRAMID_STEP,
};
use farfield_shaders::shared::{CullCounters, ListHead, PyramidPush, Run, Segment};
use farfield_view::Camera;
pub(crate) use phase::{Output, Phase};

use crate::shared::{Context, Counters};

const HEAD_BYTES: u64 = size_of::<ListHead>() as u64;

/// The settings of culling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CullSettings {
    /// Freezes culling as this camera left it, so that another camera can look at the result.
    pub frozen_camera: Option<Camera>,
    /// A limit on the quad list, besides the limit that follows the picture's size. At least 1.
    pub most_listed_quads: u32,
}

pub(crate) struct CullPipelines {
    choose: Pipeline,
    list_quads: Pipeline,
    write_commands: Pipeline,
    pyramid: Pipeline,
}

impl CullPipelines {
    pub(crate) fn new(layout: &Layout) -> Result<Self> {
        let compute = |shader| Pipeline::compute(layout, shader, &[]);
        Ok(Self {
            choose: compute(farfield_shaders::CULL_CHOOSE_COMP)?,
            list_quads: compute(farfield_shaders::LIST_QUADS_COMP)?,
            write_commands: compute(farfield_shaders::WRITE_COMMANDS_COMP)?,
            pyramid: compute(farfield_shaders::PYRAMID_COMP)?,
        })
    }
}

/// The buffers of culling whose size follows the picture's.
pub(crate) struct PixelBuffers {
    pyramid: Buffer,
    quad_list: Buffer,
    /// The segments and the runs from which the quad list is written.
    runs: Buffer,
    /// The capacity of the quad list: an entry for each pixel, since few drawn quads own no pixel.
    list_room: u32,
}

impl PixelBuffers {
    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        let levels = (0..PYRAMID_LEVELS).map(|level| pyramid_size(size, level).map(u64::from));
        let texels: u64 = levels.map(|[width, height]| width * height).sum();
        let list_room = size[0].saturating_mul(size[1]).clamp(1 << 18, LONGEST_LIST);
        let run_bytes = MAX_SEGMENTS as usize * size_of::<Segment>()
            + (list_room / ENTRIES_PER_RUN) as usize * size_of::<Run>();
        Ok(Self {
            pyramid: Buffer::new(gpu, "depth pyramid", 4 * texels, Memory::Device)?,
            quad_list: Buffer::new(gpu, "quad list", 4 * u64::from(list_room), Memory::Device)?,
            runs: Buffer::new(gpu, "quad list", run_bytes as u64, Memory::Device)?,
            list_room,
        })
    }
}

fn pyramid_size(picture: [u32; 2], level: u32) -> [u32; 2] {
    picture.map(|pixels| pixels.div_ceil(PYRAMID_STEP.pow(level + 1)))
}

pub(crate) struct Culler {
    pub(crate) pipelines: CullPipelines,
    pub(crate) buffers: PixelBuffers,
    /// The frame's [`CullCounters`].
    pub(crate) counters: Counters,
    /// A [`ListHead`] for each kind of phase.
    heads: Buffer,
    /// The index buffer: two triangles for each of as many quads as one command can draw.
    pub(crate) indices: Buffer,
    /// The indices, until the first frame uploads them.
    staged_indices: Option<Buffer>,
    /// The draw slots of all multi-draws so far in this frame.
    pub(crate) draw_slots: Cell<u32>,
    /// The device's limit on the draw count of one multi-draw.
    most_draws: u32,
    recent: RecentCommands,
    /// For each frame in flight, the phases that the frame ran.
    phases: [[Cell<Option<PhaseKind>>; PHASES as usize]; FRAMES_IN_FLIGHT],
}

impl Culler {
    pub(crate) fn new(layout: &Layout, size: [u32; 2]) -> Result<Self> {
        let gpu = layout.gpu();
        let corners = (0..COMMAND_QUADS).map(|quad| [0, 1, 2, 2, 1, 3].map(|n: u32| 4 * quad + n));
        let staged = Buffer::holding(gpu, "indices", &Vec::from_iter(corners))?;
        let indices = Buffer::new(gpu, "indices", staged.bytes(), Memory::Device)?;
        Ok(Self {
            pipelines: CullPipelines::new(layout)?,
            buffers: PixelBuffers::new(gpu, size)?,
            counters: Counters::new::<CullCounters>(gpu, c"counts")?,
            heads: Buffer::new(gpu, "quad list", u64::from(PHASES) * HEAD_BYTES, Memory::Device)?,
            indices,
            staged_indices: Some(staged),
            draw_slots: Cell::new(0),
            most_draws: gpu.adapter().most_draws(),
            recent: RecentCommands::default(),
            phases: Default::default(),
        })
    }

    /// Starts a frame by clearing the counters.
    pub(crate) fn begin(&mut self, recorder: &mut Recorder<'_>) {
        if let Some(staged) = self.staged_indices.take() {
            recorder.transfer(c"upload", |pass| pass.copy_all(&staged, &self.indices));
        }
        self.draw_slots.set(0);
        self.phases[recorder.frame_index()] = Default::default();
        self.counters.clear(recorder);
        recorder.transfer(c"counts", |pass| pass.zero(&self.heads));
    }

    /// The phase `kind`, a `PHASE_` constant. If `fine`, the phase goes on from nodes to clusters.
    pub(crate) fn phase<'a>(&'a self, frame: &'a Context<'a>, kind: u32, fine: bool) -> Phase<'a> {
        let room = self.buffers.list_room.min(frame.inputs.settings.culling.most_listed_quads);
        let phase = PhaseKind { number: kind, list_room: if fine { room } else { 0 } };
        self.phases[frame.inputs.lists.frame_index][kind as usize].set(Some(phase));
        Phase { frame, culler: self, kind: phase }
    }

    /// Builds the Hi-Z pyramid from the solid depth that has been drawn so far.
    pub(crate) fn build_pyramid(&self, recorder: &mut Recorder<'_>, frame: &Context<'_>) {
        const { assert!(2 * PIXEL_GROUP == PYRAMID_STEP.pow(PYRAMID_LEVELS - 1)) };
        let push = PyramidPush { pyramid: self.buffers.pyramid.writes() };
        let groups = pyramid_size(frame.inputs.size, PYRAMID_LEVELS - 1);
        recorder.compute(c"pyramid", &[&frame.gbuffer.solid.depth], |pass| {
            pass.dispatch(&self.pipelines.pyramid, Some(frame.cull_bindings), &push, groups);
        });
    }

    /// The counters of a finished frame. They also set the draw slots of later frames.
    pub(crate) fn finish(&mut self, frame_index: usize) -> CullCounters {
        let counters: CullCounters = self.counters.get(frame_index);
        for phase in self.phases[frame_index].iter().filter_map(Cell::take) {
            self.recent.note(phase, counters.phase_commands[phase.number as usize]);
        }
        counters
    }
}
