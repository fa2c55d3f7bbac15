//! Flicker: the share of a frame that differs from the previous frame, reprojected by depth.

use farfield_engine::{Camera, Picture};
use farfield_profile::zone;
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::statistics::{mean, share};

/// A pixel flickers if a channel changes by more than this many sRGB steps.
const STEPS: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FlickerShare {
    pub(crate) mean: f64,
    pub(crate) max: f64,
}

#[derive(Default)]
pub(crate) struct Flicker {
    last: Option<(Camera, Picture)>,
    shares: Vec<f64>,
}

impl Flicker {
    pub(crate) fn push(&mut self, camera: Camera, picture: Picture) {
        let _zone = zone!("flicker");
        if let Some((earlier, before)) = &self.last {
            self.shares.push(changed_share((&camera, &picture), (earlier, before)));
        }
        self.last = Some((camera, picture));
    }

    /// The last frame, if it was drawn from `camera` and was not the only frame.
    pub(crate) fn last_from(&self, camera: &Camera) -> Option<&Picture> {
        let (from, picture) = self.last.as_ref().filter(|_| !self.shares.is_empty())?;
        (from == camera).then_some(picture)
    }

    /// The mean and the maximum flicker, or `None` before the second frame.
    pub(crate) fn share(&self) -> Option<FlickerShare> {
        let max = self.shares.iter().copied().reduce(f64::max)?;
        Some(FlickerShare { mean: mean(self.shares.iter().copied()), max })
    }
}

/// The share of ground pixels that changed, among those that reproject into the previous frame.
fn changed_share(
    (camera, now): (&Camera, &Picture),
    (earlier, before): (&Camera, &Picture),
) -> f64 {
    let [width, height] = now.size;
    let right = earlier.forward.cross(DVec3::Y).normalize_or(DVec3::X);
    let (down, last) =
        (earlier.forward.cross(right), DVec2::new(width.into(), height.into()) - 1.0);
    let focal_pixels = earlier.focal_pixels(now.size);
    let colour = |picture: &Picture, [x, y]: [u32; 2]| {
        DVec3::from(picture.colours[(y * width + x) as usize].map(f64::from))
    };
    let has_changed = |(n, &distance): (u32, &f32)| {
        let pixel = distance.is_finite().then_some([n % width, n / width])?;
        let from_eye = camera.ray(now.size, pixel).normalize() * f64::from(distance)
            + (camera.eye - earlier.eye);
        let depth = Some(from_eye.dot(earlier.forward)).filter(|depth| *depth > 0.0)?;
        let place =
            DVec2::new(from_eye.dot(right), from_eye.dot(down)) * focal_pixels / depth + last / 2.0;
        let inside = place.clamp(DVec2::ZERO, last);
        inside.abs_diff_eq(place, 0.5).then_some(())?;
        let [[x0, y0], [x1, y1]] =
            [inside.floor(), inside.ceil()].map(|at| at.as_uvec2().to_array());
        let row = |y| colour(before, [x0, y]).lerp(colour(before, [x1, y]), inside.x.fract());
        Some(!row(y0).lerp(row(y1), inside.y.fract()).abs_diff_eq(colour(now, pixel), STEPS))
    };
    share((0..).zip(&now.distances).filter_map(has_changed))
}
