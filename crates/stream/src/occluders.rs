//! What hides nodes from the eye: a small depth picture of an earlier frame.
//!
//! The picture names no node. So it stays valid however the tree changes, and a late or a lost one
//! only makes streaming judge by an older one.

use farfield_storage::NodeKey;
use farfield_view::Camera;
use glam::{DMat3, DVec2, DVec3, UVec2};

/// A query reads at most one more texel than this along each axis.
const QUERY_TEXELS: u32 = 4;

/// What is known to hide nodes.
#[derive(Default)]
pub enum Occluders {
    /// Nothing is known, so every node in the frustum shows.
    #[default]
    Nothing,
    /// No node shows. Settling starts with this, to get a coarse world whose depths it can draw.
    Everything,
    /// The solid surfaces of a frame.
    Surfaces(DepthPyramid),
}

/// The farthest depth in each tile of a picture, and in ever larger groups of tiles. Depths are as in
/// the depth buffer: greater is nearer, and 0 is the sky.
pub struct DepthPyramid {
    eye: DVec3,
    /// Takes an offset from the eye to x and y from the picture's centre, in tiles at a depth of one
    /// block, and to z along the view.
    to_view: DMat3,
    focal_tiles: f64,
    size_tiles: DVec2,
    /// Each level's width, and its texels in rows.
    levels: Vec<(u32, Vec<f32>)>,
}

impl DepthPyramid {
    /// `depths` has the rows of square tiles that cover a picture of `size` pixels, top row first.
    pub fn new(camera: &Camera, size: [u32; 2], tile_pixels: u32, depths: &[f32]) -> Self {
        let mut levels = vec![(size[0].div_ceil(tile_pixels), depths.to_vec())];
        while let Some((width, texels)) = levels.last().filter(|(_, texels)| texels.len() > 1) {
            let mut halved = Vec::with_capacity(texels.len() / 3);
            for rows in texels.chunks(2 * *width as usize) {
                let [top, bottom] =
                    [0, rows.len() - *width as usize].map(|at| &rows[at..][..*width as usize]);
                let farthest =
                    |(a, b): (&[f32], &[f32])| a.iter().chain(b).copied().fold(1.0, f32::min);
                halved.extend(top.chunks(2).zip(bottom.chunks(2)).map(farthest));
            }
            levels.push((width.div_ceil(2), halved));
        }
        let focal_tiles = camera.focal_pixels(size) / f64::from(tile_pixels);
        let [right, up] = camera.half_extents(size).map(|side| focal_tiles * side.normalize());
        Self {
            eye: camera.eye,
            to_view: DMat3::from_cols(right, -up, camera.forward).transpose(),
            focal_tiles,
            size_tiles: UVec2::from(size).as_dvec2() / f64::from(tile_pixels),
            levels,
        }
    }

    /// Whether the whole cube of a node is behind the picture's surfaces, also when seen from `eye`.
    ///
    /// `drift` is how far the camera's motion is about to shift the node, in the camera's present frame.
    /// A part of the node that lies outside the picture counts as showing if it drifts inwards.
    pub(crate) fn hides(&self, key: NodeKey, eye: DVec3, drift: DVec3) -> bool {
        let (offset, half) = (key.blocks().centre() - self.eye, key.blocks().size().x as f64 / 2.0);
        let (centre, axes) = (self.to_view * offset, self.to_view * half);
        let nearest_blocks = centre.z - axes.row(2).abs().element_sum();
        if nearest_blocks <= Camera::NEAR_BLOCKS {
            return false;
        }
        let (mut low, mut high) = (DVec2::MAX, DVec2::MIN);
        for n in 0..8 {
            let corner = centre
                + axes * DVec3::from([1, 2, 4].map(|bit| if n & bit == 0 { -1.0 } else { 1.0 }));
            let tile = corner.truncate() / corner.z + self.size_tiles / 2.0;
            (low, high) = (low.min(tile), high.max(tile));
        }
        let drift = self.to_view * drift;
        let drift_tiles = (drift.truncate() - centre.truncate() / centre.z * drift.z) / centre.z;
        let enters = low.cmplt(DVec2::ZERO) & drift_tiles.cmpgt(DVec2::ONE)
            | high.cmpge(self.size_tiles) & drift_tiles.cmplt(DVec2::NEG_ONE);
        if (enters | high.cmplt(DVec2::ZERO) | low.cmpge(self.size_tiles)).any() {
            return false;
        }
        let occluder_blocks = self.farthest_blocks(low, high);
        if occluder_blocks >= nearest_blocks || eye == self.eye {
            return occluder_blocks < nearest_blocks;
        }
        // Parallax: from another eye, the occluders have shifted against the node.
        let sideways_blocks = (eye - self.eye).reject_from(offset).length();
        let shift_tiles = self.focal_tiles * sideways_blocks / occluder_blocks;
        self.farthest_blocks(low - shift_tiles, high + shift_tiles) < nearest_blocks
    }

    /// How far along the view the farthest surface may be, in a rectangle of tiles cut to the picture.
    fn farthest_blocks(&self, low: DVec2, high: DVec2) -> f64 {
        let high = high.min(self.size_tiles.ceil() - 1.0);
        let (low, high) = (low.as_uvec2(), high.as_uvec2());
        let level = (high - low).max_element().div_ceil(QUERY_TEXELS).next_power_of_two().ilog2();
        let ((width, texels), low, high) =
            (&self.levels[level as usize], low >> level, high >> level);
        let row = |y: u32| &texels[(y * width + low.x) as usize..=(y * width + high.x) as usize];
        let depth = (low.y..=high.y).flat_map(row).copied().fold(1.0, f32::min);
        Camera::NEAR_BLOCKS / f64::from(depth)
    }
}
