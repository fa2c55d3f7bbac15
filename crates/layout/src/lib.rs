//! What both Rust and the shaders must agree on about meshes: their bit fields, groups and fade
//! windows. Shaders see each constant as an unsigned `#define`. The list of techniques is here too.
#![forbid(unsafe_code)]

mod techniques;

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
    /// Where a quad's width starts: its cells along `u`, less one.
    QUAD_WIDTH_SHIFT = 3 * CELL_BITS;
    /// Where a quad's height starts: its cells along `v`, less one.
    QUAD_HEIGHT_SHIFT = 4 * CELL_BITS;
    /// Where a quad's facing starts. It has 3 bits.
    QUAD_FACING_SHIFT = 5 * CELL_BITS;
    /// The bit that marks a quad as a seam cap.
    QUAD_CAP_SHIFT = QUAD_FACING_SHIFT + 3;
    /// A quad's second word has the material, and from this bit four AO corners of 2 bits each.
    QUAD_AO_SHIFT = 16;
    /// A packed quad is one word: the low bits of a quad's first word, and from this bit its
    /// palette index.
    PACKED_PALETTE_SHIFT = QUAD_CAP_SHIFT;
    /// A packed cap has this number plus its side as its facing, and its axis as `w`.
    PACKED_CAP_FACING = 6;
    /// The quads of a cluster: neighbours in a group that are culled together, with a visibility
    /// bit each.
    CLUSTER_QUADS = 32;
    /// The directions in which a face can point. A layer of a mesh has a group of quads for each.
    FACINGS = 6;
    /// The layer of exposed opaque faces. Layers are numbered in the order of a mesh.
    LAYER_OPAQUE = 0;
    /// The layer of seam caps.
    LAYER_CAP = 1;
    /// The layer of cut-out faces.
    LAYER_CUTOUT = 2;
    /// The layer of glass faces.
    LAYER_GLASS = 3;
    /// The layer of liquid faces.
    LAYER_LIQUID = 4;
    /// The groups of quads in a mesh. A group's number is `FACINGS * layer + facing`.
    GROUPS = FACINGS * (LAYER_LIQUID + 1);
    /// A mask with a bit for each facing.
    ALL_FACINGS = (1 << FACINGS) - 1;
    /// A mask of the groups that have clusters: the opaque and the cut-out ones.
    CLUSTERED_GROUPS = ALL_FACINGS | ALL_FACINGS << (FACINGS * LAYER_CUTOUT);
    /// The format word of a packed mesh starts with the number of its quads, in this many bits.
    FORMAT_QUADS_BITS = 24;
    /// The bit of the format word that says that the quads have ambient occlusion (AO).
    FORMAT_AO_SHIFT = FORMAT_QUADS_BITS;
    /// Where the format word has the palette's size in words, which is 0 if each quad has its own
    /// material.
    FORMAT_PALETTE_SHIFT = FORMAT_AO_SHIFT + 1;
    /// A node fades over this many frames.
    FADE_FRAMES = 8;
    /// The bits of each half of a fade window: first its start, then `FADE_FRAMES` minus its end.
    FADE_BITS = 4;
    /// Where the mesh's slot starts in a `FadeWindow`, above the two halves.
    FADE_SLOT_SHIFT = 2 * FADE_BITS;
    /// Where the fade window starts in a node record's `level`.
    FADE_SHIFT = 8;
    /// Where the mesh's slot starts in a `DrawItem`, above a bit for the cap of each facing.
    ITEM_SLOT_SHIFT = FACINGS;
    /// A texel of an appearance map starts with its slopes along x and z, of this many bits each.
    TEXEL_SLOPE_BITS = 7;
    /// Where a texel's roughness starts.
    TEXEL_ROUGHNESS_SHIFT = 2 * TEXEL_SLOPE_BITS;
    /// The largest code of a roughness.
    TEXEL_ROUGHEST = 15;
    /// Where a texel has the quarters that its second material covers, in 2 bits.
    TEXEL_QUARTERS_SHIFT = TEXEL_ROUGHNESS_SHIFT + 4;
    /// Where a texel's material starts. Two materials have half of the remaining bits each.
    TEXEL_MATERIAL_SHIFT = TEXEL_QUARTERS_SHIFT + 2;
    /// The bits of each of a texel's two materials.
    TEXEL_PAIR_BITS = (32 - TEXEL_MATERIAL_SHIFT) / 2;
}
