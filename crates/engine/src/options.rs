//! What a user may ask of a view, and the defaults that suit the world and the device.

use farfield_gpu::{Adapter, DeviceKind};
use farfield_renderer::{Camera, View};
use farfield_storage::{BlockBox, VoxelSource};
use glam::DVec3;

use crate::text::MAX_DISTANCE_BLOCKS;
use crate::{Error, MesherChoice, Settings, Techniques};

const GIB: u64 = 1 << 30;
/// From where a bounded world is seen.
const OVERVIEW: DVec3 = DVec3::new(0.55, 0.52, 0.75);

/// A view, in which whatever is `None` is chosen by [`Self::resolve`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The eye.
    pub camera: Option<DVec3>,
    /// What it looks at.
    pub look_at: Option<DVec3>,
    /// The picture's width and height in pixels.
    pub size: Option<[u32; 2]>,
    /// The vertical field of view.
    pub fov_degrees: Option<f64>,
    /// The view radius.
    pub distance_blocks: Option<f64>,
    /// The widest that a coarse cell may be on screen.
    pub lod_pixels: Option<f64>,
    /// The cap on the world's data.
    pub memory_budget_bytes: Option<u64>,
    /// The direction towards the sun.
    pub sun: Option<DVec3>,
    /// What the colour of a pixel means.
    pub view: View,
    /// What turns chunks into quads.
    pub mesher: MesherChoice,
    /// The techniques that are switched off.
    pub off: Techniques,
}

impl ViewOptions {
    /// Finds what is wrong whatever the world and the device.
    pub fn check(&self) -> Result<(), Error> {
        if self.camera.is_some() && self.camera == self.look_at {
            Err(eye_on_target())
        } else {
            Ok(())
        }
    }

    /// The camera and the settings: a long, fine view on a GPU, and a quick one in software.
    pub fn resolve(
        &self,
        source: &dyn VoxelSource,
        adapter: &Adapter,
    ) -> Result<(Camera, Settings), Error> {
        let (software, bounds) = (adapter.is_software(), source.bounds());
        if bounds.is_some_and(BlockBox::is_empty) {
            return Err(Error::EmptyWorld);
        }
        let size = self.size.unwrap_or(if software { [1280, 720] } else { [1920, 1080] });
        let camera = self.camera(source, size)?;
        let distance_blocks = self.distance_blocks.unwrap_or_else(|| match bounds {
            // Far enough that the fade at the edge of the view does not reach the world.
            Some(bounds) => {
                let reach =
                    camera.eye.distance(bounds.centre()) + bounds.size().as_dvec3().length() / 2.0;
                (1.5 * reach).ceil().clamp(4096.0, MAX_DISTANCE_BLOCKS)
            }
            None if software => 262_144.0,
            None => 1_048_576.0,
        });
        let memory_budget_bytes = self.memory_budget_bytes.unwrap_or_else(|| {
            let most = if adapter.kind == DeviceKind::Discrete { 8 * GIB } else { 2 * GIB };
            (adapter.memory_bytes / 2).clamp(GIB / 4, most) + source.resident_bytes() as u64
        });
        let settings = Settings {
            size,
            distance_blocks,
            lod_pixels: self.lod_pixels.unwrap_or(if software && bounds.is_none() {
                4.0
            } else {
                2.0
            }),
            memory_budget_bytes,
            sun: self.sun.unwrap_or(DVec3::new(0.62, 0.66, 0.28)),
            view: self.view,
            mesher: self.mesher,
            off: self.off,
        };
        Ok((camera, settings))
    }

    fn camera(&self, source: &dyn VoxelSource, size: [u32; 2]) -> Result<Camera, Error> {
        let fov_degrees = self.fov_degrees.unwrap_or(70.0);
        let [eye, target] = match (self.camera, self.look_at, source.bounds()) {
            (Some(eye), Some(target), _) => [eye, target],
            (eye, target, Some(bounds)) => {
                let overview =
                    Camera { eye: DVec3::ZERO, forward: -OVERVIEW.normalize(), fov_degrees };
                let whole =
                    bounds.centre() - overview.forward * overview.distance_to_fit(size, bounds);
                [eye.unwrap_or(whole), target.unwrap_or(bounds.centre())]
            }
            (eye, target, None) => {
                let [from, to] =
                    source.viewpoint().unwrap_or([DVec3::Y * 100.0, DVec3::X * 1000.0]);
                // An eye that was given keeps the direction of the default one.
                [eye.unwrap_or(from), target.unwrap_or(eye.unwrap_or(from) + (to - from))]
            }
        };
        Camera::look_at(eye, target, fov_degrees).ok_or_else(eye_on_target)
    }
}

fn eye_on_target() -> Error {
    Error::Usage(
        "the camera is on its own target: give --camera and --look-at different points".into(),
    )
}
