//! What cells are made of.

use std::borrow::Cow;
use std::sync::LazyLock;

/// A material's index in its world's [`MaterialTable`](crate::MaterialTable).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u16);

impl MaterialId {
    /// Empty space, in every world.
    pub const AIR: Self = Self(0);
}

/// How a material hides its neighbours' faces, and which pass draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Hides every face that touches it, and is the only class that causes ambient occlusion.
    Opaque,
    /// Alpha-tested, as leaves are, and drawn with its inner faces. Opaque at coarse levels.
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

    /// The colour in linear RGB, from 0 to 1.
    pub fn to_linear(self) -> [f32; 3] {
        static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
            let light =
                |c: f32| if c < 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
            std::array::from_fn(|byte| light(byte as f32 / 255.0))
        });
        self.0.map(|byte| LIGHT[usize::from(byte)])
    }

    /// The nearest colour to one in linear RGB.
    pub fn from_linear(light: [f32; 3]) -> Self {
        let encode =
            |c: f32| if c < 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        Self(light.map(|c| (255.0 * encode(c)).round() as u8))
    }
}

/// One kind of block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Material {
    /// The material's name, which is unique within a world.
    pub name: String,
    /// How the material hides faces, and how it is drawn.
    pub class: Class,
    /// The average colour of the top face, which is what shows from afar.
    pub colour: Srgb,
    /// The name of a texture in the atlas, which is tinted so that its top averages `colour`.
    /// `None` means flat colour.
    pub texture: Option<Cow<'static, str>>,
    /// Whether this is the canopy of a distant forest, which is shaded as treetops and not as
    /// ground.
    pub is_canopy: bool,
    /// Whether the material comes from a Minecraft world, and so is named `NAMESPACE:BLOCK`, or
    /// `NAMESPACE:BLOCK (BIOME)` if a biome tints it.
    pub is_minecraft: bool,
    /// Set if this material is a stand-in for a liquid's surface in coarse cells.
    pub surface: Option<Surface>,
}

/// The true height and depth of a liquid, which a coarse cell is too large to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    /// The liquid itself.
    pub liquid: MaterialId,
    /// The true height of the surface. The cell's top face is drawn there.
    pub y: i32,
    /// The depth of the bed below the surface: one of [`Self::DEPTHS`].
    pub depth_blocks: u8,
}

impl Surface {
    /// The depths that can be recorded, in about equal steps of darkness. The bed is invisible
    /// beyond the last.
    pub const DEPTHS: [u8; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 32];
}

impl Material {
    /// A material of flat colour.
    pub fn new(name: impl Into<String>, class: Class, colour: Srgb) -> Self {
        Self {
            name: name.into(),
            class,
            colour,
            texture: None,
            is_canopy: false,
            is_minecraft: false,
            surface: None,
        }
    }

    /// The same material with a texture.
    pub fn textured(self, texture: impl Into<Cow<'static, str>>) -> Self {
        Self { texture: Some(texture.into()), ..self }
    }

    /// The names by which a user's block list may refer to this material, the most specific first.
    pub fn lookup_names(&self) -> impl Iterator<Item = &str> {
        let block = self.name.split(" (").next().filter(|_| self.is_minecraft);
        let short = block.and_then(|block| block.strip_prefix("minecraft:"));
        [Some(&*self.name), block, short, self.texture.as_deref()].into_iter().flatten()
    }
}
