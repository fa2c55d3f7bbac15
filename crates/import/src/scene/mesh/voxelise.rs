//! Rasterising triangles into the cells of one node and its apron.
//!
//! At level 0 the voxelisation is conservative: each triangle is clipped to the blocks, and fills
//! every block that gets a piece of it.
//!
//! That rule would swell railings and leaves at coarse levels, which use the thin rule of Laine, "A
//! Topological Approach to Voxelization". Three lines along the axes meet in each cell, and a cell is
//! filled if a triangle crosses one of them within it. The lines of neighbours join, so a closed surface
//! fills a cell on every path through it. A small thing is hit only as often as its size warrants. The lines
//! are unevenly spaced, or a regular railing could be hit by all of them.
//!
//! All arithmetic is in the cells of the whole level, so a cell is the same in every node that holds it.

use farfield_storage::{EDGE, NodeKey};
use glam::{DVec3, IVec3, Vec3, Vec4};

use super::index::Aabb;
use super::paint::{Paint, Sample};

/// Cells along each side of a node with its apron.
const PADDED: i32 = EDGE as i32 + 2;
/// A triangle must reach this far into a cell to count as being in it.
pub(super) const MARGIN_CELLS: f64 = 1e-6;
/// A triangle that is at least this wide takes its colours from its crossings, without clipping.
const WIDE_CELLS: f64 = 2.0;
/// A triangle that is smaller than this gives all its colour to the cell of its centroid.
const SMALL_CELLS: f64 = 0.5;
/// A mask with less coverage than this is foliage or a fence, which need not stay closed.
const CLOSED_COVERAGE: f32 = 0.9;
/// The least weight of a sample, so that every filled cell has a colour.
const LEAST_WEIGHT: f32 = 1e-12;
/// A triangle clipped by six planes has nine corners, and rounding may add some.
const MOST_CORNERS: usize = 12;

/// What a cell holds: first of opaque surfaces, and then of glass.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    /// The cell within the node, from −1 to 32.
    pub(super) cell: IVec3,
    /// The sum of light times area, and in `w` the sum of area.
    sums: [Vec4; 2],
    is_filled: [bool; 2],
}

impl Contents {
    /// Whether the cell is glass, if it is filled. Anything opaque wins, or a wall could become a window.
    pub(super) fn is_glass(&self) -> Option<bool> {
        self.is_filled.iter().position(|is_filled| *is_filled).map(|layer| layer == 1)
    }

    /// The mean colour of the cell's glass, or of its opaque surfaces.
    pub(super) fn light(&self, is_glass: bool) -> Vec3 {
        let sum = self.sums[usize::from(is_glass)];
        sum.truncate() / sum.w
    }
}

/// The cells of a node and its apron.
pub(super) struct Grid {
    is_coarse: bool,
    /// The apron's lowest cell and its highest, among all the cells of the level.
    low: IVec3,
    high: IVec3,
    /// The world's highest cell.
    last: IVec3,
    /// For each cell, its index in `contents` plus 1, or 0 if it holds nothing.
    slots: Vec<u16>,
    pub(super) contents: Vec<Contents>,
}

/// A triangle in cells.
struct Face<'a> {
    corners: [DVec3; 3],
    bounds: Aabb,
    /// Its length is twice the area.
    normal: DVec3,
    paint: Paint<'a>,
    is_glass: bool,
}

impl Grid {
    pub(super) fn new(key: NodeKey, size_blocks: IVec3) -> Self {
        let (low, slots) = (key.index * EDGE as i32 - 1, vec![0; PADDED.pow(3) as usize]);
        let (last, contents) = ((size_blocks - 1) >> key.level, Vec::with_capacity(2048));
        Self { is_coarse: key.level > 0, low, high: low + PADDED - 1, last, slots, contents }
    }

    /// The contents of a cell within the node, from −1 to 32.
    pub(super) fn get(&self, cell: IVec3) -> Option<&Contents> {
        Some(&self.contents[usize::from(self.slots[slot(cell)].checked_sub(1)?)])
    }

