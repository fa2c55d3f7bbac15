//! The eye, and the rays through its pixels.

use glam::{DVec2, DVec3};

/// A pinhole camera that never rolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position, in blocks.
    pub eye: DVec3,
    /// The unit direction of view.
    pub forward: DVec3,
    /// The vertical field of view.
    pub fov_degrees: f64,
}

impl Camera {
    /// The distance to the near plane.
    pub const NEAR_BLOCKS: f64 = 0.02;

    /// A camera at `eye` that looks at `target`, or `None` if they are the same point.
    pub fn look_at(eye: DVec3, target: DVec3, fov_degrees: f64) -> Option<Self> {
        Some(Self { eye, forward: (target - eye).try_normalize()?, fov_degrees })
    }

    /// The focal length in pixels: the width of a block at a distance of one block, at the
    /// picture's centre.
    pub fn focal_pixels(&self, [_, height]: [u32; 2]) -> f64 {
        f64::from(height) / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// The ray through the centre of a pixel, counted from the top left, scaled to a depth of 1.
    pub fn ray(&self, size: [u32; 2], pixel: [u32; 2]) -> DVec3 {
        let [size_px, pixel] = [size, pixel].map(|pair| DVec2::from(pair.map(f64::from)));
        let (across, [right, up]) = ((pixel + 0.5) / size_px * 2.0 - 1.0, self.half_extents(size));
        self.forward + across.x * right - across.y * up
    }

    /// The inward normals of the frustum's four sides, each scaled to a component of 1 along
    /// `forward`.
    pub fn frustum(&self, size: [u32; 2]) -> [DVec3; 4] {
        let [right, up] = self.half_extents(size).map(|extent| extent / extent.length_squared());
        [right, -right, up, -up].map(|side| self.forward + side)
    }

    /// Right and up, scaled to reach the edges of the picture at a depth of 1.
    pub fn half_extents(&self, size: [u32; 2]) -> [DVec3; 2] {
        // Looking straight up or down, east is to the right.
        let right = self.forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let [wide, tall] = size.map(|pixels| f64::from(pixels) / 2.0 / self.focal_pixels(size));
        [right * wide, right.cross(self.forward) * tall]
    }
}
