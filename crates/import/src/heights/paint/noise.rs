//! Value noise over the columns of a node.

use std::ops::Range;

use farfield_storage::{EDGE, NodeKey};

/// The wavelengths at which noise fades out of cells. Finer noise would look like dither, and multiply
/// the quads.
pub(super) const IN_CELLS: [f64; 2] = [4.0, 8.0];
/// The same for texels, which keep all that a column's mean would.
pub(super) const IN_TEXELS: [f64; 2] = [0.5, 1.5];

/// Fractal value noise, mostly within ±1, over a node's columns as `[x][z]`. The node's coordinates
/// must not be negative. Each octave is seeded by its number, and has 2.9 times the frequency of
/// the one before. Octaves fade out between two wavelengths, which are at least half a cell.
pub(super) fn ripples(
    key: NodeKey,
    longest_blocks: f64,
    octaves: Range<u32>,
    [shortest_cells, whole_cells]: [f64; 2],
) -> [[f32; EDGE]; EDGE] {
    const LATTICE: usize = 2 * EDGE + 2;
    let mut sum = [[0.0; EDGE]; EDGE];
    let mut wavelength_cells = longest_blocks / key.cell_blocks() as f64;
    let mut amplitude = 0.6;
    for octave in octaves {
        if wavelength_cells < shortest_cells {
            break;
        }
        // Along one axis: the first lattice line, and each column's lattice offset and
        // interpolation weight.
        let steps = |node: i32| {
            let first_cell = f64::from(node) * EDGE as f64 + 0.5;
            let at = |n: usize| (first_cell + n as f64) / wavelength_cells + 0.37 * octave as f64;
            let first = at(0) as u32;
            let step = |n| {
                let at = (at(n) - f64::from(first)) as f32;
                let (line, t) = (at as usize, at - (at as usize) as f32);
                (line, t * t * (3.0 - 2.0 * t))
            };
            (first, std::array::from_fn::<_, EDGE, _>(step))
        };
        let ((x0, along_x), (z0, along_z)) = (steps(key.index.x), steps(key.index.z));
        let weight = amplitude
            * ((wavelength_cells - shortest_cells) / (whole_cells - shortest_cells)).min(1.0)
                as f32;
        let mut lines = [[0.0; EDGE]; LATTICE];
        for (x, line) in (x0..).zip(&mut lines[..along_x[EDGE - 1].0 + 2]) {
            let mut knots = [0.0; LATTICE];
            for (z, knot) in (z0..).zip(&mut knots[..along_z[EDGE - 1].0 + 2]) {
                *knot = weight * random(x, z, octave);
            }
            *line = along_z.map(|(z, t)| knots[z] + (knots[z + 1] - knots[z]) * t);
        }
        for (row, (x, t)) in sum.iter_mut().zip(along_x) {
            for (z, value) in row.iter_mut().enumerate() {
                *value += lines[x][z] + (lines[x + 1][z] - lines[x][z]) * t;
            }
        }
        wavelength_cells /= 2.9;
        amplitude *= 0.85;
    }
    sum
}

/// A fixed value from −1 to 1 for a lattice point.
fn random(x: u32, z: u32, octave: u32) -> f32 {
    let mut bits = x.wrapping_mul(0x9e37_79b1) ^ z.wrapping_mul(0x85eb_ca77) ^ ((octave + 1) << 24);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
    bits as i32 as f32 / i32::MAX as f32
}
