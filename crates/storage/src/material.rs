//! What cells are made of.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

/// A material's place in its world's [`MaterialTable`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u16);

impl MaterialId {
    /// Empty space, in every world.
    pub const AIR: Self = Self(0);
}

/// How a material hides its neighbours' faces, and which pass draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Hides every face that touches it, and is the only class that darkens corners.
    Opaque,
    /// Leaves: drawn with holes, inner faces included. Opaque at coarse levels.
    Cutout,
    /// Tints what is behind it, and hides the faces of other glass.
    Glass,
    /// Water: translucent, and hides the faces of other liquid.
    Liquid,
}

impl Class {
    /// All four, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::Opaque, Self::Cutout, Self::Glass, Self::Liquid];

    /// Whether a face of this class is hidden by the cell in front of it. `None` is air.
    pub fn is_hidden_by(self, front: Option<Self>) -> bool {
        front == Some(Self::Opaque) || (front == Some(self) && self != Self::Cutout)
    }
}

/// An 8-bit sRGB colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Srgb(pub [u8; 3]);

impl Srgb {
    /// The colour written `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }
}

/// One kind of block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Material {
    /// Unique within a world.
    pub name: String,
    /// How it hides faces and how it is drawn.
    pub class: Class,
    /// The average colour of its top face, which is all that shows from afar.
    pub colour: Srgb,
    /// The name of its texture in the atlas, which is tinted so that its top averages `colour`.
    /// `None` is flat colour.
    pub texture: Option<Cow<'static, str>>,
}

impl Material {
    /// A material of flat colour.
    pub fn new(name: impl Into<String>, class: Class, colour: Srgb) -> Self {
        Self { name: name.into(), class, colour, texture: None }
    }

    /// The same material with a texture.
    pub fn textured(self, texture: impl Into<Cow<'static, str>>) -> Self {
        Self { texture: Some(texture.into()), ..self }
    }
}

/// A world has more kinds of block than 16 bits can tell apart.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the world has more than 65,535 kinds of block")]
pub struct TooManyMaterials;

/// The materials of one world. Ids count up from 1 in the order of addition.
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    materials: Vec<Material>,
    by_name: FxHashMap<String, MaterialId>,
}

impl MaterialTable {
    /// Adds a material, or finds the one that already has its name.
    pub fn add(&mut self, material: Material) -> Result<MaterialId, TooManyMaterials> {
        if let Some(id) = self.find(&material.name) {
            return Ok(id);
        }
        let id = MaterialId(u16::try_from(self.materials.len() + 1).or(Err(TooManyMaterials))?);
        self.by_name.insert(material.name.clone(), id);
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
            material.class = Class::Opaque;
        }
        self
    }
}
