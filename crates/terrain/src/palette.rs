//! Builds the material table of `city`, `islands` or `sponge`.

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};
use glam::Vec3;

#[derive(Default)]
pub(crate) struct Palette {
    table: MaterialTable,
}

impl Palette {
    pub(crate) fn add(
        &mut self,
        name: &str,
        class: Class,
        rgb: u32,
        texture: &'static str,
    ) -> MaterialId {
        self.push(Material::new(name, class, Srgb::hex(rgb)).textured(texture))
    }

    pub(crate) fn opaque(&mut self, name: &str, rgb: u32, texture: &'static str) -> MaterialId {
        self.add(name, Class::Opaque, rgb, texture)
    }

    /// Adds the canopy that stands for a distant wood of these leaves.
    pub(crate) fn canopy(
        &mut self,
        name: &str,
        leaves: MaterialId,
        floor: MaterialId,
    ) -> MaterialId {
        let colour = Srgb::from_linear(self.light(&[(leaves, 0.74), (floor, 0.1)]).into());
        let mut material = Material::new(format!("{name}_canopy"), Class::Opaque, colour);
        material.is_canopy = true;
        self.push(material)
    }

    /// Adds a material for coarse cells, whose colour is a weighted sum in linear light.
    pub(crate) fn mix(&mut self, name: &str, parts: &[(MaterialId, f32)]) -> MaterialId {
        self.push(Material::new(name, Class::Opaque, Srgb::from_linear(self.light(parts).into())))
    }

    fn light(&self, parts: &[(MaterialId, f32)]) -> Vec3 {
        let light = |id| self.table.get(id).map_or([0.0; 3], |one| one.colour.to_linear());
        parts.iter().map(|&(id, weight)| weight * Vec3::from(light(id))).sum()
    }

    fn push(&mut self, material: Material) -> MaterialId {
        self.table.add(material).expect("a few materials fit")
    }

    /// Adds water that is `depth_blocks` deep under y = 0.
    pub(crate) fn water(&mut self, rgb: u32, depth_blocks: u8, solid: bool) -> Water {
        let liquid = self.add("water", Class::Liquid, rgb, "water");
        if !solid {
            self.table.add_surfaces([(liquid, 0)]);
        }
        let has_depth =
            |one: &Material| one.surface.is_some_and(|it| it.depth_blocks == depth_blocks);
        let surface =
            self.table.iter().find(|(_, one)| has_depth(one)).map_or(liquid, |(id, _)| id);
        Water { liquid, surface, depth_blocks: depth_blocks.into() }
    }

    /// The table. With `solid`, every material is opaque.
    pub(crate) fn finish(self, solid: bool) -> MaterialTable {
        if solid { self.table.all_opaque() } else { self.table }
    }
}

/// Water of one depth, whose surface is y = 0.
#[derive(Clone, Copy)]
pub(crate) struct Water {
    liquid: MaterialId,
    /// The stand-in that gives coarse cells the true depth.
    surface: MaterialId,
    depth_blocks: i64,
}

impl Water {
    /// The materials of a column of `level`, each with the heights of its cells.
    pub(crate) fn layers(self, level: u8) -> [(MaterialId, std::ops::Range<i64>); 2] {
        let top = if level == 0 { self.liquid } else { self.surface };
        [(top, -1..0), (self.liquid, -(self.depth_blocks >> level)..-1)]
    }
}
