//! The materials that all built-in worlds share.

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};

macro_rules! blocks {
    ($($block:ident: $name:literal, $class:ident, $colour:literal, $texture:literal;)*) => {
        /// A material, in the order of [`table`]. It is 32 bits wide, so that it vectorises
        /// alongside floats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub(crate) enum Block { $($block),* }

        impl Block {
            pub(crate) const ALL: [Self; DEFINITIONS.len()] = [$(Self::$block),*];
        }

        const DEFINITIONS: &[(&str, Class, u32, &str)] =
            &[$(($name, Class::$class, $colour, $texture)),*];
    };
}

blocks! {
    Stone: "stone", Opaque, 0x82817e, "stone";
    Dirt: "dirt", Opaque, 0x7d5f43, "dirt";
    Grass: "grass", Opaque, 0x658f43, "grass";
    Sand: "sand", Opaque, 0xd8c898, "sand";
    CoalOre: "coal_ore", Opaque, 0x787775, "coal_ore";
    IronOre: "iron_ore", Opaque, 0x94877e, "iron_ore";
    GoldOre: "gold_ore", Opaque, 0x948b79, "gold_ore";
    CopperOre: "copper_ore", Opaque, 0x8e8076, "copper_ore";
    Water: "water", Liquid, 0x35699a, "water";
    Silt: "silt", Opaque, 0x9c9678, "sand";
    Snow: "snow", Opaque, 0xeef2f7, "snow";
    Firn: "firn", Opaque, 0xdae2ee, "snow";
    Scree: "scree", Opaque, 0x8c8678, "gravel";
    Granite: "granite", Opaque, 0x938f88, "stone";
    Crag: "crag", Opaque, 0x737271, "stone";
    Shale: "shale", Opaque, 0x636466, "stone";
    Steppe: "steppe", Opaque, 0xa39f62, "turf";
    Prairie: "prairie", Opaque, 0x8e9a55, "turf";
    Pasture: "pasture", Opaque, 0x79944a, "turf";
    Meadow: "meadow", Opaque, 0x668d43, "turf";
    Fen: "fen", Opaque, 0x5a8340, "turf";
    Heath: "heath", Opaque, 0x767f52, "turf";
    OakFloor: "oak_floor", Opaque, 0x4c7036, "turf";
    PineFloor: "pine_floor", Opaque, 0x3e5f38, "turf";
    Log: "log", Opaque, 0x846842, "log";
    OakLeaves: "oak_leaves", Cutout, 0x467034, "leaves";
    BirchLeaves: "birch_leaves", Cutout, 0x587c38, "leaves";
    PineNeedles: "pine_needles", Cutout, 0x335a38, "leaves";
    OakCanopy: "oak_canopy", Opaque, 0x466b33, "turf";
    PineCanopy: "pine_canopy", Opaque, 0x365836, "turf";
}

impl Block {
    pub(crate) const ORES: [Self; 4] =
        [Self::CoalOre, Self::IronOre, Self::CopperOre, Self::GoldOre];

    pub(crate) const fn id(self) -> MaterialId {
        MaterialId(self as u16 + 1)
    }
}

/// Every [`Block`], under its id.
pub(crate) fn table() -> MaterialTable {
    let mut table = MaterialTable::default();
    for (block, &(name, class, colour, texture)) in Block::ALL.into_iter().zip(DEFINITIONS) {
        let mut material = Material::new(name, class, Srgb::hex(colour)).textured(texture);
        material.is_canopy = matches!(block, Block::OakCanopy | Block::PineCanopy);
        table.add(material).expect("a few materials fit");
    }
    table
}
