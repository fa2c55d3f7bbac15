//! The materials of `city`, and the styles of its facades.

use std::ops::Range;

use farfield_storage::{Class, MaterialId, MaterialTable};

use crate::palette::{Palette, Water};

const RIVER_DEPTH_BLOCKS: u8 = 8;
/// The steps from all wall to all window in a style's mixtures.
const MIX_STEPS: usize = 8;
/// What a window's colour is made of: its glass, the wall of its reveals, and the shaded room.
const WINDOW: [f32; 3] = [0.35, 0.1, 0.04];

pub(super) const PITCHED_ROOFS: usize = 4;
const TILES: [(&str, u32); PITCHED_ROOFS] = [
    ("clay_tiles", 0xb06848),
    ("shingles", 0x887468),
    ("ochre_tiles", 0xb8885c),
    ("slates", 0x707884),
];

pub(super) const HOUSE_STYLES: Range<usize> = 0..3;
pub(super) const TERRACE_STYLES: Range<usize> = 1..6;
pub(super) const TOWER_STYLES: Range<usize> = 6..13;
/// Each style's name, wall colour, texture and glass, and the widths of its bays and piers.
const STYLES: [(&str, u32, &str, usize, [i64; 2]); TOWER_STYLES.end] = [
    ("whitewash", 0xe8e2d4, "grain", 0, [4, 2]),
    ("cream_plaster", 0xe2d0aa, "grain", 0, [4, 2]),
    ("ochre_plaster", 0xd8b080, "grain", 0, [4, 2]),
    ("rose_plaster", 0xd4a490, "grain", 0, [4, 2]),
    ("red_brick", 0xa8664e, "bricks", 0, [4, 2]),
    ("ashlar", 0xd0c6b2, "grain", 0, [4, 2]),
    ("white_concrete", 0xe0ded8, "grain", 1, [8, 2]),
    ("limestone", 0xd4c2a0, "grain", 0, [8, 4]),
    ("blue_steel", 0x6488ac, "grain", 1, [16, 0]),
    ("aluminium", 0xb4c0c8, "grain", 2, [16, 4]),
    ("black_steel", 0x404854, "grain", 3, [8, 2]),
    ("bronze", 0x9c7c58, "grain", 4, [16, 4]),
    ("silver", 0xa8c0d4, "grain", 1, [16, 0]),
];
const GLASSES: [(&str, u32); 5] = [
    ("window", 0x6c8094),
    ("blue_glass", 0x5890c4),
    ("green_glass", 0x58a0a8),
    ("smoked_glass", 0x506884),
    ("amber_glass", 0xa88c60),
];

pub(super) struct Style {
    pub(super) wall: MaterialId,
    pub(super) glass: MaterialId,
    /// The spacing of the piers between windows, and their width.
    pub(super) bay_blocks: i64,
    pub(super) pier_blocks: i64,
    /// Whether the lowest block of a storey is wall.
    pub(super) has_sills: bool,
    pub(super) has_belts: bool,
    /// For coarse cells: the mixtures of wall and window, and the facade under each kind of roof.
    mixes: [MaterialId; MIX_STEPS + 1],
    pub(super) roofed: [MaterialId; PITCHED_ROOFS],
    pub(super) flat_roofed: MaterialId,
}

impl Style {
    /// The shares of a facade's width and height that are window.
    pub(super) fn window_width(&self) -> f32 {
        1.0 - self.pier_blocks as f32 / self.bay_blocks as f32
    }

    pub(super) fn window_height(&self) -> f32 {
        if self.has_sills { 0.5 } else { 0.75 }
    }

    /// The material of a coarse cell of which this share is window.
    pub(super) fn mix(&self, window_share: f32) -> MaterialId {
        self.mixes[(window_share * MIX_STEPS as f32 + 0.5) as usize]
    }

    /// The mean of the whole facade.
    pub(super) fn mean(&self) -> MaterialId {
        self.mix(self.window_width() * self.window_height())
    }
}

pub(super) struct Materials {
    pub(super) styles: [Style; STYLES.len()],
    pub(super) tiles: [MaterialId; PITCHED_ROOFS],
    pub(super) flat_roof: MaterialId,
    pub(super) copper: MaterialId,
    pub(super) interior: MaterialId,
    pub(super) door: MaterialId,
    pub(super) steel: MaterialId,
    pub(super) red_steel: MaterialId,
    pub(super) stone: MaterialId,
    pub(super) asphalt: MaterialId,
    pub(super) marking: MaterialId,
    pub(super) paving: MaterialId,
    pub(super) gravel: MaterialId,
    pub(super) lawn: MaterialId,
    pub(super) log: MaterialId,
    pub(super) leaves: [MaterialId; 4],
    pub(super) canopy: MaterialId,
    pub(super) cars: [MaterialId; 4],
    pub(super) river: Water,
    /// For far cells: the mean of a district's buildings and trees, by its usual roof.
    pub(super) suburbs: [MaterialId; PITCHED_ROOFS],
    pub(super) terraces: [MaterialId; PITCHED_ROOFS],
    /// For far cells: the mean of the ground that is mostly street, and of that which is mostly lawn.
    pub(super) verge: MaterialId,
    pub(super) gardens: MaterialId,
}

