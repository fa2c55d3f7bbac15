//! The debris of broken blocks. The CPU keeps only where and when each block broke, and the vertex
//! shader computes the flight of its pieces.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Gpu, Layout, Memory, Pipeline, Recorder, Result};
use farfield_shaders::constants::{BINDING_TILES, DEBRIS_PER_SIDE};
use farfield_shaders::shared::{Burst, BurstPush};
use farfield_shaders::{DEBRIS_FRAG, DEBRIS_VERT};
use farfield_storage::{BlockPos, MaterialId};
use farfield_view::Technique;

use super::surface_spec;
use crate::View;
use crate::shared::{Context, FrameInputs};

const LIFE_SECONDS: f64 = 1.0;
/// With more bursts than this at once, the oldest ends early.
const MAX_BURSTS: usize = 256;
const FRAME_BYTES: u64 = (MAX_BURSTS * size_of::<Burst>()) as u64;

pub(crate) struct Debris {
    /// Each block, its material and when it broke, oldest first.
    bursts: VecDeque<(BlockPos, MaterialId, f64)>,
    buffer: Buffer,
}

impl Debris {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let buffer =
            Buffer::new(gpu, "debris", FRAMES_IN_FLIGHT as u64 * FRAME_BYTES, Memory::Upload)?;
        Ok(Self { bursts: VecDeque::new(), buffer })
    }

    pub(crate) fn pipeline(layout: &Layout, view: View) -> Result<Pipeline> {
        Pipeline::graphics(layout, &surface_spec(view, DEBRIS_VERT, DEBRIS_FRAG, &[view as u32]))
    }

    pub(crate) fn add(&mut self, block: BlockPos, material: MaterialId, seconds: f64) {
        if self.bursts.len() == MAX_BURSTS {
            self.bursts.pop_front();
        }
        self.bursts.push_back((block, material, seconds));
    }

    /// Draws all debris into the G-buffer's solid layer, in one instanced call.
    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipeline: &Pipeline,
    ) {
        let FrameInputs { settings, view, .. } = frame.inputs;
        let seconds = settings.seconds;
        self.bursts.retain(|(_, _, start)| seconds - start < LIFE_SECONDS);
        if self.bursts.is_empty() || !settings.uses(Technique::Fragments) || view == View::Overdraw
        {
            return;
        }
        let burst = |&(BlockPos(block), material, start): &(_, MaterialId, f64)| Burst {
            block: block.as_ivec3().into(),
            material: material.0.into(),
            age: ((seconds - start) / LIFE_SECONDS).max(0.0) as f32,
            unused: [0; 3],
        };
        let offset = recorder.frame_index() as u64 * FRAME_BYTES;
        self.buffer.write(offset, &Vec::from_iter(self.bursts.iter().map(burst)));
        let push = BurstPush { bursts: self.buffer.reads().offset(offset) };
        let targets = frame.gbuffer.solid.attachments(false);
        // The name gives the CSV its column `gpu_fragments_ms`.
        recorder.draw(c"fragments", &targets, &[frame.image(BINDING_TILES)], |pass| {
            pass.bind(pipeline, frame.bindings, &push);
            pass.vertices(36, self.bursts.len() as u32 * DEBRIS_PER_SIDE.pow(3));
        });
    }
}
