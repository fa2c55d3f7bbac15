//! Stand-ins: the materials that only coarse cells use.
//!
//! A *blend* is a flat colour that stands for a mixture of opaque materials. A *surface* stands for
//! a liquid, and carries the true height and depth that a coarse cell is too large to show.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Class, Material, MaterialId, MaterialTable, Srgb, Surface};

/// Blends have this many steps of each sRGB channel.
const BLEND_STEPS: u16 = 16;
const BLEND_STEP: u16 = 255 / (BLEND_STEPS - 1);
/// No stand-ins are added to a table of this many materials, so that ids remain for building
/// blocks.
const MOST_WITH_STAND_INS: usize = 60_000;

/// The ids of a table's stand-ins.
#[derive(Clone, Debug, Default)]
pub(crate) struct StandIns {
    /// The ids of the blends, in order of red, then green, then blue.
    blends: Range<u16>,
    pub(crate) surfaces: FxHashMap<Surface, MaterialId>,
}

impl MaterialTable {
    /// Adds the stand-ins for each given liquid and surface height, while there are ids to spare. A
    /// surface without stand-ins is drawn at the top of its coarse cell.
    pub fn add_surfaces(&mut self, surfaces: impl IntoIterator<Item = (MaterialId, i32)>) {
        for (liquid, y) in surfaces {
            let Some(plain) = self.get(liquid).cloned() else { continue };
            for depth_blocks in Surface::DEPTHS {
                let name = format!("{} at {y}, {depth_blocks} deep", plain.name);
                let surface = Some(Surface { liquid, y, depth_blocks });
                let stand_in = Material { name, surface, ..plain.clone() };
                if self.iter().len() < MOST_WITH_STAND_INS {
                    self.add(stand_in).expect("ids are spare");
                }
            }
        }
    }

    /// Adds the blends, unless there is nothing to mix or ids are short. Without blends, a mixture
    /// takes the nearest of its own materials.
    pub fn add_blends(&mut self) {
        let count = self.iter().len();
        if !self.blends().is_empty() || !(2..MOST_WITH_STAND_INS).contains(&count) {
            return;
        }
        for n in 0..BLEND_STEPS.pow(3) {
            let [r, g, b] = [2, 1, 0]
                .map(|digit| (n / BLEND_STEPS.pow(digit) % BLEND_STEPS * BLEND_STEP) as u8);
            let name = format!("blend {r:02x}{g:02x}{b:02x}");
            self.push(Material::new(name, Class::Opaque, Srgb([r, g, b]))).expect("ids are spare");
        }
        let first = count as u16 + 1;
        self.stand_ins.blends = first..first + BLEND_STEPS.pow(3);
    }

    /// The ids of the blends.
    pub fn blends(&self) -> Range<u16> {
        self.stand_ins.blends.clone()
    }

    /// The blend that is nearest to a linear colour, if the table has blends.
    pub(crate) fn blend(&self, light: [f32; 3]) -> Option<MaterialId> {
        static BORDERS: LazyLock<[f32; BLEND_STEPS as usize - 1]> = LazyLock::new(|| {
            std::array::from_fn(|n| {
                Srgb([(n as u16 * BLEND_STEP + BLEND_STEP / 2) as u8; 3]).to_linear()[0]
            })
        });
        let step = |light: f32| BORDERS.iter().filter(|border| light > **border).count() as u16;
        let place = light.into_iter().fold(0, |n, light| n * BLEND_STEPS + step(light));
        self.blends().nth(place.into()).map(MaterialId)
    }

    /// One of the blends around a colour, if the table has blends. Over all values of `random`, their
    /// mean is that colour.
    pub(crate) fn dithered_blend(&self, colour: Srgb, random: u8) -> Option<MaterialId> {
        let step = |c: u8| (u16::from(c) + u16::from(random) * BLEND_STEP / 256) / BLEND_STEP;
        let place = colour.0.into_iter().fold(0, |n, c| n * BLEND_STEPS + step(c));
        self.blends().nth(place.into()).map(MaterialId)
    }

    /// The stand-in for a surface, if there is one.
    pub(crate) fn of_surface(&self, surface: Surface) -> Option<MaterialId> {
        self.stand_ins.surfaces.get(&surface).copied()
    }
}
