//! The pass that counts a frame's pixels by level, and the pixels that show too coarse a node.

use std::sync::Arc;

use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Gpu, Layout, Memory, Pipeline, Recorder, Result};
use farfield_shaders::constants::{LEVELS, NODE_HASH_FACTOR, PIXEL_GROUP};
use farfield_shaders::shared::HistogramPush;
use farfield_storage::NodeKey;

use crate::ByLevel;
use crate::shared::{Context, Counters, FrameInputs};

/// The name gives the CSV its column `gpu_census_ms`.
const PASS: &std::ffi::CStr = c"census";
/// A frame that needs only the share of coarse pixels samples at most about this many.
const MOST_SAMPLES: f64 = (1 << 18) as f64;

/// The pixels of each level, and then those of coarse nodes.
type Words = [u32; LEVELS as usize + 1];

/// What one frame's pass counted.
#[derive(Default)]
pub struct PixelCounts {
    /// The pixels of solid surfaces by level, or zeros if the frame did not count them.
    pub by_level: ByLevel<u32>,
    /// The share of solid surfaces' pixels that show a coarse node. It is `None` if the frame has no
    /// such pixel, or needed no count.
    pub coarse_share: Option<f64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Coverage {
    #[default]
    None,
    Sample,
    EveryPixel,
}

pub(crate) struct LevelHistogram {
    pixels: Counters,
    /// For each frame in flight, which pixels it counted, and its table of coarse nodes.
    frames: [(Coverage, Option<Buffer>); FRAMES_IN_FLIGHT],
}

impl LevelHistogram {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { pixels: Counters::new::<Words>(gpu, PASS)?, frames: Default::default() })
    }

    pub(crate) fn pipeline(layout: &Layout) -> Result<Pipeline> {
        Pipeline::compute(layout, farfield_shaders::LEVEL_HISTOGRAM_COMP, &[])
    }

    /// Chooses the pixels to count, and clears the counts. None are counted if the frame neither wants
    /// them by level nor has a coarse node.
    pub(crate) fn prepare(&mut self, recorder: &mut Recorder<'_>, inputs: &FrameInputs<'_>) {
        let coverage = match inputs.lists.coarse_nodes {
            _ if inputs.settings.sampling.is_depth_only() => return,
            _ if inputs.settings.counts_pixels => Coverage::EveryPixel,
            [] => Coverage::None,
            _ => Coverage::Sample,
        };
        self.frames[recorder.frame_index()].0 = coverage;
        if coverage != Coverage::None {
            self.pixels.clear(recorder);
        }
    }

    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipeline: &Pipeline,
    ) -> Result<()> {
        let (inputs, (coverage, kept)) = (&frame.inputs, &mut self.frames[recorder.frame_index()]);
        let pixels = f64::from(inputs.size[0] * inputs.size[1]);
        let stride = match coverage {
            Coverage::None => return Ok(()),
            Coverage::EveryPixel => 1,
            // An odd stride meets every threshold of the cross-fades' dither.
            Coverage::Sample => (pixels / MOST_SAMPLES).sqrt().ceil() as u32 | 1,
        };
        let table = hash_table(inputs.lists.coarse_nodes);
        let bytes = size_of_val(&*table) as u64;
        let buffer = match kept.take().filter(|buffer| buffer.bytes() >= bytes) {
            Some(buffer) => kept.insert(buffer),
            None => kept.insert(Buffer::new(inputs.gpu, "coarse nodes", bytes, Memory::Upload)?),
        };
        buffer.write(0, &table);
        let (pixels, table_mask) = (self.pixels.buffer.writes(), table.len() as u32 - 1);
        let push = HistogramPush { pixels, coarse_nodes: buffer.reads(), table_mask, stride };
        let groups = inputs.size.map(|pixels| pixels.div_ceil(stride * PIXEL_GROUP));
        recorder.compute(PASS, &frame.gbuffer.layers(), |pass| {
            pass.dispatch(pipeline, Some(frame.bindings), &push, groups);
        });
        Ok(())
    }

    pub(crate) fn read_back(&self, recorder: &mut Recorder<'_>) {
        if self.frames[recorder.frame_index()].0 != Coverage::None {
            self.pixels.read_back(recorder);
        }
    }

    /// The counts of a finished frame.
    pub(crate) fn counts(&self, frame_index: usize) -> PixelCounts {
        let coverage = self.frames[frame_index].0;
        if coverage == Coverage::None {
            return PixelCounts::default();
        }
        let [by_level @ .., coarse] = self.pixels.get::<Words>(frame_index);
        let all: u32 = by_level.iter().sum();
        PixelCounts {
            by_level: if coverage == Coverage::EveryPixel { by_level } else { [0; _] },
            coarse_share: (all > 0).then(|| f64::from(coarse) / f64::from(all)),
        }
    }
}

/// An open-addressed table of the nodes' hashes, which is at most half full.
fn hash_table(nodes: &[NodeKey]) -> Vec<u32> {
    let mut table = vec![0; (2 * nodes.len()).next_power_of_two()];
    let mask = table.len() - 1;
    for node in nodes {
        let mix = |hash: u32, coordinate: i32| {
            let hash = (hash ^ coordinate.cast_unsigned()).wrapping_mul(NODE_HASH_FACTOR);
            hash ^ hash >> 15
        };
        let hash = node.index.to_array().into_iter().fold(u32::from(node.level) << 24, mix) | 1;
        let empty = (hash as usize >> 1..).find(|n| table[n & mask] == 0);
        table[empty.expect("the table has room") & mask] = hash;
    }
    table
}
