//! Builds a chunk and its apron together from vertical runs of cells. Generators use this.

use std::cell::Cell;
use std::ops::{BitAnd, BitOr, Not, Range};

use farfield_profile::zone;
use farfield_simd::{one_at_a_time, vectorised};

use crate::apron::PADDED;
use crate::chunk::Palette;
use crate::shell::{Heights, Shell, WHOLE_COLUMN, below};
use crate::{Apron, Chunk, Class, EDGE, Facing, MaterialId, MaterialTable, Node, Plane, Slice};

/// The most planes that a thread keeps for reuse by its next painter.
const MOST_SPARE: usize = 16;

thread_local!(static SPARE: Cell<Vec<Plane>> = const { Cell::new(Vec::new()) });

/// A layer of cells whose material varies from column to column.
struct Coat<'a> {
    /// At most 32 materials, so that a set of them fits in a `u32`.
    materials: &'a [MaterialId],
    /// Each inner column's index into `materials`, as `[x][z]`.
    choices: &'a [Slice; EDGE],
    plane: usize,
}

/// A material, made ready by [`ColumnPainter::brush`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brush {
    plane: u16,
    class: Class,
}

/// Paints the 34 × 34 columns of a node and its apron. A painted cell is never painted over.
///
/// Columns are numbered 0 to 33, so the node's cell `x` is in column `x + 1`, and likewise for `z`
/// and for the bits of a column.
pub struct ColumnPainter<'a> {
    materials: &'a MaterialTable,
    level: u8,
    /// The cells that are painted or masked: the node's own, in the frame of X, and the apron's.
    taken: (Plane, Shell),
    /// The apron's cells of each class.
    shells: [Shell; 4],
    /// The node's own cells of each brush and each coat, in the frame of X.
    planes: Vec<Plane>,
    brushes: Vec<(MaterialId, Brush)>,
    coats: Vec<Coat<'a>>,
}

impl<'a> ColumnPainter<'a> {
    /// Columns along each side.
    pub const SIDE: usize = PADDED;

    /// Starts a node of `level`, all air.
    #[inline(always)]
    pub fn new(materials: &'a MaterialTable, level: u8) -> Self {
        let (taken, shells) = ((Plane::EMPTY, Shell::EMPTY), [Shell::EMPTY; 4]);
        let (brushes, coats) = Default::default();
        Self { materials, level, taken, shells, planes: SPARE.take(), brushes, coats }
    }

    /// The bits of a column for the cells at these heights, counted from the node's floor.
    /// Heights outside −1 to 32 are left out.
    #[inline(always)]
    pub fn run(heights: Range<i64>) -> u64 {
        let below = |y: i64| below(y.clamp(-1, EDGE as i64 + 1) as i32);
        below(heights.end) & !below(heights.start)
    }

    /// The brush for a material. Panics on air, which is what unpainted cells are.
    pub fn brush(&mut self, material: MaterialId) -> Brush {
        if let Some((_, brush)) = self.brushes.iter().find(|(id, _)| *id == material) {
            return *brush;
        }
        let brush = Brush { plane: self.new_plane() as u16, class: self.class(material) };
        self.brushes.push((material, brush));
        brush
    }

    fn new_plane(&mut self) -> usize {
        self.planes.push(Plane::EMPTY);
        self.planes.len() - 1
    }

    fn class(&self, material: MaterialId) -> Class {
        self.materials.class(material, self.level).expect("air is not painted")
    }

