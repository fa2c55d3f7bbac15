//! What antialiasing remembers of the frames before, and the points that it looks through.

use farfield_shaders::shared::Frame;
use farfield_storage::BlockBox;
use glam::DVec3;

use crate::Camera;

/// A frame's least share of a pixel. Less would be steadier, and slower to follow a change of light.
const LEAST_SHARE: f64 = 0.1;

/// The frames after which a still picture is whole: it has looked through each of its points.
pub const STILL_FRAMES: usize = POINTS.len();

/// In sevenths of a pixel: one in each of seven rows and columns, beginning with the centre.
const POINTS: [[i8; 2]; 7] = [[0, 0], [2, -3], [-3, 1], [1, 2], [-1, -2], [3, -1], [-2, 3]];

#[derive(Default)]
pub(crate) struct History {
    /// The camera of the last frame, if that can be blended with.
    camera: Option<Camera>,
    frames: usize,
    edited: Option<BlockBox>,
    /// Which of the two images holds it.
    pub(crate) image: usize,
}

impl History {
    pub(crate) fn forget(&mut self) {
        (self.camera, self.frames, self.edited) = (None, 0, None);
    }

    pub(crate) fn note_edit(&mut self, blocks: BlockBox) {
        self.edited = Some(self.edited.map_or(blocks, |edited| edited.union(blocks)));
    }

    /// From a pixel's centre to the point that the next frame looks through, in pixels.
    pub(crate) fn jitter(&self) -> [f64; 2] {
        POINTS[self.frames % POINTS.len()].map(|sevenths| f64::from(sevenths) / 7.0)
    }

    /// Fills in how the frame from `camera` blends with the last, and makes it the last. Returns
    /// whether there is one to blend with.
    pub(crate) fn advance(&mut self, frame: &mut Frame, camera: &Camera, size: [u32; 2]) -> bool {
        self.frames += 1;
        frame.new_share = (1.0 / self.frames as f64).max(LEAST_SHARE) as f32;
        // The golden ratio spreads any run of frames evenly.
        frame.dither_phase = (self.frames as f64 * 0.618_034).fract() as f32;

        // An edit changes the AO beside it, and coarse cells that reach further.
        let edited = self.edited.take();
        let [low, high] = edited.map_or([DVec3::ONE, DVec3::NEG_ONE], |blocks| {
            let pixel_blocks = blocks.distance_from(camera.eye) / camera.focal_pixels(size);
            let grown = blocks.grown(1 + (4.0 * pixel_blocks) as i64);
            [grown.min, grown.max].map(|corner| corner.0.as_dvec3() - camera.eye)
        });
        [frame.edited_low, frame.edited_high] = [low, high].map(|corner| corner.as_vec3().into());

        let Some(before) = self.camera.replace(*camera) else { return false };
        let [right, up] = before.half_extents(size).map(|extent| extent / extent.length_squared());
        let to_pixels = |side: DVec3, pixels: u32| {
            (side * f64::from(pixels) + before.forward * (f64::from(pixels) - 1.0)) / 2.0
        };
        frame.to_history = [to_pixels(right, size[0]), to_pixels(-up, size[1]), before.forward]
            .map(|row| row.extend(row.dot(camera.eye - before.eye)).as_vec4().into());
        true
    }
}
