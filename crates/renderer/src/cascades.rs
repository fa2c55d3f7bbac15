//! Where the shadow cascades lie.
//!
//! Each serves the part of the picture within some distance of the eye. Its size depends only on
//! the field of view, and it moves in whole texels, so shadows hold still as the camera moves.

use farfield_shaders::constants::{
    CASCADE_COLUMNS, CASCADE_RATIO, FIRST_CASCADE_BLOCKS, MAX_CASCADES,
};
use glam::{DMat3, DVec3, DVec4};

use crate::Camera;

/// The cascades of one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascades {
    pub(crate) count: u32,
    /// The side of each.
    pub(crate) texels: u32,
    /// The map's two axes and the sun.
    pub(crate) axes: DMat3,
    /// Each centre along the axes, from the eye, and the half width.
    pub(crate) boxes: [DVec4; MAX_CASCADES as usize],
}

fn reach_blocks(cascade: u32) -> f64 {
    f64::from(FIRST_CASCADE_BLOCKS * CASCADE_RATIO.pow(cascade))
}

impl Cascades {
    /// Enough cascades to reach `shadow_blocks`, with texels about the size of pixels.
    pub(crate) fn fit(camera: &Camera, size: [u32; 2], sun: DVec3, shadow_blocks: f64) -> Self {
        let sun = sun.normalize_or(DVec3::Y);
        let (x, y) = sun.any_orthonormal_pair();
        let (axes, texels) = (
            DMat3::from_cols(x, y, sun),
            size[0].max(size[1]).next_multiple_of(512).clamp(1024, 2048),
        );
        let count = (0..MAX_CASCADES)
            .find(|&n| reach_blocks(n) >= shadow_blocks)
            .map_or(MAX_CASCADES, |n| n + 1);

        // The least sphere around a cone of the picture's diagonal, with a round end of radius 1.
        let [right, up] = camera.half_extents(size);
        let cosine = (1.0 + (right + up).length_squared()).sqrt().recip();
        let ahead = cosine.min(0.5 / cosine);
        let radius = (1.0 + ahead * ahead - 2.0 * ahead * cosine).sqrt();
        let boxes = std::array::from_fn(|n| {
            let reach = reach_blocks(n as u32);
            // The margin holds the snap and the filter. Rounding keeps the size from wavering.
            let half_width = (radius * 1.02 * 64.0).ceil() / 64.0 * reach;
            let (texel, centre) =
                (2.0 * half_width / f64::from(texels), camera.forward * ahead * reach);
            let [eye, centre] =
                [camera.eye, camera.eye + centre].map(|point| axes.transpose() * point);
            ((centre / texel).round() * texel - eye).extend(half_width)
        });
        Self { count, texels, axes, boxes }
    }

    /// The size of the image that holds them all.
    pub(crate) fn map_size(&self) -> [u32; 2] {
        [self.count.min(CASCADE_COLUMNS), self.count.div_ceil(CASCADE_COLUMNS)]
            .map(|tiles| tiles * self.texels)
    }

    /// The first texel of a cascade in that image.
    pub(crate) fn corner(&self, cascade: u32) -> [u32; 2] {
        [cascade % CASCADE_COLUMNS, cascade / CASCADE_COLUMNS].map(|tile| tile * self.texels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cascades_hold_their_part_of_the_picture_and_move_in_whole_texels() {
        let (size, sun, point) =
            ([1920, 1080], DVec3::new(0.3, 0.5, -0.7), DVec3::new(1e9, 3.0, -1e9));
        for fov in [10.0, 70.0, 140.0] {
            let phases = [0.0, 0.37, 5.1].map(|t: f64| {
                let camera = Camera::look_at(
                    point + DVec3::new(t, t / 3.0, -t),
                    point + 9.0 * DVec3::Z,
                    fov,
                )
                .unwrap();
                let cascades = Cascades::fit(&camera, size, sun, 1000.0);
                assert_eq!(cascades.count, 5);
                let place = |position: DVec3| {
                    (cascades.axes.transpose() * position - cascades.boxes[2].truncate())
                        / cascades.boxes[2].w
                };
                for pixel in [[0, 0], [1919, 1079], [960, 540], [0, 1079]] {
                    let farthest = camera.ray(size, pixel).normalize() * reach_blocks(2);
                    assert!(
                        place(farthest).abs().max(place(DVec3::ZERO).abs()).max_element() < 0.995
                    );
                }
                (place(point - camera.eye) * f64::from(cascades.texels) / 2.0).fract_gl()
            });
            assert!(phases.iter().all(|phase| phase.abs_diff_eq(phases[0], 1e-3)), "{phases:?}");
        }
    }
}
