//! The eye, and the rays through its pixels.

use farfield_storage::BlockBox;
use glam::{DVec2, DVec3};

/// A pinhole camera that never rolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is, in blocks.
    pub eye: DVec3,
    /// The unit direction in which it looks.
    pub forward: DVec3,
    /// The vertical field of view.
    pub fov_degrees: f64,
}

impl Camera {
    /// Nothing nearer than this along the direction of view is drawn.
    pub const NEAR_BLOCKS: f64 = 0.02;

    /// A camera at `eye` that looks at `target`, or `None` if they are the same point.
    pub fn look_at(eye: DVec3, target: DVec3, fov_degrees: f64) -> Option<Self> {
        Some(Self { eye, forward: (target - eye).try_normalize()?, fov_degrees })
    }

    /// How many pixels wide a block is at a distance of one block, in the middle of the picture.
    pub fn focal_pixels(&self, [_, height]: [u32; 2]) -> f64 {
        f64::from(height) / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// The ray through the centre of a pixel, counted from the top left, scaled to a depth of 1.
    pub fn ray(&self, size: [u32; 2], pixel: [u32; 2]) -> DVec3 {
        let [size_px, pixel] = [size, pixel].map(|pair| DVec2::from(pair.map(f64::from)));
        let (across, [right, up]) = ((pixel + 0.5) / size_px * 2.0 - 1.0, self.half_extents(size));
        self.forward + across.x * right - across.y * up
    }

    /// How far back from the centre of `bounds` the eye must be to see all of it, with a margin.
    pub fn distance_to_fit(&self, size: [u32; 2], bounds: BlockBox) -> f64 {
        let half = bounds.size().as_dvec3() / 2.0;
        let needed = |inwards: DVec3| (1.02 * inwards - 0.02 * self.forward).abs().dot(half);
        self.frustum(size).map(needed).into_iter().fold(0.0, f64::max)
    }

    /// The inward normals of the four sides of the picture, each with 1 along the direction of view.
    pub(crate) fn frustum(&self, size: [u32; 2]) -> [DVec3; 4] {
        let [right, up] = self.half_extents(size).map(|extent| extent / extent.length_squared());
        [right, -right, up, -up].map(|side| self.forward + side)
    }

    /// Right and up, scaled to reach the edges of the picture at a depth of 1.
    pub(crate) fn half_extents(&self, size: [u32; 2]) -> [DVec3; 2] {
        // Looking straight up or down, east is to the right.
        let right = self.forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let [wide, tall] = size.map(|pixels| f64::from(pixels) / 2.0 / self.focal_pixels(size));
        [right * wide, right.cross(self.forward) * tall]
    }
}
