//! Building a chunk and its apron together, a vertical run at a time: the generators' way in.

use std::ops::Range;

use farfield_profile::zone;

use crate::apron::PADDED;
use crate::chunk::Palette;
use crate::{Apron, Axis, Chunk, Class, EDGE, Facing, MaterialId, MaterialTable, Node, Plane};

/// A word for each padded column, `[x][z]`, in which bit `y + 1` is the cell at `y`.
type Columns = [[u64; PADDED]; PADDED];

/// A material, made ready by [`ColumnPainter::brush`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brush {
    layer: u16,
    class: Class,
}

/// Paints the 34 × 34 columns of a node and its apron. The first paint on a cell stays.
///
/// Columns are numbered 0 to 33, so the node's cell `x` is in column `x + 1`, and likewise for
/// `z` and for the bits of a column.
pub struct ColumnPainter<'a> {
    materials: &'a MaterialTable,
    level: u8,
    /// The cells painted in each class.
    classes: Box<[Columns; 4]>,
    painted: Box<Columns>,
    /// The node's own cells of each material, in the frame of X.
    layers: Vec<(MaterialId, Box<Plane>)>,
}

impl<'a> ColumnPainter<'a> {
    /// Columns along each side.
    pub const SIDE: usize = PADDED;

    /// Starts a node of `level`, all air.
    pub fn new(materials: &'a MaterialTable, level: u8) -> Self {
        let classes = vec![[[0; PADDED]; PADDED]; 4].try_into().expect("four classes");
        let painted = vec![[0; PADDED]; PADDED].try_into().expect("34 rows");
        Self { materials, level, classes, painted, layers: Vec::new() }
    }

    /// The bits of a column for the cells at these heights, counted from the node's floor.
    /// Heights outside −1 to 32 are left out.
    #[inline]
    pub fn run(heights: Range<i64>) -> u64 {
        let below = |y: i64| (1 << (y.clamp(-1, EDGE as i64 + 1) + 1)) - 1;
        below(heights.end) & !below(heights.start)
    }

    /// The brush for a material. Panics on air, which is what unpainted cells are.
    pub fn brush(&mut self, material: MaterialId) -> Brush {
        let class = self.materials.class(material, self.level).expect("air is not painted");
        let layer = self.layers.iter().position(|(id, _)| *id == material).unwrap_or_else(|| {
            self.layers.push((material, Box::default()));
            self.layers.len() - 1
        });
        Brush { layer: layer as u16, class }
    }

    /// Paints those of the cells in `bits` that are still air.
    #[inline]
    pub fn paint(&mut self, brush: Brush, x: usize, z: usize, bits: u64) {
        let bits = bits & !self.painted[x][z] & ((1 << PADDED) - 1);
        self.painted[x][z] |= bits;
        self.classes[brush.class as usize][x][z] |= bits;
        let (x, z) = (x.wrapping_sub(1), z.wrapping_sub(1));
        if (x | z) < EDGE {
            self.layers[usize::from(brush.layer)].1[x][z] |= (bits >> 1) as u32;
        }
    }

    /// Packs what was painted.
    pub fn finish(self) -> Node {
        let _zone = zone!("pack columns");
        let mut apron = Apron::AIR;
        let has = |class| {
            self.layers.iter().any(|(id, _)| self.materials.class(*id, self.level) == Some(class))
        };
        if has(Class::Opaque) {
            apron.opaque = walls(&self.classes[Class::Opaque as usize]);
        }
        for (class, sides) in [(Class::Glass, &mut apron.glass), (Class::Liquid, &mut apron.liquid)]
        {
            if has(class) {
                *sides = walls(&self.classes[class as usize])
                    .map(|wall| std::array::from_fn(|v| (wall[v + 1] >> 1) as u32));
            }
        }
        Node { chunk: self.chunk(), apron }
    }

    fn chunk(mut self) -> Chunk {
        self.layers.retain(|(_, cells)| **cells != Plane::EMPTY);
        let mut used: Vec<_> = self.layers.iter().map(|(id, _)| *id).collect();
        let inner = self.painted[1..=EDGE].iter().flat_map(|columns| &columns[1..=EDGE]);
        if (inner.fold(!0, |all, column| all & column) >> 1) as u32 != !0 {
            used.push(MaterialId::AIR);
        }
        if let [only] = used[..] {
            return Chunk::uniform(only, self.materials, self.level);
        }
        let palette = Palette::new(used, self.materials, self.level);
        let mut opaque = Box::new(Plane::EMPTY);
        let mut planes = vec![Plane::EMPTY; palette.plane_count()];
        for (id, is_opaque, index) in palette.entries() {
            let Some((_, cells)) = self.layers.iter().find(|(own, _)| *own == id) else { continue };
            let set_bits = planes.iter_mut().enumerate().filter(|(k, _)| index >> k & 1 == 1);
            for plane in set_bits.map(|(_, plane)| plane).chain(is_opaque.then_some(&mut *opaque)) {
                plane.combine(cells, |a, b| a | b);
            }
        }
        planes.iter_mut().chain([&mut *opaque]).for_each(Plane::swap_bits_and_slices);
        Chunk::from_planes(palette, planes, opaque)
    }
}

/// The outermost padded slices, each in the frame of its axis.
fn walls(columns: &Columns) -> [[u64; PADDED]; 6] {
    Facing::ALL.map(|side| {
        let w = if side.is_positive() { PADDED - 1 } else { 0 };
        if side.axis() == Axis::X {
            return columns[w];
        }
        if side.axis() == Axis::Y {
            let mut rows = [0; PADDED];
            for (x, columns) in columns.iter().enumerate() {
                rows.iter_mut()
                    .zip(columns)
                    .for_each(|(row, column)| *row |= (column >> w & 1) << x);
            }
            return rows;
        }
        // A column is a few runs, so it is cheaper to mark where each starts and ends, and then
        // to add those up, than to move it a bit at a time.
        let mut rows = [0; PADDED];
        for (x, columns) in columns.iter().enumerate() {
            let mut changes = (columns[w] ^ columns[w] << 1) & ((1 << PADDED) - 1);
            while changes != 0 {
                rows[changes.trailing_zeros() as usize] |= 1 << x;
                changes &= changes - 1;
            }
        }
        (1..PADDED).for_each(|y| rows[y] ^= rows[y - 1]);
        rows
    })
}
