//! The blocks that a player can place in every kind of world.

use farfield_storage::{Class, Material, Srgb};

const BLOCKS: [(&str, Class, u32, &str); 9] = [
    ("bricks", Class::Opaque, 0x9a5846, "bricks"),
    ("planks", Class::Opaque, 0xb08d57, "planks"),
    ("cobble", Class::Opaque, 0x7b7a78, "cobble"),
    ("stone", Class::Opaque, 0x82817e, "stone"),
    ("log", Class::Opaque, 0x846842, "log"),
    ("sand", Class::Opaque, 0xd8c898, "sand"),
    ("glass", Class::Glass, 0xc4e2ea, "glass"),
    ("oak_leaves", Class::Cutout, 0x467034, "leaves"),
    ("water", Class::Liquid, 0x35699a, "water"),
];

/// The building blocks, in the order of the hotbar.
pub(crate) fn materials() -> [Material; 9] {
    BLOCKS.map(|(name, class, colour, texture)| {
        Material::new(name, class, Srgb::hex(colour)).textured(texture)
    })
}