impl Materials {
    pub(super) fn new(solid: bool) -> (Self, MaterialTable) {
        let mut palette = Palette::default();
        let tiles = TILES.map(|(name, rgb)| palette.opaque(name, rgb, "planks"));
        let glasses = GLASSES.map(|(name, rgb)| palette.add(name, Class::Glass, rgb, "glass"));
        let flat_roof = palette.opaque("roofing", 0x989690, "sand");
        let interior = palette.opaque("plasterboard", 0xd8d2c6, "grain");
        let styles: [Style; _] = std::array::from_fn(|n| {
            let (name, rgb, texture, glass, [bay_blocks, pier_blocks]) = STYLES[n];
            let (wall, glass, is_tower) =
                (palette.opaque(name, rgb, texture), glasses[glass], TOWER_STYLES.contains(&n));
            let mixes = std::array::from_fn(|step| {
                let share = step as f32 / MIX_STEPS as f32;
                let [pane, reveal, room] = WINDOW.map(|part| part * share);
                palette.mix(
                    &format!("{name} {step}"),
                    &[(wall, 1.0 - share + reveal), (glass, pane), (interior, room)],
                )
            });
            let (has_sills, has_belts) = (!is_tower, is_tower && pier_blocks != 4);
            let mut style = Style {
                wall,
                glass,
                bay_blocks,
                pier_blocks,
                has_sills,
                has_belts,
                mixes,
                roofed: [wall; _],
                flat_roofed: wall,
            };
            let mut under = |roof: MaterialId, share| {
                palette.mix(
                    &format!("{name} under {}", roof.0),
                    &[(style.mean(), 1.0 - share), (roof, share)],
                )
            };
            let (flat_roofed, roofed) =
                (under(flat_roof, 0.45), tiles.map(|tiles| under(tiles, 0.72)));
            (style.flat_roofed, style.roofed) = (flat_roofed, roofed);
            style
        });
        let leaves =
            [("oak", 0x467034), ("lime", 0x58843a), ("plane", 0x4e7c36), ("cherry", 0xd898ac)].map(
                |(name, rgb)| palette.add(&format!("{name}_leaves"), Class::Cutout, rgb, "leaves"),
            );
        let cars =
            [("red", 0xb83430), ("yellow", 0xe8b830), ("white", 0xe4e4e0), ("blue", 0x34548c)]
                .map(|(name, rgb)| palette.opaque(&format!("{name}_paint"), rgb, "grain"));
        let (lawn, asphalt) =
            (palette.opaque("lawn", 0x6c9250, "turf"), palette.opaque("asphalt", 0x66676c, "sand"));
        let canopy = palette.mix(
            "crowns",
            &[(leaves[0], 0.33), (leaves[1], 0.33), (leaves[2], 0.32), (leaves[3], 0.02)],
        );
        let mut district = |name: &str, style: &Style, trees: f32| -> [_; PITCHED_ROOFS] {
            std::array::from_fn(|usual| {
                let roof = |n: usize| {
                    (style.roofed[n], (1.0 - trees) * if n == usual { 0.7 } else { 0.1 })
                };
                palette.mix(
                    &format!("{name} {usual}"),
                    &[roof(0), roof(1), roof(2), roof(3), (canopy, trees)],
                )
            })
        };
        let (suburbs, terraces) =
            (district("suburb", &styles[1], 0.33), district("terraces", &styles[3], 0.12));
        let materials = Self {
            suburbs,
            terraces,
            verge: palette.mix("verge", &[(asphalt, 0.6), (lawn, 0.4)]),
            gardens: palette.mix("gardens", &[(asphalt, 0.25), (lawn, 0.75)]),
            styles,
            tiles,
            flat_roof,
            copper: palette.opaque("copper", 0x68a490, "grain"),
            interior,
            door: palette.opaque("door", 0x5c3e28, "planks"),
            steel: palette.opaque("steel", 0xc4c8cc, "grain"),
            red_steel: palette.opaque("red_steel", 0xc0442c, "grain"),
            stone: palette.opaque("stone", 0x82817e, "stone"),
            asphalt,
            marking: palette.opaque("road_marking", 0xd4d2c8, "sand"),
            paving: palette.opaque("paving", 0xb0aa9e, "grain"),
            gravel: palette.opaque("gravel", 0xc4b694, "sand"),
            lawn,
            log: palette.opaque("log", 0x846842, "log"),
            leaves,
            canopy,
            cars,
            river: palette.water(0x356f94, RIVER_DEPTH_BLOCKS, solid),
        };
        (materials, palette.finish(solid))
    }
}
