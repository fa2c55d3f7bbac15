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
    /// Infinite where there is none.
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
        let size = colour.size();
        let bytes = 4 * u64::from(size[0]) * u64::from(size[1]);
        let buffer = || Buffer::new(gpu, "picture", bytes, Memory::Readback);
        let (colours, depths) = (buffer()?, buffer()?);
        recorder.transfer_images(c"capture", [&[colour, depth], &[]], |pass| {
            pass.read_image(colour, &colours);
            pass.read_image(depth, &depths);
        });
        Ok(Self { camera, size, colours, depths })
    }

    /// The picture, once the submission that recorded the capture has finished.
    pub fn picture(&self) -> Picture {
        let distance = |(n, &depth): (u32, &f32)| {
            let ray = self.camera.ray(self.size, [n % self.size[0], n / self.size[0]]);
            (Camera::NEAR_BLOCKS / f64::from(depth) * ray.length()) as f32
        };
        Picture {
            size: self.size,
            colours: self.colours.read().iter().map(|&[r, g, b, _]: &[u8; 4]| [r, g, b]).collect(),
            distances: (0..).zip(self.depths.read()).map(distance).collect(),
        }
    }
}
