//! A world's materials, by id and by name.

use rustc_hash::FxHashMap;

use crate::stand_ins::StandIns;
use crate::{Class, Material, MaterialId};

/// A world has more kinds of block than 16 bits can tell apart.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the world has more than 65,535 kinds of block")]
pub struct TooManyMaterials;

/// The materials of one world. Ids count up from 1 in the order of addition.
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    materials: Vec<Material>,
    by_name: FxHashMap<String, MaterialId>,
    pub(crate) stand_ins: StandIns,
}

impl MaterialTable {
    /// Adds a material, or finds the one that already has its name.
    pub fn add(&mut self, material: Material) -> Result<MaterialId, TooManyMaterials> {
        self.find(&material.name).map_or_else(|| self.push(material), Ok)
    }

    /// Gives a material the next id, whether or not its name is taken.
    pub(crate) fn push(&mut self, material: Material) -> Result<MaterialId, TooManyMaterials> {
        let id = MaterialId(u16::try_from(self.materials.len() + 1).or(Err(TooManyMaterials))?);
        self.by_name.entry(material.name.clone()).or_insert(id);
        self.stand_ins.surfaces.extend(material.surface.map(|surface| (surface, id)));
        self.materials.push(material);
        Ok(id)
    }

    /// The id of the material called `name`.
    pub fn find(&self, name: &str) -> Option<MaterialId> {
        self.by_name.get(name).copied()
    }

    /// The material with this id, or `None` for air. Panics on an id that is not in the table.
    pub fn get(&self, id: MaterialId) -> Option<&Material> {
        id.0.checked_sub(1).map(|index| &self.materials[usize::from(index)])
    }

    /// Every material but air, by id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(n, material)| (MaterialId(n as u16 + 1), material))
    }

    /// The class of a material's cells at `level`, or `None` for air.
    pub fn class(&self, id: MaterialId, level: u8) -> Option<Class> {
        self.get(id).map(|material| match material.class {
            Class::Cutout if level > 0 => Class::Opaque,
            class => class,
        })
    }

    /// The same materials, all opaque.
    pub fn all_opaque(mut self) -> Self {
        for material in &mut self.materials {
            (material.class, material.surface) = (Class::Opaque, None);
        }
        self.stand_ins.surfaces.clear();
        self
    }
}
