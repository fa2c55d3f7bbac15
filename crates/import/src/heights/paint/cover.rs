//! What covers a landscape, by its true height, slope and latitude.
//!
//! A surface is a belt of altitude, mixed in steps with woods and with bare rock, so that borders
//! are soft. Every mixture is a material. The colours are model-labelled.

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};

/// From the coast to the tree line and on to the snow: name, and colours when open and when wooded.
const BELTS: [(&str, u32, u32); 14] = [
    ("coastal plain", 0x8aa552, 0x3a6a2e),
    ("lowland", 0x829f4e, 0x35652d),
    ("plain", 0x80994c, 0x31602c),
    ("downland", 0x83964d, 0x2e5b2c),
    ("foothills", 0x879450, 0x2c572d),
    ("hills", 0x8a9253, 0x2a522e),
    ("upland", 0x8a8f55, 0x294e2f),
    ("mountainside", 0x868b55, 0x284a30),
    ("alpine meadow", 0x848756, 0x33502f),
    ("tundra", 0x89865f, 0x89865f),
    ("fell field", 0x8c8672, 0x8c8672),
    ("patchy snow", 0xb0aea6, 0xb0aea6),
    ("thin snow", 0xd6d9db, 0xd6d9db),
    ("snow", 0xf1f4f8, 0xf1f4f8),
];
/// The belts under the tree line, and under the snow line.
const WOODED_BELTS: f32 = 8.0;
const SNOW_FREE_BELTS: f32 = 11.0;
const WOODS_STEPS: usize = 8;
const ROCK_STEPS: usize = 6;
/// Low rock is weathered and warm, and high rock is grey.
const ROCK_COLOURS: [u32; 2] = [0x9c8560, 0x827c72];
/// The sea bed, from the shore outwards.
const BED_COLOURS: [u32; 2] = [0xc2b488, 0x10304e];
const BED_STEPS: usize = 6;

/// Everything underground.
pub(super) const ROCK: MaterialId = MaterialId(1);
pub(super) const WATER: MaterialId = MaterialId(2);
const FIRST_BED: u16 = 3;
const FIRST_LAND: u16 = FIRST_BED + BED_STEPS as u16;
const FIRST_DRAPED: u16 = FIRST_LAND + (BELTS.len() * WOODS_STEPS * ROCK_STEPS) as u16;
/// The belt of a body without life or ice.
const BARREN_BELT: u16 = 10;

/// Degrees from the equator, and the usual tree line and snow line there, in metres.
const LINES: [[f32; 3]; 8] = [
    [0.0, 3600.0, 4800.0],
    [30.0, 3700.0, 5200.0],
    [40.0, 3100.0, 4000.0],
    [46.0, 2100.0, 3000.0],
    [61.0, 900.0, 1600.0],
    [69.0, 300.0, 1000.0],
    [75.0, -500.0, 400.0],
    [90.0, -1500.0, -200.0],
];

fn mix([from, to]: [Srgb; 2], step: usize, steps: usize) -> Srgb {
    let part = |colour: Srgb, channel: usize, parts: usize| usize::from(colour.0[channel]) * parts;
    Srgb(
        [0, 1, 2]
            .map(|c| ((part(from, c, steps - 1 - step) + part(to, c, step)) / (steps - 1)) as u8),
    )
}

/// The materials, with the colours of a drape last.
pub(super) fn materials(drape: &[Srgb]) -> MaterialTable {
    let mut table = MaterialTable::default();
    let mut add = |material| table.add(material).expect("a thousand materials fit");
    let ground = |name: String, colour, texture| {
        Material::new(name, Class::Opaque, colour).textured(texture)
    };
    add(ground("rock".into(), mix(ROCK_COLOURS.map(Srgb::hex), 1, 3), "stone"));
    add(Material::new("water", Class::Liquid, Srgb::hex(0x35699a)).textured("water"));
    for step in 0..BED_STEPS {
        add(ground(
            format!("sea bed {step}"),
            mix(BED_COLOURS.map(Srgb::hex), step, BED_STEPS),
            "sand",
        ));
    }
    for (belt, (name, open, wooded)) in BELTS.into_iter().enumerate() {
        let bare = mix(ROCK_COLOURS.map(Srgb::hex), belt.saturating_sub(4).min(5), 6);
        for (woods, rock) in (0..WOODS_STEPS * ROCK_STEPS).map(|n| (n / ROCK_STEPS, n % ROCK_STEPS))
        {
            let colour = mix(
                [mix([open, wooded].map(Srgb::hex), woods, WOODS_STEPS), bare],
                rock,
                ROCK_STEPS,
            );
            let texture = match () {
                () if 2 * rock >= ROCK_STEPS => "stone",
                () if belt as f32 > SNOW_FREE_BELTS => "snow",
                () => "grain",
            };
            add(ground(format!("{name}, woods {woods}, rock {rock}"), colour, texture));
        }
    }
    for &Srgb([r, g, b]) in drape {
        add(ground(format!("colour {r:02x}{g:02x}{b:02x}"), Srgb([r, g, b]), "grain"));
    }
    table
}