    /// Adds a triangle whose `corners` are in cells. `paint` receives its area.
    pub(super) fn add<'a>(
        &mut self,
        corners: [DVec3; 3],
        is_glass: bool,
        paint: impl FnOnce(f64) -> Paint<'a>,
    ) {
        let [a, b, c] = corners;
        let (normal, bounds) = ((b - a).cross(c - a), Aabb::around(&corners));
        let area = normal.length() / 2.0;
        let face = Face { corners, bounds, normal, paint: paint(area), is_glass };
        if !self.is_coarse {
            return self.add_pieces(&face);
        }
        let (size, mut crossing_area) = (bounds.max - bounds.min, 0.0);
        if size.max_element() < SMALL_CELLS {
            let centroid = (a + b + c) / 3.0;
            let cell =
                IVec3::from([0, 1, 2].map(|axis| self.span(&face, axis, [centroid[axis]; 2])[0]));
            self.deposit(&face, cell, face.paint.at(centroid), area, false);
        } else if 2.0 * area < WIDE_CELLS * size.length() {
            self.add_pieces(&face);
        } else {
            crossing_area = 2.0 * area / normal.abs().element_sum();
        }
        (0..3)
            .filter(|axis| normal[*axis] != 0.0)
            .for_each(|axis| self.add_crossings(&face, axis, crossing_area));
    }

    /// The first and the last cell along `axis` that hold a part of `face` between two coordinates. A part
    /// on the border of two cells is in the one behind the face, so a box of whole blocks keeps its size.
    #[inline]
    fn span(&self, face: &Face, axis: usize, [min, max]: [f64; 2]) -> [i32; 2] {
        let (first, last) = (floor(min + MARGIN_CELLS), floor(max - MARGIN_CELLS));
        if first <= last {
            [first, last.min(self.last[axis])]
        } else {
            [if face.normal[axis] > 0.0 { last } else { first }.clamp(0, self.last[axis]); 2]
        }
    }

    /// Clips a triangle to the cells, and gives each the colour of its piece.
    fn add_pieces(&mut self, face: &Face) {
        let w = face.normal.abs().max_position();
        let (u, v, mut cell) = ((w + 1) % 3, (w + 2) % 3, IVec3::ZERO);
        let mut whole = Polygon { corners: [DVec3::ZERO; MOST_CORNERS], count: 3 };
        whole.corners[..3].copy_from_slice(&face.corners);
        let [mut layer, mut row, mut piece] = [whole; 3];
        for k in self.slices(face, &whole, w) {
            layer.set_to_slice(&whole, w, k);
            for j in self.slices(face, &layer, v) {
                row.set_to_slice(&layer, v, j);
                for i in self.slices(face, &row, u) {
                    piece.set_to_slice(&row, u, i);
                    (cell[u], cell[v], cell[w]) = (i, j, k);
                    if let Some((centre, area)) = piece.centre_and_area() {
                        let sample = face.paint.at(centre);
                        let fills = !self.is_coarse && !sample.is_hole;
                        self.deposit(face, cell, sample, area, fills);
                    }
                }
            }
        }
    }

    /// The grid's cells along `axis` that a part of `face` reaches.
    #[inline]
    fn slices(&self, face: &Face, part: &Polygon, axis: usize) -> std::ops::Range<i32> {
        let mut range = [f64::MAX, f64::MIN];
        for corner in &part.corners[..part.count] {
            range = [range[0].min(corner[axis]), range[1].max(corner[axis])];
        }
        if part.count == 0 {
            return 0..0;
        }
        let [first, last] = self.span(face, axis, range);
        first.max(self.low[axis])..last.min(self.high[axis]) + 1
    }

    /// Fills the cells in which a triangle crosses a line along the axis `w`. Each crossing counts
    /// for `area` in its cell's colour.
    fn add_crossings(&mut self, face: &Face, w: usize, area: f64) {
        let (u, v, mut cell) = ((w + 1) % 3, (w + 2) % 3, IVec3::ZERO);
        let (low, high) = (self.low, self.high);
        let lines = |axis: usize, min: f64, max: f64| {
            let cells = floor(min).max(low[axis])..floor(max).min(high[axis]) + 1;
            cells.map(move |n| (n, line(axis, n))).filter(move |(_, at)| min <= *at && *at <= max)
        };
        for (j, at_v) in lines(v, face.bounds.min[v], face.bounds.max[v]) {
            let Some([left, right]) = chord(&face.corners, [u, v], at_v) else { continue };
            let slope = (right - left) / (right[u] - left[u]).max(f64::MIN_POSITIVE.sqrt());
            let is_main_axis = face.normal.abs().max_position() == w;
            for (i, at_u) in lines(u, left[u], right[u]) {
                let point = left + slope * (at_u - left[u]);
                (cell[u], cell[v], cell[w]) = (i, j, self.span(face, w, [point[w]; 2])[0]);
                if cell[w] < low[w] || cell[w] > high[w] {
                    continue;
                }
                // A cell hides what is behind it from every side, so one axis is enough for foliage.
                let sample = face.paint.at(point);
                let fills = !sample.is_hole && (is_main_axis || sample.coverage > CLOSED_COVERAGE);
                self.deposit(face, cell, sample, area, fills);
            }
        }
    }

    /// Adds to the colour of a cell of the level, if the grid has that cell.
    #[inline]
    fn deposit(&mut self, face: &Face, cell: IVec3, sample: Sample, area: f64, fills: bool) {
        if cell.cmplt(self.low).any() || cell.cmpgt(self.high).any() {
            return;
        }
        let (cell, layer) = (cell - self.low - 1, usize::from(face.is_glass));
        let slot = &mut self.slots[slot(cell)];
        if *slot == 0 {
            self.contents.push(Contents { cell, sums: [Vec4::ZERO; 2], is_filled: [false; 2] });
            *slot = self.contents.len() as u16;
        }
        let contents = &mut self.contents[usize::from(*slot) - 1];
        contents.sums[layer] +=
            sample.light.extend(1.0) * (area as f32 * sample.coverage).max(LEAST_WEIGHT);
        contents.is_filled[layer] |= fills;
    }
}

