//! The cells of an apron while a node is painted by columns.

use farfield_simd::one_at_a_time;

use crate::apron::PADDED;
use crate::{EDGE, Facing};

/// A height for each padded column, `[x][z]`.
pub(crate) type Heights = [[i16; PADDED]; PADDED];

/// The bits of a padded column, in which bit `y + 1` is the cell at `y`.
pub(crate) const WHOLE_COLUMN: u64 = (1 << PADDED) - 1;
const LAST: usize = PADDED - 1;

/// The bits of a column for all the cells under a height.
#[inline(always)]
pub(crate) fn below(height: i32) -> u64 {
    WHOLE_COLUMN >> (EDGE as i32 + 1 - height.clamp(-1, EDGE as i32 + 1))
}

/// A bit set of the apron's cells, as six walls indexed by [`Facing`]. No cell is in two walls. The
/// X walls are columns, indexed by `z`. The Z walls are the remaining outer columns, indexed by
/// `x`. The Y walls hold the ends of the node's own columns, as bit `x` of row `z`.
#[derive(Clone)]
pub(crate) struct Shell([[u64; PADDED]; 6]);

impl Shell {
    pub(crate) const EMPTY: Self = Self([[0; PADDED]; 6]);

    /// The cells that are under `heights`, where the node's lowest are at `floor`.
    #[inline(always)]
    pub(crate) fn below(heights: &Heights, floor: i32) -> Self {
        let mut shell = Self::EMPTY;
        let [left, right, bottom, top, back, front] = &mut shell.0;
        let column = |height: i16| below(i32::from(height) - floor);
        for z in 0..PADDED {
            (left[z], right[z]) = (column(heights[0][z]), column(heights[LAST][z]));
        }
        let (mut under, mut over) = ([0_u32; EDGE], [0_u32; EDGE]);
        for x in (1..LAST).rev() {
            one_at_a_time();
            (back[x], front[x]) = (column(heights[x][0]), column(heights[x][LAST]));
            for z in 0..EDGE {
                let height = i32::from(heights[x][z + 1]);
                under[z] = under[z] << 1 | u32::from(height >= floor);
                over[z] = over[z] << 1 | u32::from(height > floor + EDGE as i32);
            }
        }
        for z in 0..EDGE {
            (bottom[z + 1], top[z + 1]) = (u64::from(under[z]) << 1, u64::from(over[z]) << 1);
        }
        shell
    }

    /// Finds the apron's cells among the `bits` of one column. Calls `each` with an index into
    /// [`Self::words`] and the bits for that word.
    #[inline(always)]
    pub(crate) fn for_words(x: usize, z: usize, bits: u64, mut each: impl FnMut(usize, u64)) {
        let mut in_wall = |side: Facing, n: usize, bits| each(side as usize * PADDED + n, bits);
        match (x, z) {
            (0, _) => in_wall(Facing::NegX, z, bits),
            (LAST, _) => in_wall(Facing::PosX, z, bits),
            (_, 0) => in_wall(Facing::NegZ, x, bits),
            (_, LAST) => in_wall(Facing::PosZ, x, bits),
            _ => {
                in_wall(Facing::NegY, z, (bits & 1) << x);
                in_wall(Facing::PosY, z, (bits >> LAST & 1) << x);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn words(&mut self) -> &mut [u64] {
        self.0.as_flattened_mut()
    }

    #[inline(always)]
    pub(crate) fn wall(&mut self, side: Facing) -> &mut [u64; PADDED] {
        &mut self.0[side as usize]
    }

    /// The six walls with their edges and corners filled in, each in the frame of its axis.
    #[inline(always)]
    pub(crate) fn walls(&self) -> [[u64; PADDED]; 6] {
        let [left, right, mut bottom, mut top, back, front] = self.0;
        let [back, front] = [(back, 0), (front, LAST)].map(|(mut columns, z)| {
            (columns[0], columns[LAST]) = (left[z], right[z]);
            rows_of(&columns)
        });
        for (rows, y) in [(&mut bottom, 0), (&mut top, LAST)] {
            for z in 0..PADDED {
                rows[z] |= left[z] >> y & 1 | (right[z] >> y & 1) << LAST;
            }
            (rows[0], rows[LAST]) = (back[y], front[y]);
        }
        [left, right, bottom, top, back, front]
    }
}

/// Transposes columns into rows. A column has few runs, so marking the ends of each run and taking
/// a prefix XOR is cheaper than moving every bit.
#[inline(always)]
fn rows_of(columns: &[u64; PADDED]) -> [u64; PADDED] {
    let mut marks = [0; 65];
    for (x, column) in columns.iter().enumerate() {
        let mut changes = column ^ column << 1;
        // A column of ground has two changes or none, so this loop usually runs once.
        loop {
            for _ in 0..2 {
                marks[changes.trailing_zeros() as usize] |= 1 << x;
                changes &= changes.wrapping_sub(1);
            }
            if changes == 0 {
                break;
            }
        }
    }
    let mut row = 0;
    std::array::from_fn(|y| {
        row ^= marks[y];
        row
    })
}