    /// Paints those of the cells in `bits` that are still air.
    // Inlined in a loop over columns, this loses the brush's plane on ARM, to a fault in the loop
    // strength reduction of Rust 1.95's LLVM. `tools/cross` shows it on `flat`.
    #[cfg_attr(target_arch = "x86_64", inline)]
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    pub fn paint(&mut self, brush: Brush, x: usize, z: usize, bits: u64) {
        let (taken, shell) = (self.taken.1.words(), self.shells[brush.class as usize].words());
        Shell::for_words(x, z, bits & WHOLE_COLUMN, |at, bits| {
            shell[at] |= bits & !taken[at];
            taken[at] |= bits;
        });
        let (x, z, bits) = (x.wrapping_sub(1), z.wrapping_sub(1), (bits >> 1) as u32);
        if (x | z) < EDGE {
            self.planes[usize::from(brush.plane)][x][z] |= bits & !self.taken.0[x][z];
            self.taken.0[x][z] |= bits;
        }
    }

    /// Paints the same `bits` in a rectangle of columns.
    pub fn paint_box(&mut self, brush: Brush, xs: Range<usize>, zs: Range<usize>, bits: u64) {
        let bits = bits & WHOLE_COLUMN;
        if xs.is_empty() || zs.is_empty() || bits == 0 {
            return;
        }
        let [inner_xs, inner_zs] = [&xs, &zs].map(|all| all.start.max(1)..all.end.min(EDGE + 1));
        let across = below(inner_xs.end as i32 - 1) & !below(inner_xs.start as i32 - 1);
        let (taken, shell) = (&mut self.taken.1, &mut self.shells[brush.class as usize]);
        for (side, is_reached, words, bits) in [
            (Facing::NegX, xs.start == 0, &zs, bits),
            (Facing::PosX, xs.end == PADDED, &zs, bits),
            (Facing::NegZ, zs.start == 0, &inner_xs, bits),
            (Facing::PosZ, zs.end == PADDED, &inner_xs, bits),
            (Facing::NegY, bits & 1 != 0, &inner_zs, across),
            (Facing::PosY, bits >> (EDGE + 1) != 0, &inner_zs, across),
        ] {
            if is_reached {
                let taken = &mut taken.wall(side)[words.clone()];
                claim(&mut shell.wall(side)[words.clone()], taken, std::iter::repeat(bits));
            }
        }
        let (cells, bits) = (&mut self.planes[usize::from(brush.plane)], (bits >> 1) as u32);
        let zs = inner_zs.start - 1..inner_zs.end - 1;
        for x in inner_xs.filter(|_| bits != 0) {
            let taken = &mut self.taken.0[x - 1][zs.clone()];
            claim(&mut cells[x - 1][zs.clone()], taken, std::iter::repeat(bits));
        }
    }

    /// Paints all the columns at each x of `xs`: the one at z gets `columns[x][z] & rows`.
    pub fn paint_columns(
        &mut self,
        brush: Brush,
        xs: Range<usize>,
        columns: &[[u64; PADDED]; PADDED],
        rows: u64,
    ) {
        let (cells, shell) =
            (&mut self.planes[usize::from(brush.plane)], &mut self.shells[brush.class as usize]);
        let ((taken, taken_shell), rows) = (&mut self.taken, rows & WHOLE_COLUMN);
        vectorised!(for x in xs {
            one_at_a_time();
            let bits = columns[x].iter().map(|column| column & rows);
            if x == 0 || x == EDGE + 1 {
                let side = if x == 0 { Facing::NegX } else { Facing::PosX };
                claim(shell.wall(side), taken_shell.wall(side), bits);
                continue;
            }
            for (side, z) in [(Facing::NegZ, 0), (Facing::PosZ, EDGE + 1)] {
                let (own, taken) =
                    (&mut shell.wall(side)[x..=x], &mut taken_shell.wall(side)[x..=x]);
                claim(own, taken, [columns[x][z] & rows].into_iter());
            }
            let inner = || columns[x][1..=EDGE].iter().map(|column| column & rows);
            for (side, y) in [(Facing::NegY, 0), (Facing::PosY, EDGE + 1)] {
                if rows >> y & 1 == 1 {
                    let ends = inner()
                        .map(|column| (column.wrapping_shr(y as u32) & 1).wrapping_shl(x as u32));
                    claim(&mut shell.wall(side)[1..], &mut taken_shell.wall(side)[1..], ends);
                }
            }
            claim(&mut cells[x - 1], &mut taken[x - 1], inner().map(|column| (column >> 1) as u32));
        });
    }

