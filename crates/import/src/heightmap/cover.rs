//! What grows on a heightmap: materials by altitude and steepness, with ragged borders.
//!
//! The choice depends on the place and not on the level, but for the ripples too fine for a
//! level to show. They average to nothing, so no ring appears where levels meet.

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};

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
