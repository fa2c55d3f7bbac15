//! Building a chunk and its apron together, a vertical run at a time: the generators' way in.

use std::ops::Range;

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};

use crate::apron::PADDED;
use crate::chunk::Palette;
use crate::{
    Apron, Axis, Chunk, Class, EDGE, Facing, MaterialId, MaterialTable, Node, Plane, Slice,
};

/// A word for each padded column, `[x][z]`, in which bit `y + 1` is the cell at `y`.
type Columns = [[u64; PADDED]; PADDED];

const WHOLE_COLUMN: u64 = (1 << PADDED) - 1;

/// Cells whose material changes from column to column.
struct Coat<'a> {
    /// At most 32, so that a set of them is a word.
    materials: &'a [MaterialId],
    /// Each inner column's place in `materials`, `[x][z]`.
    choices: &'a [Slice; EDGE],
    cells: Box<Plane>,
}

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
    /// The cells painted in each class that has a brush.
    classes: [Vec<[u64; PADDED]>; 4],
    painted: Box<Columns>,
    /// The node's own cells of each material, in the frame of X.
    layers: Vec<(MaterialId, Box<Plane>)>,
    coats: Vec<Coat<'a>>,
}

impl<'a> ColumnPainter<'a> {
    /// Columns along each side.
    pub const SIDE: usize = PADDED;

    /// Starts a node of `level`, all air.
    pub fn new(materials: &'a MaterialTable, level: u8) -> Self {
        let painted = vec![[0; PADDED]; PADDED].try_into().expect("34 rows");
        let (classes, layers, coats) = Default::default();
        Self { materials, level, classes, painted, layers, coats }
    }

    /// The bits of a column for the cells at these heights, counted from the node's floor.
    /// Heights outside −1 to 32 are left out.
    #[inline(always)]
    pub fn run(heights: Range<i64>) -> u64 {
        let below = |y: i64| Self::below(y.clamp(-1, EDGE as i64 + 1) as i32);
        below(heights.end) & !below(heights.start)
    }

    /// The bits of a column for all the cells under a height.
    #[inline(always)]
    pub fn below(height: i32) -> u64 {
        WHOLE_COLUMN >> (EDGE as i32 + 1 - height.clamp(-1, EDGE as i32 + 1))
    }

    /// The brush for a material. Panics on air, which is what unpainted cells are.
    pub fn brush(&mut self, material: MaterialId) -> Brush {
        let class = self.prepare_class(material);
        let layer = self.layers.iter().position(|(id, _)| *id == material).unwrap_or_else(|| {
            self.layers.push((material, Box::default()));
            self.layers.len() - 1
        });
        Brush { layer: layer as u16, class }
    }

    fn prepare_class(&mut self, material: MaterialId) -> Class {
        let class = self.materials.class(material, self.level).expect("air is not painted");
        self.classes[class as usize].resize(PADDED, [0; PADDED]);
        class
    }

    /// Paints those of the cells in `bits` that are still air.
    #[inline]
    pub fn paint(&mut self, brush: Brush, x: usize, z: usize, bits: u64) {
        let bits = bits & !self.painted[x][z] & WHOLE_COLUMN;
        self.painted[x][z] |= bits;
        self.classes[brush.class as usize][x][z] |= bits;
        let (x, z) = (x.wrapping_sub(1), z.wrapping_sub(1));
        if (x | z) < EDGE {
            self.layers[usize::from(brush.layer)].1[x][z] |= (bits >> 1) as u32;
        }
    }

    /// Paints every column, several at a time. `bits` is asked for each `x` and `z`, and should
    /// not branch.
    pub fn paint_all(&mut self, brush: Brush, bits: impl Fn(usize, usize) -> u64) {
        let class = &mut self.classes[brush.class as usize];
        let cells = &mut self.layers[usize::from(brush.layer)].1;
        vectorised!(spread(bits, &mut self.painted, class, cells));
    }

    /// The same, with a material for each column: the node's own column at `x` and `z` takes
    /// `materials[choices[x][z]]`. Up to 32 are allowed, and they must be of one class.
    pub fn coat(
        &mut self,
        materials: &'a [MaterialId],
        choices: &'a [Slice; EDGE],
        bits: impl Fn(usize, usize) -> u64,
    ) {
        let class = self.prepare_class(materials[0]);
        let is_alike = |id: &MaterialId| self.materials.class(*id, self.level) == Some(class);
        assert!(materials.len() <= 32 && materials.iter().all(is_alike));
        let (class, mut cells) = (&mut self.classes[class as usize], Box::default());
        vectorised!(spread(bits, &mut self.painted, class, &mut cells));
        self.coats.push(Coat { materials, choices, cells });
    }

    /// Packs what was painted.
    pub fn finish(self) -> Node {
        let _zone = zone!("pack columns");
        let mut apron = Apron::AIR;
        let walls = |class: Class| {
            let columns = self.classes[class as usize].first_chunk()?;
            Some(vectorised!(walls(columns)))
        };
        apron.opaque = walls(Class::Opaque).unwrap_or(apron.opaque);
        for (class, sides) in [(Class::Glass, &mut apron.glass), (Class::Liquid, &mut apron.liquid)]
        {
            for (side, wall) in sides.iter_mut().zip(walls(class).iter().flatten()) {
                *side = std::array::from_fn(|v| (wall[v + 1] >> 1) as u32);
            }
        }
        Node { chunk: vectorised!(self.chunk()), apron }
    }

