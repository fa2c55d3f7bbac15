//! Broken blocks. The CPU keeps only where and when; the vertex shader does the flying.

use std::collections::VecDeque;
use std::sync::Arc;

use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Gpu, GpuError, Memory, Pipeline, Recorder};
use farfield_shaders::constants::DEBRIS_PER_SIDE;
use farfield_shaders::shared::{Burst, BurstPush};
use farfield_storage::{BlockPos, MaterialId};

use crate::quads::QuadPasses;

const LIFE_SECONDS: f64 = 1.0;
/// With more than this in the air, the oldest end early.
const MAX_BURSTS: usize = 256;
const SLOT_BYTES: u64 = (MAX_BURSTS * size_of::<Burst>()) as u64;

pub(crate) struct Debris {
    /// Each block, its material and when it broke, oldest first.
    bursts: VecDeque<(BlockPos, MaterialId, f64)>,
    buffer: Buffer,
}

impl Debris {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self, GpuError> {
        let buffer =
            Buffer::new(gpu, "debris", FRAMES_IN_FLIGHT as u64 * SLOT_BYTES, Memory::Upload)?;
        Ok(Self { bursts: VecDeque::new(), buffer })
    }

    pub(crate) fn add(&mut self, block: BlockPos, material: MaterialId, seconds: f64) {
        if self.bursts.len() == MAX_BURSTS {
            self.bursts.pop_front();
        }
        self.bursts.push_back((block, material, seconds));
    }

    /// Draws all that are still in the air, in one call.
    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        quads: &QuadPasses<'_>,
        pipeline: &Pipeline,
        seconds: f64,
    ) {
        self.bursts.retain(|(_, _, start)| seconds - start < LIFE_SECONDS);
        if self.bursts.is_empty() {
            return;
        }
        let burst = |&(BlockPos(block), material, start): &(_, MaterialId, f64)| Burst {
            block: block.as_ivec3().into(),
            material: material.0.into(),
            age: ((seconds - start) / LIFE_SECONDS).max(0.0) as f32,
            unused: [0; 3],
        };
        let offset = recorder.slot() as u64 * SLOT_BYTES;
        self.buffer.write(offset, &Vec::from_iter(self.bursts.iter().map(burst)));
        // The name gives the CSV its column `gpu_fragments_ms`.
        recorder.draw(
            c"fragments",
            &quads.targets.solid.attachments(false),
            &[quads.tiles],
            |pass| {
                pass.bind(
                    pipeline,
                    quads.bindings,
                    &BurstPush { bursts: self.buffer.address() + offset },
                );
                pass.vertices(36, self.bursts.len() as u32 * DEBRIS_PER_SIDE.pow(3));
            },
        );
    }
}
