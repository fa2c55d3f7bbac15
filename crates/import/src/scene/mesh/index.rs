//! A bounding volume hierarchy (BVH) of triangles, with no pointers.
//!
//! The triangles are sorted by size class, so that large ones do not widen the boxes of small ones,
//! and then along a Morton curve. Each box covers eight consecutive entries of the level below.

use farfield_profile::zone;
use glam::DVec3;

use super::soup::{Triangle, Vertex};
use crate::scene::morton;

const FAN_OUT: usize = 8;

/// A closed axis-aligned box, in blocks.
#[derive(Clone, Copy)]
pub(super) struct Aabb {
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

impl Aabb {
    pub(super) fn around(&[a, b, c]: &[DVec3; 3]) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn meets(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The separating axis test of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing".
    fn touches(&self, corners: &[DVec3; 3]) -> bool {
        if self.min.cmple(corners[0]).all() && corners[0].cmple(self.max).all() {
            return true;
        } else if !self.meets(&Self::around(corners)) {
            return false;
        }
        let (centre, half) = ((self.min + self.max) / 2.0, (self.max - self.min) / 2.0);
        let [a, b, c] = corners.map(|corner| corner - centre);
        let separates = |axis: DVec3| {
            let (along, radius) =
                (DVec3::new(a.dot(axis), b.dot(axis), c.dot(axis)), half.dot(axis.abs()));
            along.min_element() > radius || along.max_element() < -radius
        };
        !separates((b - a).cross(c - a))
            && ![b - a, c - b, a - c]
                .iter()
                .any(|edge| DVec3::AXES.iter().any(|axis| separates(edge.cross(*axis))))
    }
}

pub(super) struct Index {
    pub(super) vertices: Vec<Vertex>,
    triangles: Vec<Triangle>,
    /// The boxes of each level, from those around triangles to the root.
    levels: Vec<Vec<Aabb>>,
}

impl Index {
    /// Indexes at least one triangle. All lie between the origin and `longest_blocks` on each axis.
    pub(super) fn new(
        mut vertices: Vec<Vertex>,
        mut triangles: Vec<Triangle>,
        longest_blocks: f64,
    ) -> Self {
        let _zone = zone!("index triangles");
        vertices.shrink_to_fit();
        triangles.shrink_to_fit();
        let steps_per_block = f64::from((1 << 20) - 1) / longest_blocks;
        let bounds = |triangle: &Triangle| Aabb::around(&corners(&vertices, triangle));
        triangles.sort_by_cached_key(|triangle| {
            let Aabb { min, max } = bounds(triangle);
            let size_class =
                (((max - min).max_element() * steps_per_block) as u64).max(1).ilog2() / 4;
            u64::from(size_class) << 60
                | morton::encode(((min + max) * steps_per_block / 2.0).as_uvec3())
        });
        let leaves = triangles
            .chunks(FAN_OUT)
            .filter_map(|some| some.iter().map(bounds).reduce(Aabb::union));
        let levels = std::iter::successors(Some(Vec::from_iter(leaves)), |below| {
            let boxes =
                below.chunks(FAN_OUT).filter_map(|some| some.iter().copied().reduce(Aabb::union));
            (below.len() > 1).then(|| boxes.collect())
        });
        Self { levels: levels.collect(), vertices, triangles }
    }

    /// Gives `stops` each triangle that touches `within`, with its corners, until it returns true.
    /// Returns whether it did.
    pub(super) fn any(
        &self,
        within: Aabb,
        mut stops: impl FnMut(&Triangle, [DVec3; 3]) -> bool,
    ) -> bool {
        self.search(self.levels.len() - 1, 0, &within, &mut stops)
    }

    fn search(
        &self,
        level: usize,
        entry: usize,
        within: &Aabb,
        stops: &mut impl FnMut(&Triangle, [DVec3; 3]) -> bool,
    ) -> bool {
        let below = |count: usize| entry * FAN_OUT..count.min((entry + 1) * FAN_OUT);
        if !self.levels[level][entry].meets(within) {
            false
        } else if level > 0 {
            below(self.levels[level - 1].len())
                .any(|entry| self.search(level - 1, entry, within, stops))
        } else {
            self.triangles[below(self.triangles.len())].iter().any(|triangle| {
                let corners = corners(&self.vertices, triangle);
                within.touches(&corners) && stops(triangle, corners)
            })
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let boxes: usize = self.levels.iter().map(|level| size_of_val(&level[..])).sum();
        boxes + size_of_val(&self.vertices[..]) + size_of_val(&self.triangles[..])
    }
}

fn corners(vertices: &[Vertex], triangle: &Triangle) -> [DVec3; 3] {
    let [a, b, c] = triangle.corners;
    [vertices[a as usize].position, vertices[b as usize].position, vertices[c as usize].position]
}
