//! The pass that reads back a small depth picture, from which streaming learns what is hidden.

use farfield_gpu::{Buffer, FRAMES_IN_FLIGHT, Layout, Memory, Pipeline, Recorder, Result};
use farfield_shaders::constants::PIXEL_GROUP;
use farfield_shaders::shared::DepthTilesPush;
use farfield_stream::DepthPyramid;
use farfield_view::Camera;

use crate::shared::Context;

/// The side of a tile of the depth picture.
const TILE_PIXELS: u32 = 8;

#[derive(Default)]
pub(crate) struct DepthTiles {
    frames: [Readback; FRAMES_IN_FLIGHT],
}

#[derive(Default)]
struct Readback {
    depths: Option<Buffer>,
    /// The camera, the picture's size in samples and a tile's, until the depths are taken.
    view: Option<(Camera, [u32; 2], u32)>,
}

impl DepthTiles {
    pub(crate) fn pipeline(layout: &Layout) -> Result<Pipeline> {
        Pipeline::compute(layout, farfield_shaders::DEPTH_TILES_COMP, &[])
    }

    /// Records the pass, if the frame's settings ask for it. Its samples are `stride_pixels` apart.
    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipeline: &Pipeline,
        stride_pixels: u32,
    ) -> Result<()> {
        let (inputs, readback) = (&frame.inputs, &mut self.frames[recorder.frame_index()]);
        if !inputs.settings.reads_depths {
            return Ok(());
        }
        let tile_samples = TILE_PIXELS / stride_pixels;
        let tiles = inputs.size.map(|samples| samples.div_ceil(tile_samples));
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
            DepthTilesPush { depths: depths.writes(), tile_samples },
            tiles.map(|side| side.div_ceil(PIXEL_GROUP)),
        );
        recorder.compute(c"depth tiles", &frame.gbuffer.layers(), |pass| {
            pass.dispatch(pipeline, Some(frame.bindings), &push, groups);
        });
        readback.view = Some((*inputs.camera, inputs.size, tile_samples));
        Ok(())
    }

    /// The depths of a finished frame, if it read them back and they have not been taken.
    pub(crate) fn take(&mut self, frame_index: usize) -> Option<DepthPyramid> {
        let Readback { depths, view } = &mut self.frames[frame_index];
        let (camera, size, tile_samples) = view.take()?;
        Some(DepthPyramid::new(&camera, size, tile_samples, depths.as_ref()?.read()))
    }
}
