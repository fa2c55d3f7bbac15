//! The one-cell shell around a chunk: all that a mesher needs to know of its neighbours.

use farfield_simd::{one_at_a_time, vectorised};
use glam::IVec3;

use crate::{Chunk, Class, EDGE, Facing, Rim, Slice};

/// Cells along each side of a chunk with its apron.
pub(crate) const PADDED: usize = EDGE + 2;

/// The cells just outside a chunk, as six walls, each in the frame of its axis.
///
/// Opaque cells cause ambient occlusion, so their walls include the shell's edges and corners.
/// Glass and liquid only hide the faces that they touch. Cut-outs do neither, and count as air.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Apron {
    pub(crate) opaque: [[u64; PADDED]; 6],
    pub(crate) glass: [Slice; 6],
    pub(crate) liquid: [Slice; 6],
}

impl Apron {
    /// Air all around.
    pub const AIR: Self =
        Self { opaque: [[0; PADDED]; 6], glass: [[0; EDGE]; 6], liquid: [[0; EDGE]; 6] };

    /// One class all around, or air.
    pub fn uniform(class: Option<Class>) -> Self {
        match class {
            Some(Class::Opaque) => Self { opaque: [[(1 << PADDED) - 1; PADDED]; 6], ..Self::AIR },
            Some(Class::Glass) => Self { glass: [[!0; EDGE]; 6], ..Self::AIR },
            Some(Class::Liquid) => Self { liquid: [[!0; EDGE]; 6], ..Self::AIR },
            Some(Class::Cutout) | None => Self::AIR,
        }
    }

    /// Builds an apron by calling `class` for each cell, at coordinates from −1 to 32. This is
    /// slow.
    pub fn from_fn(class: impl Fn(IVec3) -> Option<Class>) -> Self {
        let mut apron = Self::AIR;
        for side in Facing::ALL {
            let (wall, w) = (side as usize, if side.is_positive() { EDGE as i32 } else { -1 });
            for (v, u) in (0..PADDED).flat_map(|v| (0..PADDED).map(move |u| (v, u))) {
                let cell = side.axis().to_xyz([u as i32 - 1, v as i32 - 1, w]);
                let touches = (1..=EDGE).contains(&u) && (1..=EDGE).contains(&v);
                match class(IVec3::from_array(cell)) {
                    Some(Class::Opaque) => apron.opaque[wall][v] |= 1 << u,
                    Some(Class::Glass) if touches => apron.glass[wall][v - 1] |= 1 << (u - 1),
                    Some(Class::Liquid) if touches => apron.liquid[wall][v - 1] |= 1 << (u - 1),
                    _ => {}
                }
            }
        }
        apron
    }

    /// Sets a cell of the shell, at coordinates from −1 to 32.
    pub fn set(&mut self, cell: IVec3, class: Option<Class>) {
        for side in Facing::ALL {
            let (wall, [u, v, w]) = (side as usize, side.axis().to_uvw(cell.to_array()));
            if w != if side.is_positive() { EDGE as i32 } else { -1 } {
                continue;
            }
            let row = &mut self.opaque[wall][(v + 1) as usize];
            *row = *row & !(1 << (u + 1)) | u64::from(class == Some(Class::Opaque)) << (u + 1);
            for (walls, own) in [(&mut self.glass, Class::Glass), (&mut self.liquid, Class::Liquid)]
            {
                if (u | v) as usize <= 31 {
                    let row = &mut walls[wall][v as usize];
                    *row = *row & !(1 << u) | u32::from(class == Some(own)) << u;
                }
            }
        }
    }

