//! The bit fields that Rust packs and shaders unpack. Shaders see each as an unsigned `#define`.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
#![forbid(unsafe_code)]

/// Declares `u32` constants, and the list of them that the shaders' build reads.
#[macro_export]
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*

        /// Every constant, by name.
        pub const ALL: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    /// A quad's first word starts with the `u`, `v` and `w` of its first cell, of this many bits each.
    CELL_BITS = 5;
    /// Its cells along `u`, less one.
    QUAD_WIDTH_SHIFT = 3 * CELL_BITS;
    /// Its cells along `v`, less one.
    QUAD_HEIGHT_SHIFT = 4 * CELL_BITS;
    /// Its facing, in 3 bits.
    QUAD_FACING_SHIFT = 5 * CELL_BITS;
    /// The bit of a seam cap.
    QUAD_CAP_SHIFT = QUAD_FACING_SHIFT + 3;
    /// Its second word has the material, and then four AO corners of 2 bits each.
    QUAD_AO_SHIFT = 16;
    /// A stored quad is one word: the low bits of the first, and its material's place in a palette.
    STORED_PALETTE_SHIFT = QUAD_CAP_SHIFT;
    /// A stored cap has this or the next number as its facing, by its side, and its axis as `w`.
    STORED_CAP_FACING = 6;
    /// Neighbouring quads of a group that are culled together. Each has a bit in one word.
    CLUSTER_QUADS = 32;
    /// A bit for each group that has clusters: the opaque and the cut-out ones, but no caps.
    CLUSTERED_GROUPS = 63 | 63 << 12;
    /// The format of a stored mesh starts with the number of its quads, in this many bits.
    FORMAT_QUADS_BITS = 24;
    /// The bit of the format that says that its quads have AO.
    FORMAT_AO_SHIFT = FORMAT_QUADS_BITS;
    /// The words of its palette, or 0 if each quad has a material of its own.
    FORMAT_PALETTE_SHIFT = FORMAT_AO_SHIFT + 1;
    /// A node fades over this many frames.
    FADE_FRAMES = 8;
    /// Where its window of fading lies in the word of its level.
    FADE_SHIFT = 8;
    /// An item of the draw list has a bit for each cap, and then the mesh's slot.
    ITEM_SLOT_SHIFT = 6;
}