    #[inline(always)]
    fn chunk(mut self) -> Chunk {
        self.layers.retain(|(_, cells)| **cells != Plane::EMPTY);
        let mut used: Vec<_> = self.layers.iter().map(|(id, _)| *id).collect();
        for coat in &self.coats {
            let chosen = coat.chosen();
            for n in (0..32).filter(|n| chosen >> n & 1 == 1) {
                used.extend(Some(coat.materials[n]).filter(|id| !used.contains(id)));
            }
        }
        let mut everywhere = WHOLE_COLUMN;
        for columns in &self.painted[1..=EDGE] {
            everywhere = columns[1..=EDGE].iter().fold(everywhere, |all, column| all & column);
            one_at_a_time();
        }
        if (everywhere >> 1) as u32 != !0 {
            used.push(MaterialId::AIR);
        }
        if let [only] = used[..] {
            return Chunk::uniform(only, self.materials, self.level);
        }
        let palette = Palette::new(used, self.materials, self.level);
        let mut opaque = Box::new(Plane::EMPTY);
        if let Some(columns) = self.classes[Class::Opaque as usize].get(1..=EDGE) {
            for (cells, columns) in opaque.0.iter_mut().zip(columns) {
                (0..EDGE).for_each(|z| cells[z] = (columns[z + 1] >> 1) as u32);
                one_at_a_time();
            }
        }
        opaque.swap_bits_and_slices();
        let mut planes = vec![Plane::EMPTY; palette.plane_count()];
        for (k, plane) in planes.iter_mut().enumerate() {
            let with_bit = palette.entries().filter(|(_, _, index)| index >> k & 1 == 1);
            let mut sets = vec![0; self.coats.len()];
            for (id, ..) in with_bit {
                if let Some((_, cells)) = self.layers.iter().find(|(own, _)| *own == id) {
                    plane.combine(cells, |a, b| a | b);
                }
                sets.iter_mut().zip(&self.coats).for_each(|(set, coat)| *set |= coat.places_of(id));
            }
            for (coat, set) in self.coats.iter().zip(sets).filter(|(_, set)| *set != 0) {
                coat.add_to(plane, set);
            }
            plane.swap_bits_and_slices();
        }
        Chunk::from_planes(palette, planes, opaque)
    }
}

impl Coat<'_> {
    /// The set of the choices that have any cell.
    #[inline(always)]
    fn chosen(&self) -> u32 {
        let columns = self.cells.rows().iter().zip(self.choices.as_flattened());
        columns.fold(0, |set, (&cells, &choice)| set | u32::from(cells != 0).wrapping_shl(choice))
    }

    #[inline(always)]
    fn places_of(&self, material: MaterialId) -> u32 {
        self.materials.iter().rfold(0, |set, id| set << 1 | u32::from(*id == material))
    }

    /// Adds to `plane` the cells whose choice is in `set`.
    #[inline(always)]
    fn add_to(&self, plane: &mut Plane, set: u32) {
        let columns = self.cells.rows().iter().zip(self.choices.as_flattened());
        for (bits, (cells, &choice)) in plane.rows_mut().iter_mut().zip(columns) {
            *bits |= cells & (set.wrapping_shr(choice) & 1).wrapping_neg();
        }
    }
}

/// Adds to `painted`, `class` and `cells` those of `bits` that are not painted yet.
#[inline(always)]
fn spread(
    bits: impl Fn(usize, usize) -> u64,
    painted: &mut Columns,
    class: &mut [[u64; PADDED]],
    cells: &mut Plane,
) {
    for (x, (painted, class)) in painted.iter_mut().zip(class).enumerate().take(PADDED) {
        let mut inner = [0; EDGE];
        for (z, cells) in (1..EDGE + 1).zip(&mut inner) {
            let new = bits(x, z) & !painted[z] & WHOLE_COLUMN;
            (painted[z], class[z], *cells) = (painted[z] | new, class[z] | new, (new >> 1) as u32);
        }
        for z in [0, PADDED - 1] {
            let new = bits(x, z) & !painted[z] & WHOLE_COLUMN;
            (painted[z], class[z]) = (painted[z] | new, class[z] | new);
        }
        if let Some(cells) = cells.0.get_mut(x.wrapping_sub(1)) {
            cells.iter_mut().zip(inner).for_each(|(cells, new)| *cells |= new);
        }
    }
}

/// The outermost padded slices, each in the frame of its axis.
#[inline(always)]
fn walls(columns: &Columns) -> [[u64; PADDED]; 6] {
    let mut walls = [[0; PADDED]; 6];
    for (side, rows) in Facing::ALL.into_iter().zip(&mut walls) {
        let w = if side.is_positive() { PADDED - 1 } else { 0 };
        match side.axis() {
            Axis::X => *rows = columns[w],
            Axis::Y => {
                for (x, columns) in columns.iter().enumerate() {
                    (0..PADDED).for_each(|z| rows[z] |= (columns[z] >> w & 1) << x);
                }
            }
            // A column is a few runs, so it is cheaper to mark where each starts and ends, and
            // then to add those up, than to move it a bit at a time.
            Axis::Z => {
                for (x, columns) in columns.iter().enumerate() {
                    let mut changes = (columns[w] ^ columns[w] << 1) & WHOLE_COLUMN;
                    while changes != 0 {
                        rows[changes.trailing_zeros() as usize] |= 1 << x;
                        changes &= changes - 1;
                    }
                }
                (1..PADDED).for_each(|y| rows[y] ^= rows[y - 1]);
            }
        }
    }
    walls
}
