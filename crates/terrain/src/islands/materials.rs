//! The materials of `islands`. Each island has a climate, which chooses its plants and its rock.

use farfield_storage::{Class, MaterialId, MaterialTable};

use crate::palette::{Palette, Water};
use crate::strata::TONES;

pub(super) const CLIMATES: usize = 6;
const SEA_DEPTH_BLOCKS: u8 = 28;

const ROCKS: [(&str, [u32; TONES]); 3] = [
    ("limestone", [0x857a6e, 0x9c9080, 0xb0a48e, 0xc2b69c, 0xd2c8b0, 0xe0d8c4]),
    ("sandstone", [0x96543c, 0xb06a46, 0xc48656, 0xd4a06c, 0xe0bc8c, 0xe8d4b0]),
    ("granite", [0x6c6a70, 0x807c80, 0x948e8c, 0xa69e98, 0xb8aea4, 0xc8c0b4]),
];
/// A climate's name, its rock, its conifers out of 256 trees, and the colours of its meadow, its
/// pasture, its forest floor and its two kinds of leaves.
const LOOKS: [(&str, usize, u8, [u32; 5]); CLIMATES] = [
    ("oak", 0, 20, [0x6a9a42, 0x82a64a, 0x4c7036, 0x467a34, 0x5c8a36]),
    ("beech", 1, 0, [0x74a044, 0x94aa50, 0x54763a, 0x4e8434, 0x6a9438]),
    ("fir", 2, 210, [0x5e9046, 0x769c50, 0x42643a, 0x467034, 0x587c38]),
    ("cherry", 0, 0, [0x72a44a, 0x8cb056, 0x64904a, 0xd898ac, 0xe4bcc4]),
    ("maple", 1, 30, [0x92a04a, 0xb0a856, 0x7c7438, 0xb86830, 0xc49a3c]),
    ("elm", 2, 60, [0x649846, 0x7ea84e, 0x4a7038, 0x427a38, 0x7a9c3a]),
];

pub(super) struct Climate {
    pub(super) meadow: MaterialId,
    pub(super) pasture: MaterialId,
    pub(super) floor: MaterialId,
    pub(super) canopy: MaterialId,
    pub(super) leaves: [MaterialId; 2],
    pub(super) conifers: u8,
    pub(super) rocks: [MaterialId; TONES],
    /// The mean colours of the top cell of a tiny island, and of the cells under that.
    pub(super) islet: MaterialId,
    pub(super) keel: MaterialId,
}

pub(super) struct Materials {
    pub(super) climates: [Climate; CLIMATES],
    pub(super) soil: MaterialId,
    pub(super) crag: MaterialId,
    pub(super) snow: MaterialId,
    pub(super) log: MaterialId,
    pub(super) needles: MaterialId,
    pub(super) bed: MaterialId,
    pub(super) sea: Water,
}

impl Materials {
    pub(super) fn new(solid: bool) -> (Self, MaterialTable) {
        let mut palette = Palette::default();
        let rocks: [[_; TONES]; 3] = ROCKS.map(|(name, tones)| {
            std::array::from_fn(|n| palette.opaque(&format!("{name}_{n}"), tones[n], "stone"))
        });
        let needles = palette.add("pine_needles", Class::Cutout, 0x335a38, "leaves");
        let climates = LOOKS.map(|(name, rock, conifers, colours)| {
            let [meadow, pasture, floor] = [(0, "meadow"), (1, "pasture"), (2, "floor")]
                .map(|(n, kind)| palette.opaque(&format!("{name}_{kind}"), colours[n], "turf"));
            let leaves = [(3, "leaves"), (4, "pale_leaves")].map(|(n, kind)| {
                palette.add(&format!("{name}_{kind}"), Class::Cutout, colours[n], "leaves")
            });
            let (coned, rocks) = (f32::from(conifers) / 256.0, rocks[rock]);
            let parts = [
                (needles, coned),
                (leaves[0], 0.65 * (1.0 - coned)),
                (leaves[1], 0.35 * (1.0 - coned)),
            ];
            let crowns = palette.mix(&format!("{name} crowns"), &parts);
            let canopy = palette.canopy(name, crowns, floor);
            let keel = palette.mix(&format!("{name} keel"), &[(rocks[2], 0.5), (rocks[3], 0.5)]);
            let islet = palette
                .mix(&format!("{name} islet"), &[(keel, 0.4), (meadow, 0.35), (canopy, 0.25)]);
            Climate { meadow, pasture, floor, canopy, leaves, conifers, rocks, islet, keel }
        });
        let materials = Self {
            climates,
            soil: palette.opaque("dirt", 0x7d5f43, "dirt"),
            crag: palette.opaque("crag", 0x8c8882, "stone"),
            snow: palette.opaque("snow", 0xeef2f7, "snow"),
            log: palette.opaque("log", 0x846842, "log"),
            needles,
            bed: palette.opaque("silt", 0x6c7068, "sand"),
            sea: palette.water(0x35699a, SEA_DEPTH_BLOCKS, solid),
        };
        (materials, palette.finish(solid))
    }
}
