//! Turning colours into materials, of which a world has at most 65,535.

use std::sync::LazyLock;

use farfield_storage::{Class, Material, MaterialId, MaterialTable, Srgb};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// Colours that are too many to keep are rounded to this many bits a channel.
pub(super) const ROUNDED_BITS: u32 = 5;
const MOST_EXACT_COLOURS: usize = 1 << (3 * ROUNDED_BITS);
const LIGHT_STEPS: usize = 8191;

/// A colour in linear light.
pub(super) fn to_light(colour: Srgb) -> Vec3 {
    colour.to_linear().into()
}

/// The inverse of [`to_light`].
pub(super) fn to_srgb(light: Vec3) -> Srgb {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode =
            |c: f32| if c < 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        let byte = |n| (255.0 * encode(n as f32 / LIGHT_STEPS as f32) + 0.5) as u8;
        (0..=LIGHT_STEPS).map(byte).collect()
    });
    let (bytes, steps) = (&*BYTES, light * LIGHT_STEPS as f32 + 0.5);
    let byte = |step: f32| bytes[(step as usize).min(LIGHT_STEPS)];
    Srgb([byte(steps.x), byte(steps.y), byte(steps.z)])
}

/// The value of full brightness in a file whose brightest channel is `brightest`. Files hold shares
/// of 1, bytes or 16-bit numbers, and often put bytes in 16-bit fields.
pub(super) fn full_scale(brightest: f32) -> f32 {
    [1.0, 255.0].into_iter().find(|full| brightest <= *full).unwrap_or(65_535.0)
}

/// The sRGB colour whose channels are these shares of full brightness.
pub(super) fn of_shares(shares: Vec3) -> Srgb {
    Srgb((shares * 255.0 + 0.5).to_array().map(|channel| channel as u8))
}

/// The middle of the colours that share their top `bits` with `colour`.
pub(super) fn rounded(colour: Srgb, bits: u32) -> Srgb {
    Srgb(colour.0.map(|channel| channel & !(0xff >> bits) | 0x80 >> bits))
}

/// A material that is named after its colour.
pub(super) fn material(colour: Srgb, class: Class) -> Material {
    let ([red, green, blue], is_glass) = (colour.0, class == Class::Glass);
    let kind = if is_glass { "glass" } else { "colour" };
    Material::new(format!("{kind} {red:02x}{green:02x}{blue:02x}"), class, colour)
}

/// The colours of a world whose blocks are all known. They stay exact while they are few.
#[derive(Default)]
pub(super) struct Palette {
    colours: FxHashSet<Srgb>,
    is_rounded: bool,
}

impl Palette {
    pub(super) fn add(&mut self, colour: Srgb) {
        self.colours.insert(self.kept(colour));
        if self.colours.len() > MOST_EXACT_COLOURS {
            self.is_rounded = true;
            self.colours = self.colours.iter().map(|colour| self.kept(*colour)).collect();
        }
    }

    fn kept(&self, colour: Srgb) -> Srgb {
        if self.is_rounded { rounded(colour, ROUNDED_BITS) } else { colour }
    }

    /// The materials, and a function from a colour that was added to its material.
    pub(super) fn finish(self) -> (MaterialTable, impl Fn(Srgb) -> Option<MaterialId>) {
        let mut colours = Vec::from_iter(self.colours.iter().copied());
        colours.sort_unstable_by_key(|colour| colour.0);
        let mut table = MaterialTable::default();
        let add = |colour| (colour, table.add(material(colour, Class::Opaque)).expect("few fit"));
        let ids = FxHashMap::from_iter(colours.into_iter().map(add));
        (table, move |colour| ids.get(&self.kept(colour)).copied())
    }
}
