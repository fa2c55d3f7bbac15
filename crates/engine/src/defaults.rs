//! Resolves options into settings, with defaults that suit the world and the device.

use farfield_assets::Atlas;
use farfield_gpu::{Adapter, DeviceKind};
use farfield_options::OptionSet;
use farfield_options::text::MAX_DISTANCE_BLOCKS;
use farfield_storage::{BlockBox, VoxelSource};
use farfield_view::{Bulk, Camera};
use glam::DVec3;

use crate::options::FOV_DEGREES;
use crate::overview::{OVERVIEW, overview};
use crate::{Error, Settings, ViewOptions};

const GIB: u64 = 1 << 30;

impl ViewOptions {
    /// Rejects options that are wrong for any world and any device.
    pub fn check(&self) -> Result<(), Error> {
        self.check_limits().map_err(Error::Usage)?;
        let is_on_target = self.camera.is_some() && self.camera == self.look_at;
        if is_on_target { Err(eye_on_target()) } else { Ok(()) }
    }

    /// Chooses the camera and the settings. By default the view is long and fine on a GPU, and quick
    /// to draw on a software driver.
    pub fn resolve(
        &self,
        source: &dyn VoxelSource,
        adapter: &Adapter,
    ) -> Result<(Camera, Settings), Error> {
        self.check()?;
        self.draw.unwrap_or_default().check(adapter)?;
        let bounds = source.bounds();
        if bounds.is_some_and(BlockBox::is_empty) {
            return Err(farfield_content::Error::EmptyWorld.into());
        }
        let mut view = self.clone();
        view.suit_device(adapter.kind, adapter.usable_bytes, source);
        let own_view = self.own_view(source);
        if bounds.is_some() && own_view.is_none() {
            view.cloud_cover.get_or_insert(0.0);
        }
        let forward = source.viewpoint().map_or(-OVERVIEW, |[eye, target]| target - eye);
        // Real land is gentle, and only a low sun shows its relief.
        let is_landscape = bounds.is_some() && source.viewpoint().is_some();
        let lowered = DVec3::new(1.0, if is_landscape { 0.6 } else { 1.0 }, 1.0);
        view.sun.get_or_insert(Self::side_light(forward) * lowered);

        let is_aimed = self.camera.is_some() && self.look_at.is_some();
        let bulk = if is_aimed { None } else { Bulk::of(source) };
        let atlas = Atlas::load(self.atlas.as_deref(), self.blocks.as_deref())?;
        let mut settings = view.settings(atlas, Vec::from_iter(bulk.and_then(framing_warning)));
        let camera = self.camera(source, bulk.map(|bulk| bulk.bounds), settings.size)?;
        if let (None, Some(bounds)) = (self.distance_blocks, bounds) {
            // Far enough that the fade at the edge of the view does not reach the world.
            let radius = bounds.size().as_dvec3().length() / 2.0;
            let reach = camera.eye.distance(bounds.centre()) + radius;
            settings.distance_blocks = (1.5 * reach).ceil().clamp(16_384.0, MAX_DISTANCE_BLOCKS);
        }
        Ok((camera, settings))
    }

    /// Fills in the defaults that depend on the kind of device and on its memory.
    fn suit_device(&mut self, kind: DeviceKind, usable_bytes: u64, source: &dyn VoxelSource) {
        let is_endless = source.bounds().is_none();
        if kind == DeviceKind::Software {
            self.size.get_or_insert([1280, 720]);
            self.distance_blocks = self.distance_blocks.or(is_endless.then_some(262_144.0));
        }
        if is_endless && matches!(kind, DeviceKind::Integrated | DeviceKind::Software) {
            self.lod_pixels.get_or_insert(4.0);
        }
        // An integrated GPU shares its memory with the system. Free memory varies a little from run
        // to run, so the budget is rounded down to a quarter of a GiB.
        let share = match kind {
            DeviceKind::Discrete => (usable_bytes / 2).min(8 * GIB),
            DeviceKind::Integrated => (usable_bytes / 4).min(2 * GIB),
            _ => (usable_bytes / 2).min(2 * GIB),
        };
        let budget = (share / (GIB / 4)).max(1) * (GIB / 4);
        self.memory_budget_bytes.get_or_insert(budget + source.resident_bytes() as u64);
    }

    /// A sun that lights a view from the side, which shows its relief best.
    pub fn side_light(forward: DVec3) -> DVec3 {
        let ahead = forward.with_y(0.0).normalize_or(DVec3::X);
        0.78 * ahead.cross(DVec3::Y) - 0.2 * ahead + 0.62 * DVec3::Y
    }

    /// The world's own eye and target, unless the options say what to see.
    fn own_view(&self, source: &dyn VoxelSource) -> Option<[DVec3; 2]> {
        let is_free = self.camera.or(self.look_at).is_none() && self.distance_blocks.is_none();
        source.viewpoint().filter(|_| is_free)
    }

    /// `subject` is the part of a bounded world that the camera should frame.
    fn camera(
        &self,
        source: &dyn VoxelSource,
        subject: Option<BlockBox>,
        size: [u32; 2],
    ) -> Result<Camera, Error> {
        let fov_degrees = self.fov_degrees.unwrap_or(FOV_DEGREES);
        let [eye, target] = match (self.camera, self.look_at, subject) {
            _ if let Some(own) = self.own_view(source) => own,
            (Some(eye), Some(target), _) => [eye, target],
            (Some(eye), None, Some(bounds)) => [eye, bounds.centre()],
            (None, target, Some(bounds)) => {
                let reach = self.distance_blocks.unwrap_or(f64::INFINITY);
                let whole = overview(source, bounds, size, fov_degrees, reach);
                [whole.eye, target.unwrap_or(whole.eye + whole.forward)]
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

fn framing_warning(Bulk { bounds, outlier, .. }: Bulk) -> Option<String> {
    let [low, high, far] = [bounds.min, bounds.max, outlier?].map(|block| {
        let [x, y, z] = block.0.to_array();
        format!("{x},{y},{z}")
    });
    Some(format!(
        "the world has outliers, the farthest at {far}, so the default view is of its bulk alone. \
         Aim at them with --camera and --look-at, or cut them off with --region {low},{high}"
    ))
}

fn eye_on_target() -> Error {
    Error::Usage(
        "the camera is on its own target: give --camera and --look-at different points".into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_follow_the_kind_of_device_and_its_memory() {
        let world = farfield_terrain::builtin("flat", 0, false).unwrap();
        let defaults = |kind, usable_mib: u64| {
            let mut view = ViewOptions::default();
            view.suit_device(kind, usable_mib << 20, &*world);
            (
                view.lod_pixels,
                (view.memory_budget_bytes.unwrap() - world.resident_bytes() as u64) >> 20,
            )
        };
        assert_eq!(defaults(DeviceKind::Discrete, 24_000), (None, 8192));
        assert_eq!(defaults(DeviceKind::Discrete, 3300), (None, 1536));
        assert_eq!(defaults(DeviceKind::Integrated, 4096), (Some(4.0), 1024));
        assert_eq!(defaults(DeviceKind::Integrated, 512), (Some(4.0), 256));
    }
}
