//! The materials that all built-in worlds share.

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};

macro_rules! blocks {
    ($($block:ident: $name:literal, $class:ident, $colour:literal, $texture:literal;)*) => {
        /// A material, in the order of [`table`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Block { $($block),* }

        const DEFINITIONS: &[(&str, Class, u32, &str)] =
            &[$(($name, Class::$class, $colour, $texture)),*];
    };
}

blocks! {
    Stone: "stone", Opaque, 0x82817e, "stone";
    Dirt: "dirt", Opaque, 0x7d5f43, "dirt";
    Grass: "grass", Opaque, 0x658f43, "grass";
    Sand: "sand", Opaque, 0xd8c898, "sand";
    CoalOre: "coal_ore", Opaque, 0x7a7976, "coal_ore";
    IronOre: "iron_ore", Opaque, 0x8c857e, "iron_ore";
    GoldOre: "gold_ore", Opaque, 0x948b79, "gold_ore";
    CopperOre: "copper_ore", Opaque, 0x888179, "copper_ore";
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
    for &(name, class, colour, texture) in DEFINITIONS {
        let material = Material::new(name, class, Srgb::hex(colour)).textured(texture);
        table.add(material).expect("a few materials fit");
    }
    table
}
