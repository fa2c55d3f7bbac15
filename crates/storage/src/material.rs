//! What cells are made of.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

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

    /// Its light, from 0 to 1 in each channel.
    pub fn to_linear(self) -> [f32; 3] {
        static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
            let light =
                |c: f32| if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
            std::array::from_fn(|byte| light(byte as f32 / 255.0))
        });
        self.0.map(|byte| LIGHT[usize::from(byte)])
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
    /// Set if it stands in for a liquid, in the coarse cells that hold its surface.
    #[doc(hidden)]
    pub surface: Option<Surface>,
}

/// What a coarse cell cannot say of a liquid by its own shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    /// The liquid itself.
    pub liquid: MaterialId,
    /// The true height of the surface, which the cell's top is drawn at.
    pub y: i32,
    /// How far under it the bed is: one of [`Self::DEPTHS`].
    pub depth_blocks: u8,
}

impl Surface {
    /// Each is about as much darker than the last. No bed shows from deeper than the greatest.
    pub const DEPTHS: [u8; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 32];
}

impl Material {
    /// A material of flat colour.
    pub fn new(name: impl Into<String>, class: Class, colour: Srgb) -> Self {
        Self { name: name.into(), class, colour, texture: None, surface: None }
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

/// Blends have this many steps of each sRGB channel.
const BLEND_STEPS: u16 = 16;
const BLEND_STEP: u16 = 255 / (BLEND_STEPS - 1);
const LAST_BLEND: &str = "blend ffffff";
/// Stand-ins leave some ids free, for the blocks that players build with.
const MOST_WITH_STAND_INS: usize = 60_000;

/// The materials of one world. Ids count up from 1 in the order of addition.
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    materials: Vec<Material>,
    by_name: FxHashMap<String, MaterialId>,
    by_surface: FxHashMap<Surface, MaterialId>,
    /// The first of the blends, which follow each other by red, green and blue.
    first_blend: Option<MaterialId>,
}

impl MaterialTable {
    /// Adds a material, or finds the one that already has its name.
    pub fn add(&mut self, material: Material) -> Result<MaterialId, TooManyMaterials> {
        if let Some(id) = self.find(&material.name) {
            return Ok(id);
        }
        let id = MaterialId(u16::try_from(self.materials.len() + 1).or(Err(TooManyMaterials))?);
        self.by_name.insert(material.name.clone(), id);
        if material.name == LAST_BLEND {
            self.first_blend =
                self.find("blend 000000").filter(|first| id.0 - first.0 + 1 == BLEND_STEPS.pow(3));
        }
        self.by_surface.extend(material.surface.map(|surface| (surface, id)));
        self.materials.push(material);
        Ok(id)
    }

    /// Adds the stand-ins for each liquid with a surface at each height, as far as ids are to spare.
    /// A surface without them is drawn at the top of its coarse cell.
    #[doc(hidden)]
    pub fn add_surfaces(&mut self, surfaces: impl IntoIterator<Item = (MaterialId, i32)>) {
        for (liquid, y) in surfaces {
            let Some(plain) = self.get(liquid).cloned() else { continue };
            for depth_blocks in Surface::DEPTHS {
                let name = format!("{} at {y}, {depth_blocks} deep", plain.name);
                let surface = Some(Surface { liquid, y, depth_blocks });
                let stand_in = Material { name, surface, ..plain.clone() };
                let _ = (self.materials.len() < MOST_WITH_STAND_INS).then(|| self.add(stand_in));
            }
        }
    }

    /// Adds the opaque colours that stand in for mixtures of materials, unless there is nothing to mix
    /// or ids are short. A mixture then takes the nearest of its own materials.
    #[doc(hidden)]
    pub fn add_blends(&mut self) {
        if self.first_blend.is_some() || !(2..MOST_WITH_STAND_INS).contains(&self.materials.len()) {
            return;
        }
        for n in 0..BLEND_STEPS.pow(3) {
            let [r, g, b] = [2, 1, 0]
                .map(|digit| (n / BLEND_STEPS.pow(digit) % BLEND_STEPS * BLEND_STEP) as u8);
            let blend = Material::new(
                format!("blend {r:02x}{g:02x}{b:02x}"),
                Class::Opaque,
                Srgb([r, g, b]),
            );
            self.add(blend).expect("there are ids to spare");
        }
    }

    /// The ids of the blends.
    #[doc(hidden)]
    pub fn blends(&self) -> Range<u16> {
        self.first_blend.map_or(0..0, |first| first.0..first.0.saturating_add(BLEND_STEPS.pow(3)))
    }

    /// The blend that is nearest to a linear colour, if the table has them.
    pub(crate) fn blend(&self, light: [f32; 3]) -> Option<MaterialId> {
        static BORDERS: LazyLock<[f32; BLEND_STEPS as usize - 1]> = LazyLock::new(|| {
            std::array::from_fn(|n| {
                Srgb([(n as u16 * BLEND_STEP + BLEND_STEP / 2) as u8; 3]).to_linear()[0]
            })
        });
        let step = |light: f32| BORDERS.iter().filter(|border| light > **border).count() as u16;
        Some(MaterialId(
            self.first_blend?.0
                + light.into_iter().fold(0, |n, light| n * BLEND_STEPS + step(light)),
        ))
    }

    /// The stand-in for a surface, if there is one.
    pub(crate) fn of_surface(&self, surface: Surface) -> Option<MaterialId> {
        self.by_surface.get(&surface).copied()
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
        self.by_surface.clear();
        self
    }
}
