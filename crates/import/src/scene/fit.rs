//! Fitting a mesh or a point cloud to the grid of blocks.

use glam::DVec3;

use crate::Up;
use crate::format::Format;
use crate::options::DEFAULT_RESOLUTION;
use crate::request::Request;

const MOST_SAMPLES: usize = 8192;
/// A scene that is this many times as long as the box of most of its points has strays.
const STRAY_RATIO: f64 = 20.0;
/// Products of coordinates stay finite, and nonzero, between the inverse of this and itself.
const LARGEST_COORDINATE: f64 = 1e50;

/// Whether a point is free of NaNs and infinities.
pub(super) fn is_usable(point: DVec3) -> bool {
    point.abs().cmplt(DVec3::splat(LARGEST_COORDINATE)).all()
}

/// The box around a stream of points, and an even sample of them.
pub(super) struct Extent {
    min: DVec3,
    max: DVec3,
    pub(super) count: u64,
    sample: Vec<DVec3>,
    /// The sample has one in this many points. It is a power of two.
    stride: u64,
}

/// The map from a file's coordinates to blocks.
pub(super) struct Fit {
    up: Up,
    least: DVec3,
    scale: f64,
    pub(super) resolution: u32,
    pub(super) size_blocks: DVec3,
}

impl Extent {
    pub(super) fn new() -> Self {
        Self { min: DVec3::MAX, max: DVec3::MIN, count: 0, sample: Vec::new(), stride: 1 }
    }

    pub(super) fn add(&mut self, point: DVec3) {
        (self.min, self.max) = (self.min.min(point), self.max.max(point));
        if self.count & (self.stride - 1) == 0 {
            self.sample.push(point);
            if self.sample.len() == MOST_SAMPLES {
                self.sample = self.sample.iter().copied().step_by(2).collect();
                self.stride *= 2;
            }
        }
        self.count += 1;
    }

    /// Scales the longest side to `--resolution`, and warns of strays. Needs at least one point.
    pub(super) fn fit(self, request: &mut Request, format: Format) -> Fit {
        let is_z_up = matches!(format, Format::Las | Format::Stl);
        let up = request.options.up.unwrap_or(if is_z_up { Up::Z } else { Up::Y });
        let resolution = request.options.resolution.unwrap_or(DEFAULT_RESOLUTION);
        let [a, b] = [self.min, self.max].map(|corner| upright(corner, up));
        let size = (a - b).abs();
        let is_point = size.max_element() < 1.0 / LARGEST_COORDINATE;
        let scale = if is_point { 1.0 } else { f64::from(resolution) / size.max_element() };
        request.warnings.extend(self.stray_warning(scale));
        Fit { up, least: a.min(b), scale, resolution, size_blocks: size * scale }
    }

    fn stray_warning(mut self, scale: f64) -> Option<String> {
        let count = self.sample.len();
        let trimmed = (count / 100).max((count / 4).min(3));
        let spans = [0, 1, 2].map(|axis| {
            self.sample.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            let (low, high) = (self.sample[trimmed][axis], self.sample[count - 1 - trimmed][axis]);
            let farthest =
                if low - self.min[axis] > self.max[axis] - high { self.min } else { self.max };
            (high - low, farthest[axis])
        });
        let (bulk, size) =
            (DVec3::from(spans.map(|span| span.0)).max_element(), self.max - self.min);
        let axis = size.max_position();
        (bulk > 0.0 && size[axis] > STRAY_RATIO * bulk).then(|| {
            format!(
                "a few stray points, as far out as {} = {:?}, leave the rest only {:.0} blocks wide; \
                 remove them, or raise --resolution",
                ["x", "y", "z"][axis],
                spans[axis].1 as f32,
                (bulk * scale).ceil()
            )
        })
    }
}

impl Fit {
    /// A point of the file, in blocks.
    pub(super) fn place(&self, point: DVec3) -> DVec3 {
        (upright(point, self.up) - self.least) * self.scale
    }
}

fn upright(point: DVec3, up: Up) -> DVec3 {
    match up {
        Up::Y => point,
        Up::Z => DVec3::new(point.x, point.z, -point.y),
    }
}
