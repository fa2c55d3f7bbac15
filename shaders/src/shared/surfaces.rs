//! Nodes and materials, and the passes that draw and count surfaces.

shared! {
    /// A resident mesh.
    struct NodeRecord {
        /// The node's lowest block.
        origin: [i32; 3],
        /// The node's level, and from `FADE_SHIFT` on its window of fading.
        level: u32,
        /// The stored mesh.
        mesh: u64,
        /// The first and the last occupied cell: x, y and z of each, 5 bits apiece from bit 0.
        /// Then `NODE_IS_NEW`.
        bounds: u32,
        /// What the last occlusion test found, as a `NODE_` constant. The GPU keeps this up.
        visible: u32,
        /// The quads in each of the 30 groups, 16 bits apiece.
        counts: [u32; 15],
        /// Where the parts of the stored mesh lie.
        format: u32,
    }

    /// How a material looks.
    struct MaterialRecord {
        /// The linear factor on its tiles.
        tint: [f32; 3],
        /// Its average colour, as sRGB bytes, and then the true depth under a coarse liquid or 0.
        colour: u32,
        /// Its top, side and bottom tiles, 10 bits apiece, or `NO_TILES`.
        tiles: u32,
        /// The height that its quads do not rise above: the true surface of a coarse liquid.
        surface_y: i32,
        /// The average colour of its sides.
        side_colour: u32,
        /// Whether it stands for the crowns of many trees.
        is_canopy: u32,
    }

    /// The push constants that set the windows of fading nodes.
    struct FadePush {
        /// The table of [`NodeRecord`].
        nodes: u64,
        /// The mesher's `FadeWindow` of each.
        windows: u64,
        /// How many there are.
        count: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// A broken block.
    struct Burst {
        /// The block.
        block: [i32; 3],
        /// What it was made of.
        material: u32,
        /// Its age, as a part of the life of its debris.
        age: f32,
        /// Padding to the struct's alignment.
        unused: [u32; 3],
    }

    /// The push constants of the debris of broken blocks.
    struct BurstPush {
        /// The table of [`Burst`].
        bursts: u64,
    }

    /// The push constants that count pixels by level.
    struct CensusPush {
        /// A word for each level.
        pixels: u64,
    }

    /// The push constants of one mesh of the overlay.
    struct OverlayPush {
        /// Its vertices: a position, a place in the font texture and a colour, in 20 bytes.
        vertices: u64,
        /// Its 32-bit indices.
        indices: u64,
        /// Turns a position into a part of the picture's width and height.
        scale: [f32; 2],
    }
}
