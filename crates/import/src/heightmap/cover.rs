//! What grows on a heightmap: materials by altitude and steepness, with ragged borders.
//!
//! The choice depends on the place and not on the level, but for the ripples too fine for a
//! level to show. They average to nothing, so no ring appears where levels meet.

use farfield_storage::{Class, EDGE, Material, MaterialId, MaterialTable, NodeKey, Srgb};

/// Belts from the lowest ground (0) to the highest (1): name, upper end, model-labelled colour.
/// Neighbours differ little, so that a hillside reads as a gradient.
const BELTS: [(&str, f32, u32); 13] = [
    ("water meadow", 0.02, 0x7c9e4a),
    ("lowland grass", 0.07, 0x6f9644),
    ("pasture", 0.12, 0x628c3e),
    ("open woodland", 0.18, 0x548038),
    ("broadleaf forest", 0.26, 0x487534),
    ("upland forest", 0.35, 0x3e6a32),
    ("mixed forest", 0.42, 0x355f31),
    ("conifer forest", 0.50, 0x2e5531),
    ("mountain forest", 0.55, 0x395c36),
    ("scrub", TREE_LINE, 0x516d3f),
    ("alpine meadow", 0.645, 0x72834c),
    ("tundra", 0.685, 0x87875f),
    ("fell field", SNOW_LINE, 0x8c8878),
];
const TREE_LINE: f32 = 0.6;
const SNOW_LINE: f32 = 0.73;

/// The materials after the belts: name, texture, model-labelled colour.
const BARE: [(&str, &str, u32); 5] = [
    ("thin snow", "snow", 0xcfd3d6),
    ("snow", "snow", 0xf1f4f8),
    ("stony slope", "grain", 0x5a684a),
    ("scree", "gravel", 0x79796c),
    ("rock", "stone", 0x807d79),
];
const THIN_SNOW: MaterialId = MaterialId(BELTS.len() as u16 + 1);
const SNOW: MaterialId = MaterialId(THIN_SNOW.0 + 1);
const STONY_SLOPE: MaterialId = MaterialId(THIN_SNOW.0 + 2);
const SCREE: MaterialId = MaterialId(THIN_SNOW.0 + 3);
/// Cliffs, and everything underground.
pub(super) const ROCK: MaterialId = MaterialId(THIN_SNOW.0 + 4);

pub(super) fn materials() -> MaterialTable {
    let mut table = MaterialTable::default();
    // Not the grass texture: its earthen sides would set near slopes apart from far ones.
    let belts = BELTS.map(|(name, _, colour)| (name, "grain", colour));
    for (name, texture, colour) in belts.into_iter().chain(BARE) {
        let material = Material::new(name, Class::Opaque, Srgb::hex(colour)).textured(texture);
        table.add(material).expect("a few materials fit");
    }
    table
}

/// The surface at an `altitude` from 0 to 1, a `steepness` at which 1 is bare, and a ripple.
#[inline]
pub(super) fn surface(altitude: f32, steepness: f32, ripple: f32) -> MaterialId {
    // Woods and fields make a patchwork, where the tree line and the snow line only waver.
    let altitude = altitude + ripple * (0.075 - 0.045 * altitude);
    // Soil is thinner higher up.
    let steepness = steepness * (0.85 + 0.35 * altitude) * (1.0 + 0.18 * ripple);
    if steepness > 1.2 {
        ROCK
    } else if altitude > SNOW_LINE {
        if altitude > SNOW_LINE + 0.025 && steepness < 1.0 { SNOW } else { THIN_SNOW }
    } else if steepness > 1.05 {
        SCREE
    } else if steepness > 0.93 && altitude < TREE_LINE {
        STONY_SLOPE
    } else {
        MaterialId(1 + BELTS.iter().map(|belt| u16::from(altitude > belt.1)).sum::<u16>())
    }
}

/// Smooth noise, mostly within ±1, over a node's columns as `[x][z]`. The node's coordinates
/// are not negative, and the map is `span_blocks` across.
pub(super) fn ripples(key: NodeKey, span_blocks: f64) -> [[f32; EDGE]; EDGE] {
    /// Shorter waves are left out: they would be dither, and multiply the quads.
    const SHORTEST_CELLS: f64 = 4.0;
    const LATTICE: usize = EDGE / SHORTEST_CELLS as usize + 2;
    let mut sum = [[0.0; EDGE]; EDGE];
    let mut wavelength_cells = (span_blocks / 40.0).max(24.0) / key.cell_blocks() as f64;
    let mut amplitude = 0.6;
    for octave in 0..6 {
        if wavelength_cells < SHORTEST_CELLS {
            break;
        }
        // The first lattice line, and for each column its line after that one and its weight.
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
        let weight = amplitude * (wavelength_cells / SHORTEST_CELLS - 1.0).min(1.0) as f32;
        let mut lines = [[0.0; EDGE]; LATTICE];
        for (x, line) in (x0..).zip(&mut lines[..along_x[EDGE - 1].0 + 2]) {
            let knots: [f32; LATTICE] =
                std::array::from_fn(|z| weight * random(x, z0 + z as u32, octave));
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
