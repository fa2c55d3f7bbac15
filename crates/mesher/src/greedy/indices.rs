//! Each cell's palette index, laid out so that a SIMD gather needs few loads.

use farfield_storage::{EDGE, Plane};

/// Index planes, possibly interleaved. Each group of `width` planes holds `width` adjacent bits of
/// every index: cell `x` of a row is in plane `x % width`, starting at bit `x - x % width`.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86 gathers"))]
pub(super) struct Indices<'a> {
    pub(super) planes: &'a [Plane],
    /// The interleaving width: 1, 2 or 4. It divides the number of planes.
    pub(super) width: usize,
    /// The number of significant bits in an index.
    pub(super) bits: usize,
}

impl<'a> Indices<'a> {
    /// The planes as a chunk stores them.
    #[inline(always)]
    pub(super) fn plain(planes: &'a [Plane]) -> Self {
        Self { planes, width: 1, bits: planes.len() }
    }
}

/// Scratch for interleaving two to four planes. Interleaving more costs more than it saves in
/// loads.
#[derive(Default)]
pub(super) struct Interleaved([Plane; 4]);

impl Interleaved {
    #[inline(always)]
    pub(super) fn set(&mut self, planes: &[Plane]) {
        const ODD_BITS: u32 = 0xaaaa_aaaa;
        const ODD_PAIRS: u32 = 0xcccc_cccc;
        let swap = |low: u32, high: u32, by: u32, odd: u32| {
            (low & !odd | high << by & odd, low >> by & !odd | high & odd)
        };
        let [a, b, c, d] = &mut self.0;
        let [a, b, c, d] = [a.rows_mut(), b.rows_mut(), c.rows_mut(), d.rows_mut()];
        match planes {
            [first, second] => {
                for row in 0..EDGE * EDGE {
                    (a[row], b[row]) = swap(first.rows()[row], second.rows()[row], 1, ODD_BITS);
                }
            }
            [first, second, third] | [first, second, third, _] => {
                let fourth = planes.get(3).unwrap_or(&Plane::EMPTY);
                for row in 0..EDGE * EDGE {
                    let low = swap(first.rows()[row], second.rows()[row], 1, ODD_BITS);
                    let high = swap(third.rows()[row], fourth.rows()[row], 1, ODD_BITS);
                    (a[row], c[row]) = swap(low.0, high.0, 2, ODD_PAIRS);
                    (b[row], d[row]) = swap(low.1, high.1, 2, ODD_PAIRS);
                }
            }
            _ => {}
        }
    }

    /// The indices of `planes`, which must be the planes last passed to [`Self::set`].
    #[inline(always)]
    pub(super) fn of<'a>(&'a self, planes: &'a [Plane]) -> Indices<'a> {
        match planes.len().next_power_of_two() {
            width @ (2 | 4) => Indices { planes: &self.0[..width], width, bits: planes.len() },
            _ => Indices::plain(planes),
        }
    }
}