    /// Masks some air cells against paint. A second call with the same cells unmasks them.
    pub fn toggle_mask(&mut self, x: usize, z: usize, bits: u64) {
        Shell::for_words(x, z, bits & WHOLE_COLUMN, |at, bits| self.taken.1.words()[at] ^= bits);
        let (x, z) = (x.wrapping_sub(1), z.wrapping_sub(1));
        if (x | z) < EDGE {
            self.taken.0[x][z] ^= (bits >> 1) as u32;
        }
    }

    /// Paints every column up to its height. The node's lowest cells are at the height `floor`.
    pub fn flood(&mut self, brush: Brush, heights: &Heights, floor: i32) {
        let shell = &mut self.shells[brush.class as usize];
        let cells = &mut self.planes[usize::from(brush.plane)];
        flood(heights, floor, &mut self.taken, cells, shell);
    }

    /// Like [`Self::flood`], with a material for each column: the node's column at `x` and `z` gets
    /// `materials[choices[x][z]]`. There may be up to 32 materials, and those in use must have the
    /// same class as the first.
    pub fn coat(
        &mut self,
        materials: &'a [MaterialId],
        choices: &'a [Slice; EDGE],
        heights: &Heights,
        floor: i32,
    ) {
        assert!(materials.len() <= 32);
        let (class, plane) = (self.class(materials[0]), self.new_plane());
        self.flood(Brush { plane: plane as u16, class }, heights, floor);
        self.coats.push(Coat { materials, choices, plane });
    }

    /// Packs what was painted.
    pub fn finish(&mut self) -> Node {
        let _zone = zone!("pack columns");
        self.brushes.retain(|(_, brush)| self.planes[usize::from(brush.plane)] != Plane::EMPTY);
        let mut apron = Apron::AIR;
        vectorised!({
            apron.opaque = self.shells[Class::Opaque as usize].walls();
            for (class, sides) in
                [(Class::Glass, &mut apron.glass), (Class::Liquid, &mut apron.liquid)]
            {
                let shell = &mut self.shells[class as usize];
                if shell.words().iter().fold(0, |any, word| any | word) != 0 {
                    for (side, wall) in sides.iter_mut().zip(&shell.walls()) {
                        one_at_a_time();
                        (0..EDGE).for_each(|v| side[v] = (wall[v + 1] >> 1) as u32);
                    }
                }
            }
        });
        Node { chunk: vectorised!(self.chunk()), apron }
    }

