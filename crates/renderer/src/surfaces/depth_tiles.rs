//! The pass that reads back a small depth picture, from which streaming learns what is hidden.

use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Layout, Memory, Pipeline, Recorder, Result};
use farfield_shaders::constants::{DEPTH_TILE_PIXELS, PIXEL_GROUP};
use farfield_shaders::shared::DepthTilesPush;
use farfield_stream::DepthPyramid;
use farfield_view::Camera;

use crate::shared::Context;

#[derive(Default)]
pub(crate) struct DepthTiles {
    frames: [Readback; FRAMES_IN_FLIGHT],
}

#[derive(Default)]
struct Readback {
    depths: Option<Buffer>,
    /// The camera and the picture's size, until the depths are taken.
    view: Option<(Camera, [u32; 2])>,
}

impl DepthTiles {
    pub(crate) fn pipeline(layout: &Layout) -> Result<Pipeline> {
        Pipeline::compute(layout, farfield_shaders::DEPTH_TILES_COMP, &[])
    }

    /// Records the pass, if the frame's settings ask for it.
    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipeline: &Pipeline,
    ) -> Result<()> {
        let (inputs, readback) = (&frame.inputs, &mut self.frames[recorder.frame_index()]);
        if !inputs.settings.reads_depths {
            return Ok(());
        }
        let tiles = inputs.size.map(|pixels| pixels.div_ceil(DEPTH_TILE_PIXELS));
        let bytes = u64::from(tiles[0] * tiles[1]) * size_of::<f32>() as u64;
        let depths = match readback.depths.take().filter(|depths| depths.bytes() == bytes) {
            Some(depths) => readback.depths.insert(depths),
            None => readback.depths.insert(Buffer::new(
                inputs.gpu,
                "depth tiles",
                bytes,
                Memory::Readback,
            )?),
        };
        let (push, groups) = (
            DepthTilesPush { depths: depths.writes() },
            tiles.map(|side| side.div_ceil(PIXEL_GROUP)),
        );
        recorder.compute(c"depth tiles", &[&frame.gbuffer.solid.depth], |pass| {
            pass.dispatch(pipeline, Some(frame.bindings), &push, groups);
        });
        readback.view = Some((*inputs.camera, inputs.size));
        Ok(())
    }

    /// The depths of a finished frame, if it read them back and they have not been taken.
    pub(crate) fn take(&mut self, frame_index: usize) -> Option<DepthPyramid> {
        let Readback { depths, view } = &mut self.frames[frame_index];
        let (camera, size) = view.take()?;
        Some(DepthPyramid::new(&camera, size, DEPTH_TILE_PIXELS, depths.as_ref()?.read()))
    }
}