pub(super) fn draped(colour: u8) -> MaterialId {
    MaterialId(FIRST_DRAPED + u16::from(colour))
}

/// The bed under this depth of water. Ground within half a block over the sea is its shallows.
pub(super) fn bed(depth_metres: f32) -> MaterialId {
    let share =
        if depth_metres < 0.0 { 1.0 + 2.0 * depth_metres } else { (depth_metres / 40.0).sqrt() };
    MaterialId(FIRST_BED + step(share, BED_STEPS, 0.5))
}

#[inline]
fn step(share: f32, steps: usize, dither: f32) -> u16 {
    (share.clamp(0.0, 1.0) * (steps - 1) as f32 + dither) as u16
}

/// What the cover of a place depends on.
pub(super) struct Site {
    pub(super) metres: f32,
    /// Rise over run.
    pub(super) slope: f32,
    /// How far it stands above the ground around, in widths of a cell.
    pub(super) prominence: f32,
    /// Noise within about ±1, at the scales of woods and of trees.
    pub(super) patches: f32,
    pub(super) crowns: f32,
    /// What is added to a mixture's steps before they are rounded down.
    pub(super) dither: f32,
}

fn mixture(belt: u16, woods: f32, rock: f32, dither: f32) -> MaterialId {
    let mixture =
        (belt * WOODS_STEPS as u16 + step(woods, WOODS_STEPS, dither)) * ROCK_STEPS as u16;
    MaterialId(FIRST_LAND + mixture + step(rock, ROCK_STEPS, dither))
}

/// The surface of another body than the Earth: dust, and rock on the slopes.
pub(super) fn barren(site: Site) -> MaterialId {
    mixture(BARREN_BELT, 0.0, 2.0 * site.slope + 0.3 * (site.patches + site.crowns), site.dither)
}

#[inline]
pub(super) fn surface(site: Site, latitude: f64) -> MaterialId {
    let Site { metres, slope, prominence, patches, crowns, dither } = site;
    let degrees = latitude.abs() as f32;
    let after = LINES.iter().position(|line| line[0] > degrees).unwrap_or(LINES.len() - 1);
    let (from, to) = (LINES[after - 1], LINES[after]);
    let share = (degrees - from[0]) / (to[0] - from[0]);
    let [trees, snow] = [1, 2].map(|n| from[n] + (to[n] - from[n]) * share);
    let metres = metres * (1.0 + 0.05 * patches + 0.02 * crowns) + 20.0 * patches;
    let belt = if metres < trees {
        // Low ground is most of the Earth, so it has most of the belts.
        WOODED_BELTS * (1.0 - (trees - metres) / trees.max(1000.0)).max(0.0).sqrt()
    } else {
        WOODED_BELTS + (SNOW_FREE_BELTS - WOODED_BELTS) * (metres - trees) / (snow - trees)
    };
    // Woods keep to slopes and hollows, and thin out towards the tree line.
    let ridge = prominence / (prominence.abs() + 0.3 + 2.0 * slope);
    let woods = 0.35 + 0.7 * slope.min(0.3).sqrt() - 0.75 * ridge + 0.2 * patches;
    let woods = (woods.clamp(0.0, 0.9) + 0.1)
        * (0.9 + 0.5 * crowns)
        * ((trees - metres) / 250.0).clamp(0.0, 1.0);
    // Soil is thinner higher up.
    let bare_slope = if metres > snow { 0.65 } else { 0.72 - 0.04 * belt };
    let rock = (slope * (1.0 + 0.15 * crowns) - bare_slope) / 0.4;
    mixture((belt as u16).min(BELTS.len() as u16 - 1), woods, rock, dither)
}
