//! Reading a frame back to the CPU.

use std::sync::Arc;

use farfield_gpu::{Buffer, Gpu, GpuError, Memory, Recorder};

use crate::Camera;
use crate::targets::Targets;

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
    /// The distance to the farthest surface that it shows, or 0 if it shows none.
    pub fn farthest_visible_blocks(&self) -> f64 {
        self.distances
            .iter()
            .copied()
            .filter(|blocks| blocks.is_finite())
            .fold(0.0, f32::max)
            .into()
    }
}

/// A picture on its way back.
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
        targets: &Targets,
        camera: Camera,
    ) -> Result<Self, GpuError> {
        let size = targets.size();
        let buffer = || {
            Buffer::new(
                gpu,
                "picture",
                4 * u64::from(size[0]) * u64::from(size[1]),
                Memory::Readback,
            )
        };
        let (colours, depths) = (buffer()?, buffer()?);
        recorder.transfer(c"capture", [&[&targets.picture, &targets.solid.depth], &[]], |pass| {
            pass.read_image(&targets.picture, &colours);
            pass.read_image(&targets.solid.depth, &depths);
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
