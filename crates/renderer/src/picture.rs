//! Reading a frame back to the CPU.

use std::sync::Arc;

use farfield_gpu::{Buffer, Gpu, Image, Memory, Recorder, Result};
use farfield_view::Camera;

/// One frame's pixels, top row first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Each pixel's sRGB colour.
    pub colours: Vec<[u8; 3]>,
    /// The distance from the eye to each pixel's nearest opaque or cut-out surface, in blocks.
    /// Infinite where there is none. Under a render scale, it comes from the nearest pixel that was drawn.
    pub distances: Vec<f32>,
}

impl Picture {
    /// The distance to the farthest surface in the picture, or 0 if there is none.
    pub fn farthest_visible_blocks(&self) -> f64 {
        self.distances
            .iter()
            .copied()
            .filter(|blocks| blocks.is_finite())
            .fold(0.0, f32::max)
            .into()
    }
}

/// A readback of a picture that the GPU may not have finished.
pub struct Capture {
    camera: Camera,
    size: [u32; 2],
    depth_size: [u32; 2],
    colours: Buffer,
    depths: Buffer,
}

impl Capture {
    pub(crate) fn record(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        [colour, depth]: [&Image; 2],
        camera: Camera,
    ) -> Result<Self> {
        let [size, depth_size] = [colour, depth].map(Image::size);
        let buffer = |[width, height]: [u32; 2]| {
            Buffer::new(gpu, "picture", 4 * u64::from(width) * u64::from(height), Memory::Readback)
        };
        let (colours, depths) = (buffer(size)?, buffer(depth_size)?);
        recorder.transfer_images(c"capture", [&[colour, depth], &[]], |pass| {
            pass.read_image(colour, &colours);
            pass.read_image(depth, &depths);
        });
        Ok(Self { camera, size, depth_size, colours, depths })
    }

    /// The picture, once the submission that recorded the capture has finished.
    pub fn picture(&self) -> Picture {
        let depths: &[f32] = self.depths.read();
        let distance = |n: u32| {
            let pixel = [n % self.size[0], n / self.size[0]];
            let [x, y] = [0, 1]
                .map(|axis| (2 * pixel[axis] + 1) * self.depth_size[axis] / (2 * self.size[axis]));
            let depth = depths[(y * self.depth_size[0] + x) as usize];
            (Camera::NEAR_BLOCKS / f64::from(depth) * self.camera.ray(self.size, pixel).length())
                as f32
        };
        Picture {
            size: self.size,
            colours: self.colours.read().iter().map(|&[r, g, b, _]: &[u8; 4]| [r, g, b]).collect(),
            distances: (0..self.size[0] * self.size[1]).map(distance).collect(),
        }
    }
}