    #[inline(always)]
    fn chunk(&self) -> Chunk {
        let mut used = Vec::with_capacity(16);
        used.extend(self.brushes.iter().map(|(id, _)| *id));
        // For each coat, list the materials that were painted on any cell.
        let mut chosen = Vec::with_capacity(16);
        for (number, coat) in self.coats.iter().enumerate() {
            let mut set = coat.chosen(&self.planes[coat.plane]);
            while set != 0 {
                let choice = set.trailing_zeros();
                let id = coat.materials[choice as usize];
                assert_eq!(self.class(id), self.class(coat.materials[0]));
                used.extend(Some(id).filter(|id| !used.contains(id)));
                chosen.push((number, choice, id));
                set &= set - 1;
            }
        }
        if self.taken.0 != Plane::FULL {
            used.push(MaterialId::AIR);
        }
        if let [only] = used[..] {
            return Chunk::uniform(only, self.materials, self.level);
        }
        let palette = Palette::new(used, self.materials, self.level);
        let (mut opaque, mut planes) = (Box::<Plane>::default(), Vec::new());
        planes.reserve_exact(palette.plane_count());
        planes.resize_with(palette.plane_count(), Plane::default);
        // Treat the opaque mask as one more index plane, for this bit of a material's code.
        const OPAQUE_BIT: usize = 16;
        let code = |id: MaterialId| {
            let entry = palette.entries().find(|(own, ..)| *own == id);
            entry.map_or(0, |(_, is_opaque, index)| index | usize::from(is_opaque) << OPAQUE_BIT)
        };
        // For each coat and each bit of the code, the set of materials whose code has that bit.
        let mut sets = vec![[0; OPAQUE_BIT + 1]; self.coats.len()];
        for (number, choice, id) in chosen {
            let code = code(id) as u32;
            for (k, set) in (0..).zip(&mut sets[number]) {
                *set |= (code >> k & 1) << choice;
            }
        }
        for (k, plane) in planes.iter_mut().enumerate().chain([(OPAQUE_BIT, &mut *opaque)]) {
            for (_, brush) in self.brushes.iter().filter(|(id, _)| code(*id) >> k & 1 == 1) {
                plane.combine(&self.planes[usize::from(brush.plane)], |a, b| a | b);
            }
            for (coat, sets) in self.coats.iter().zip(&sets).filter(|(_, sets)| sets[k] != 0) {
                coat.add_to(plane, &self.planes[coat.plane], sets[k]);
            }
            plane.swap_bits_and_slices();
        }
        Chunk::from_planes(palette, planes, opaque)
    }
}

impl Drop for ColumnPainter<'_> {
    fn drop(&mut self) {
        self.planes.clear();
        self.planes.shrink_to(MOST_SPARE);
        // This fails only if the thread is exiting, and then the planes are freed.
        let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.planes)));
    }
}

impl Coat<'_> {
    /// A bit for each of the coat's materials that was painted on any cell.
    #[inline(always)]
    fn chosen(&self, cells: &Plane) -> u32 {
        let columns = cells.rows().iter().zip(self.choices.as_flattened());
        columns.fold(0, |set, (&cells, &choice)| set | u32::from(cells != 0).wrapping_shl(choice))
    }

    /// Adds to `plane` the cells whose choice is in `set`.
    #[inline(always)]
    fn add_to(&self, plane: &mut Plane, cells: &Plane, set: u32) {
        let columns = cells.rows().iter().zip(self.choices.as_flattened());
        for (bits, (cells, &choice)) in plane.rows_mut().iter_mut().zip(columns) {
            *bits |= cells & (set.wrapping_shr(choice) & 1).wrapping_neg();
        }
    }
}

/// Adds to each word of `own` and of `taken` those of its `bits` that are not taken yet.
#[inline(always)]
fn claim<T>(own: &mut [T], taken: &mut [T], bits: impl Iterator<Item = T>)
where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + Not<Output = T>,
{
    for ((own, taken), bits) in own.iter_mut().zip(taken).zip(bits) {
        (*own, *taken) = (*own | bits & !*taken, *taken | bits);
    }
}

/// Adds to `taken`, `cells` and `shell` the cells under `heights` that are not taken yet.
fn flood(
    heights: &Heights,
    floor: i32,
    taken: &mut (Plane, Shell),
    cells: &mut Plane,
    shell: &mut Shell,
) {
    vectorised!({
        for x in 0..EDGE {
            one_at_a_time();
            let (mut own, mut all) = (cells[x], taken.0[x]);
            for z in 0..EDGE {
                let height = (i32::from(heights[x + 1][z + 1]) - floor).max(0);
                let under = !u32::MAX.unbounded_shl(height as u32);
                (own[z], all[z]) = (own[z] | under & !all[z], all[z] | under);
            }
            (cells[x], taken.0[x]) = (own, all);
        }
        let mut under = Shell::below(heights, floor);
        for ((own, all), under) in shell.words().iter_mut().zip(taken.1.words()).zip(under.words())
        {
            (*own, *all) = (*own | *under & !*all, *all | *under);
        }
    });
}