    /// Gathers the shell from the 26 chunks around. `neighbour` takes steps of −1, 0 or 1.
    pub fn gather<'a>(neighbour: impl Fn(IVec3) -> &'a Chunk) -> Self {
        let mut apron = Self::AIR;
        apron.gather_in_place(neighbour);
        apron
    }

    /// Like [`Self::gather`], but avoids moving the apron's 3 KiB.
    pub(crate) fn gather_in_place<'a>(&mut self, neighbour: impl Fn(IVec3) -> &'a Chunk) {
        vectorised!(self.set_sides(neighbour, &Chunk::AIR, Chunk::sides));
    }

    /// Like [`Self::gather`], but from the rims of the 26 chunks.
    pub fn of_rims<'a>(neighbour: impl Fn(IVec3) -> &'a Rim) -> Self {
        let mut apron = Self::AIR;
        vectorised!(apron.set_sides(neighbour, &Rim::AIR, Rim::sides));
        apron
    }

    #[inline(always)]
    fn set_sides<'a, T>(
        &mut self,
        neighbour: impl Fn(IVec3) -> &'a T,
        air: &'a T,
        sides: impl Fn(&'a T, Class) -> &'a [Slice; 6],
    ) {
        let (mut around, mut opaque) = ([air; 27], [&[[0; EDGE]; 6]; 27]);
        for n in (0..27).filter(|&n| n != 13) {
            around[n] = neighbour(IVec3::new(n as i32 % 3, n as i32 / 3 % 3, n as i32 / 9) - 1);
            opaque[n] = sides(around[n], Class::Opaque);
        }
        for side in Facing::ALL {
            one_at_a_time();
            let (wall, w) = (side as usize, if side.is_positive() { 2 } else { 0 });
            let [u_step, v_step, w_step] = side.axis().to_uvw([1, 3, 9]);
            let (first, facing) = (w * w_step, side.opposite() as usize);
            let slice = |u: usize, v: usize| &opaque[first + u * u_step + v * v_step][facing];
            let strip = |v| [slice(0, v), slice(1, v), slice(2, v)];
            let join = |[before, row, after]: [&Slice; 3], v: usize| {
                u64::from(before[v] >> 31) | u64::from(row[v]) << 1 | u64::from(after[v] & 1) << 33
            };
            let (rows, middle) = (&mut self.opaque[wall], strip(1));
            rows[0] = join(strip(0), EDGE - 1);
            for v in 0..EDGE {
                rows[v + 1] = join(middle, v);
            }
            rows[EDGE + 1] = join(strip(2), 0);
            let touching = around[first + u_step + v_step];
            self.glass[wall] = sides(touching, Class::Glass)[facing];
            self.liquid[wall] = sides(touching, Class::Liquid)[facing];
        }
    }

    /// The opaque cells beyond one side: cell `(u, v)` is bit `u + 1` of row `v + 1`.
    #[inline]
    pub fn opaque(&self, side: Facing) -> &[u64; PADDED] {
        &self.opaque[side as usize]
    }

    /// The cells beyond one side that hide faces of `class`.
    #[inline(always)]
    pub fn hiding(&self, class: Class, side: Facing) -> Slice {
        let mut rows = match class {
            Class::Glass => self.glass[side as usize],
            Class::Liquid => self.liquid[side as usize],
            Class::Opaque | Class::Cutout => [0; EDGE],
        };
        for (row, opaque) in rows.iter_mut().zip(&self.opaque(side)[1..]) {
            *row |= (opaque >> 1) as u32;
        }
        rows
    }

    /// The class recorded for a cell of the shell. Panics on any other cell.
    pub fn class(&self, cell: IVec3) -> Option<Class> {
        let outside = |side: &Facing| {
            cell[side.axis() as usize] == if side.is_positive() { EDGE as i32 } else { -1 }
        };
        let side = Facing::ALL.into_iter().find(outside).expect("the cell is in the shell");
        let [u, v, _] = side.axis().to_uvw(cell.to_array());
        let holds = |walls: &[Slice; 6]| {
            (u | v) as usize <= 31 && walls[side as usize][v as usize] >> u & 1 == 1
        };
        if self.opaque(side)[(v + 1) as usize] >> (u + 1) & 1 == 1 {
            Some(Class::Opaque)
        } else if holds(&self.glass) {
            Some(Class::Glass)
        } else {
            holds(&self.liquid).then_some(Class::Liquid)
        }
    }
}
