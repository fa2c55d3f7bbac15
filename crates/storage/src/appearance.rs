//! What the blocks of a node's ground look like, column by column.
//!
//! A coarse cell has one material and six faces, but stands for many terraces. A texel keeps their
//! slope, their roughness and their materials, and the renderer lights a pixel as that mixture.

use farfield_layout::{
    TEXEL_MATERIAL_SHIFT, TEXEL_PAIR_BITS, TEXEL_QUARTERS_SHIFT, TEXEL_ROUGHEST,
    TEXEL_ROUGHNESS_SHIFT, TEXEL_SLOPE_BITS,
};

use crate::{EDGE, MaterialId};

/// The materials on a column's ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cover(u32);

impl Cover {
    /// One material. Ground of a material whose id is over 4,095 is lit by its faces.
    #[inline(always)]
    pub fn of(material: MaterialId) -> Self {
        let bits = u32::from(material.0).checked_mul(1 << TEXEL_MATERIAL_SHIFT);
        Self(bits.unwrap_or(0))
    }

    /// Two materials whose ids are under 64. `gentle` covers 1 to 3 quarters of the ground, and `steep`
    /// covers the rest.
    #[inline(always)]
    pub fn mixed(steep: MaterialId, gentle: MaterialId, quarters: u32) -> Self {
        let [steep, gentle] = [u32::from(steep.0), u32::from(gentle.0)];
        debug_assert!((steep | gentle) >> TEXEL_PAIR_BITS == 0 && (1..4).contains(&quarters));
        let pair = steep | gentle << TEXEL_PAIR_BITS;
        Self(pair << TEXEL_MATERIAL_SHIFT | quarters << TEXEL_QUARTERS_SHIFT)
    }
}

/// The look of the blocks in one column of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texel(u32);

impl Texel {
    /// A column that is lit by its cells' own faces.
    pub const NONE: Self = Self(0);

    /// Ground whose mean rise over run is `slope`, along x and z. `roughness` is the standard deviation
    /// of the blocks' own slopes along either axis, and is kept up to 2.
    #[inline(always)]
    pub fn new([x, z]: [f32; 2], roughness: f32, cover: Cover) -> Self {
        // Adding 2²³ rounds a small float into its low bits. Unlike `as`, that vectorises.
        #[inline(always)]
        fn rounded(value: f32) -> u32 {
            (value + 8_388_608.0).to_bits() & 0xff
        }
        #[inline(always)]
        fn slope_code(slope: f32) -> u32 {
            const LEVEL: f32 = (1 << (TEXEL_SLOPE_BITS - 1)) as f32;
            rounded(LEVEL + (LEVEL - 1.0) * slope / (1.0 + slope.abs()))
        }
        let roughness = if roughness < 2.0 { roughness } else { 2.0 };
        let roughness = rounded((roughness / 2.0).sqrt() * TEXEL_ROUGHEST as f32);
        let slopes = slope_code(x) | slope_code(z) << TEXEL_SLOPE_BITS;
        Self(slopes | roughness << TEXEL_ROUGHNESS_SHIFT | cover.0)
    }

    fn is_some(&self) -> bool {
        self.0 >> TEXEL_MATERIAL_SHIFT != 0
    }
}

/// A texel for each column of a node, as `[z][x]`. A column whose ground shows no face in the node
/// should have [`Texel::NONE`], which takes no memory at either end of a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AppearanceMap(pub Box<[[Texel; EDGE]; EDGE]>);

impl AppearanceMap {
    /// The map as `surfaces/appearance.glsl` reads it, in an even number of words. It is empty if no
    /// column has a texel.
    ///
    /// A word for each row comes first. Its bytes are the row's first stored column and its number of
    /// stored columns, and its upper half is the index of the first one's texel.
    pub fn packed(&self) -> Box<[u32]> {
        let spans = self.0.each_ref().map(|row| {
            let first = row.iter().position(Texel::is_some).unwrap_or(0);
            first..row.iter().rposition(Texel::is_some).map_or(0, |last| last + 1)
        });
        let texels: usize = spans.iter().map(ExactSizeIterator::len).sum();
        if texels == 0 {
            return Box::default();
        }
        let mut words = Vec::with_capacity((EDGE + texels).next_multiple_of(2));
        words.resize(EDGE, 0);
        for (z, (row, span)) in self.0.iter().zip(spans).enumerate() {
            words[z] = (span.start | span.len() << 8 | words.len() << 16) as u32;
            words.extend(row[span].iter().map(|texel| texel.0));
        }
        words.resize(words.len().next_multiple_of(2), 0);
        words.into()
    }
}