#[inline]
fn slot(cell: IVec3) -> usize {
    (((cell.y + 1) * PADDED + cell.z + 1) * PADDED + cell.x + 1) as usize
}

/// Rounds down a coordinate that is over −1, without a call to the maths library.
#[inline]
fn floor(coordinate: f64) -> i32 {
    (coordinate + 1.0) as i32 - 1
}

/// The coordinate on `axis` of the lines through the cells at `cell`. The offsets within the cells are
/// a Weyl sequence, which spreads evenly and has no period.
#[inline]
fn line(axis: usize, cell: i32) -> f64 {
    /// The fractions of the golden ratio, √2 and √3.
    const STEPS: [u32; 3] = [0x9e37_79b9, 0x6a09_e667, 0xbb67_ae85];
    let share = f64::from((cell as u32).wrapping_mul(STEPS[axis]) ^ 1 << 31) / f64::from(u32::MAX);
    f64::from(cell) + 0.01 + 0.98 * share
}

/// The ends, in order of `u`, of a triangle's chord at the coordinate `at` of `v`. Two triangles get
/// exactly the same point on an edge that they share, so no line slips between them.
fn chord(&[a, b, c]: &[DVec3; 3], [u, v]: [usize; 2], at: f64) -> Option<[DVec3; 2]> {
    let mut ends = None;
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (from, to) = if from[v] < to[v] { (from, to) } else { (to, from) };
        if from[v] <= at && at <= to[v] && from[v] < to[v] {
            let point = from + (to - from) * ((at - from[v]) / (to[v] - from[v]));
            let [left, right] = ends.get_or_insert([point; 2]);
            if point[u] < left[u] {
                *left = point;
            } else if point[u] > right[u] {
                *right = point;
            }
        }
    }
    ends
}

/// A convex part of a triangle.
#[derive(Clone, Copy)]
struct Polygon {
    corners: [DVec3; MOST_CORNERS],
    count: usize,
}

impl Polygon {
    /// Becomes the part of `whole` that is in the cells at `cell` along `axis`. This is Sutherland-Hodgman
    /// clipping, against two planes in one pass.
    #[inline]
    fn set_to_slice(&mut self, whole: &Self, axis: usize, cell: i32) {
        let (low, high, corners) =
            (f64::from(cell), f64::from(cell + 1), &whole.corners[..whole.count]);
        // A part that lies on a border of the cells would not survive clipping.
        if corners
            .iter()
            .all(|it| low - MARGIN_CELLS <= it[axis] && it[axis] <= high + MARGIN_CELLS)
        {
            self.corners[..whole.count].copy_from_slice(corners);
            self.count = whole.count;
            return;
        }
        self.count = 0;
        let mut from = whole.corners[whole.count - 1];
        for &to in corners {
            let (start, end) = (from[axis], to[axis]);
            for plane in if start < end { [low, high] } else { [high, low] } {
                if (start < plane) != (end < plane) {
                    self.push(from + (to - from) * ((plane - start) / (end - start)));
                }
            }
            if low <= end && end < high {
                self.push(to);
            }
            from = to;
        }
    }

    #[inline]
    fn push(&mut self, corner: DVec3) {
        if self.count < MOST_CORNERS {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// The mean of the corners and the area, unless the polygon is empty.
    #[inline]
    fn centre_and_area(&self) -> Option<(DVec3, f64)> {
        let (first, rest) = self.corners[..self.count].split_first()?;
        let (mut sum, mut normal, mut previous) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        for spoke in rest.iter().map(|corner| corner - first) {
            (sum, normal, previous) = (sum + spoke, normal + previous.cross(spoke), spoke);
        }
        Some((first + sum / self.count as f64, normal.length() / 2.0))
    }
}
