//! Temporal antialiasing (TAA) jitters the camera over seven sub-pixel offsets, and blends each
//! frame with the previous one, reprojected by depth. Its resolve pass writes the final picture, and
//! under a render scale it also upscales.

use std::sync::Arc;

use farfield_gpu::{
    Blend, DepthTest, Gpu, Image, ImageSpec, Layout, Load, Pipeline, Recorder, Result,
};
use farfield_shaders::RESOLVE_FRAG;
use farfield_shaders::constants::{FLAG_EDITS, RETEST_FRAMES};
use farfield_storage::BlockBox;
use farfield_view::Camera;
use glam::DVec3;

use super::edit_tree::{EyeBox, edit_tree};
use crate::shared::{COLOUR, Context, FrameInputs, LIGHT, StagedTable, full_screen_pipeline};
use crate::{Sampling, View};

/// The least weight of a new frame. Less would be steadier, but slower to follow a change of light.
const LEAST_SHARE: f64 = 0.1;

/// Offsets in sevenths of a pixel, starting at the centre. Each row and column has one.
const JITTER: [[i8; 2]; 7] = [[0, 0], [2, -3], [-3, 1], [1, 2], [-1, -2], [3, -1], [-2, 3]];

/// The most frames that a still picture takes under a render scale.
const MOST_STILL_FRAMES: usize = 32;

/// The resolve pipelines: without and with upscaling, and of each, without and with history.
pub(crate) type TaaPipelines = [[Pipeline; 2]; 2];

pub(crate) struct Taa {
    pub(crate) picture: Image,
    /// A frame reads one history image and writes the other.
    pub(crate) history: [Image; 2],
    /// The index of the history image that holds the previous frame.
    pub(crate) previous: usize,
    /// The camera of the previous frame, if that frame can be blended with.
    camera: Option<Camera>,
    /// The frames since the history was last dropped.
    frames: usize,
    /// The box of each edit since the previous frame.
    edited: Vec<BlockBox>,
    edit_tree: StagedTable,
}

impl Taa {
    pub(crate) fn new(gpu: &Arc<Gpu>, size: [u32; 2]) -> Result<Self> {
        let image = |name, format| Image::new(gpu, ImageSpec::target(name, format, size));
        Ok(Self {
            picture: image("picture", COLOUR)?,
            history: [image("history", LIGHT)?, image("history", LIGHT)?],
            previous: 0,
            camera: None,
            frames: 0,
            edited: Vec::new(),
            edit_tree: StagedTable::new(gpu, "edits")?,
        })
    }

    pub(crate) fn pipelines(layout: &Layout) -> Result<TaaPipelines> {
        let colours = &[COLOUR, LIGHT].map(|format| (format, Blend::Replace));
        let make = |upscales, blends| {
            full_screen_pipeline(
                layout,
                RESOLVE_FRAG,
                &[0, upscales, blends],
                colours,
                DepthTest::Off,
            )
        };
        Ok([[make(0, 0)?, make(0, 1)?], [make(1, 0)?, make(1, 1)?]])
    }

    /// The frames of `size` that a still picture needs, for each of its pixels to get seven samples.
    pub(crate) fn still_frames(&self, size: [u32; 2]) -> usize {
        let [drawn, shown] = [size, self.picture.size()].map(|[x, y]| x as usize * y as usize);
        (JITTER.len() * shown).div_ceil(drawn).min(MOST_STILL_FRAMES)
    }

    /// The next frame's offset in its own pixels. Upscaling needs more offsets than [`JITTER`] has, so it
    /// takes them from Roberts's R2 sequence.
    fn jitter_pixels(&self, size: [u32; 2]) -> [f64; 2] {
        let step = |by: f64| (0.5 + by * self.frames as f64).fract() - 0.5;
        match size == self.picture.size() {
            true => JITTER[self.frames % JITTER.len()].map(|sevenths| f64::from(sevenths) / 7.0),
            false => [0.754_877_666, 0.569_840_291].map(step),
        }
    }

    pub(crate) fn forget(&mut self) {
        (self.camera, self.frames, self.edited) = (None, 0, Vec::new());
    }

    pub(crate) fn note_edit(&mut self, blocks: BlockBox) {
        if self.camera.is_some() {
            self.edited.push(blocks);
        }
    }

    /// Sets the frame's jitter and, if the frame is antialiased, how it blends with the history.
    pub(crate) fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        inputs: &mut FrameInputs<'_>,
    ) -> Result<()> {
        let FrameInputs { gpu, camera, size, settings, .. } = *inputs;
        let pixels = match settings.sampling {
            Sampling::DepthOnly | Sampling::Occluders => [0.0; 2],
            Sampling::Single(offset_pixels) => {
                self.forget();
                offset_pixels
            }
            Sampling::Temporal => {
                let mut edits = self.take_edits(camera, size);
                if !edits.is_empty() {
                    self.edit_tree.upload(gpu, recorder, &edit_tree(&mut edits))?;
                    inputs.uniforms.edit_tree = self.edit_tree.reads();
                    inputs.uniforms.flags |= FLAG_EDITS;
                }
                let offset_pixels = self.jitter_pixels(size);
                self.advance(inputs);
                offset_pixels
            }
        };
        inputs.uniforms.jitter = [0, 1].map(|n| (2.0 * pixels[n] / f64::from(size[n])) as f32);
        Ok(())
    }

    /// The boxes within which the edits since the previous frame may have changed a surface.
    fn take_edits(&mut self, camera: &Camera, size: [u32; 2]) -> Vec<EyeBox> {
        let reach = |blocks: BlockBox| {
            // An edit also changes the AO beside it, and the coarse cells that contain it.
            let pixel_blocks = blocks.distance_from(camera.eye) / camera.focal_pixels(size);
            let grown = blocks.grown(1 + (4.0 * pixel_blocks) as i64);
            [grown.min, grown.max].map(|corner| (corner.0.as_dvec3() - camera.eye).as_vec3())
        };
        self.edited.drain(..).map(reach).collect()
    }

    /// Sets the blend weight and the reprojection, and remembers `camera` for the next frame.
    fn advance(&mut self, inputs: &mut FrameInputs<'_>) {
        let (camera, size, uniforms) = (inputs.camera, inputs.picture_size, &mut inputs.uniforms);
        self.frames += 1;
        uniforms.new_share = (1.0 / self.frames as f64).max(LEAST_SHARE) as f32;
        // The golden ratio spreads the phases of any run of frames evenly.
        uniforms.dither_phase = (self.frames as f64 * 0.618_034).fract() as f32;

        let Some(before) = self.camera.replace(*camera) else { return };
        uniforms.retested_turns = 1 << (self.frames as u32 % RETEST_FRAMES);
        let [right, up] = before.half_extents(size).map(|extent| extent / extent.length_squared());
        let to_pixels = |side: DVec3, pixels: u32| {
            (side * f64::from(pixels) + before.forward * (f64::from(pixels) - 1.0)) / 2.0
        };
        uniforms.to_history = [to_pixels(right, size[0]), to_pixels(-up, size[1]), before.forward]
            .map(|row| row.extend(row.dot(camera.eye - before.eye)).as_vec4().into());
    }

    /// Resolves the shaded view into the picture and into the next frame's history.
    pub(crate) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        frame: &Context<'_>,
        pipelines: &TaaPipelines,
    ) {
        if frame.inputs.view == View::Shaded {
            let [read, written] = [self.previous, 1 - self.previous].map(|n| &self.history[n]);
            let targets = [&self.picture, written].map(|image| image.attached(Load::Discard));
            let upscales = frame.inputs.size != frame.inputs.picture_size;
            let pipeline = &pipelines[usize::from(upscales)][usize::from(self.frames > 1)];
            frame.full_screen_pass(recorder, c"resolve", &targets, &[read], &[pipeline]);
            self.previous = 1 - self.previous;
        }
    }
}
