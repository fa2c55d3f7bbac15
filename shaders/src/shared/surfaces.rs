//! Nodes and materials, and the passes that draw and count surfaces.

shared! {
    /// A resident mesh.
    struct NodeRecord<A> {
        /// The node's lowest block.
        origin: [i32; 3],
        /// The node's level, and from `FADE_SHIFT` up its fade window.
        level: u32,
        /// The packed mesh.
        mesh: A => Words,
        /// The first and the last occupied cell: x, y and z of each, 5 bits apiece from bit 0.
        /// Then `NODE_IS_NEW`.
        bounds: u32,
        /// The result of the last occlusion test, as a `NODE_` constant. The GPU writes it.
        visible: u32,
        /// The quads in each of the 30 groups, 16 bits apiece.
        counts: [u32; farfield_layout::GROUPS as usize / 2] as "uint[GROUPS / 2]",
        /// Where the parts of the packed mesh lie.
        format: u32,
        /// The packed appearance map.
        appearance: A => MapWords,
        /// Whether the node has an appearance map.
        has_appearance: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// An entry of the hash table that finds a drawn node's appearance map.
    struct AppearanceEntry<A> {
        /// The packed map.
        map: A => MapWords,
        /// A hash of the node's key, or 0 in an empty entry.
        fingerprint: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// The push constants that enter the drawn nodes in the table of [`AppearanceEntry`].
    struct AppearancePush<A> {
        /// The table of [`NodeRecord`].
        nodes: A => Nodes,
        /// The draw list.
        items: A => Words,
        /// The hash table, which must be all zeros.
        table: A => AppearanceTable,
        /// The number of items.
        count: u32,
        /// The number of entries.
        entries: u32,
    }

    /// How a material looks.
    struct MaterialRecord {
        /// The linear factor by which the material's tiles are multiplied.
        tint: [f32; 3],
        /// The top, side and bottom tiles, `TILE_BITS` apiece, or `NO_TILES`.
        tiles: u32,
        /// The average colours of the top and of the sides, as sRGB bytes. The last byte is a coarse liquid's
        /// true depth in blocks, 1 if the material stands for the crowns of many trees, and otherwise 0.
        colours: [u32; 2] as "uint[2]",
        /// The square roots of the same colours in linear light, 10 bits a channel. They decode without a power.
        root_colours: [u32; 2] as "uint[2]",
        /// The true surface of a coarse liquid. The material's quads do not rise above this height.
        surface_y: i32,
        /// Padding to the struct's alignment.
        padding: [u32; 3] as "uint[3]",
    }

    /// The push constants that copy fade windows into node records.
    struct FadePush<A> {
        /// The table of [`NodeRecord`].
        nodes: A => Nodes,
        /// A `FadeWindow` for each node whose window changes.
        windows: A => Words,
        /// The number of windows.
        count: u32,
    }

    /// The push constants of the shaders that draw the main view's quads.
    struct QuadPush<A> {
        /// The node records.
        nodes: A => Nodes,
        /// The indirect commands.
        commands: A => Commands,
        /// The `CullCounters`.
        counters: A => CullCounters,
        /// The quad list.
        list: A => QuadList,
        /// The runs that the quad list's entries name.
        runs: A => Runs,
        /// Whether a mesh shader should cull single quads.
        culls_quads: u32,
    }

    /// The push constants that merge the hybrid path's fragments into the G-buffer.
    struct MergePush<A> {
        /// The nearest fragment of each pixel.
        fragments: A => Fragments,
    }

    /// A broken block.
    struct Burst {
        /// The block.
        block: [i32; 3],
        /// The block's material.
        material: u32,
        /// The time since the block broke, as a fraction of the life of its debris.
        age: f32,
        /// Padding to the struct's alignment.
        unused: [u32; 3] as "uint[3]",
    }

    /// The push constants of the debris of broken blocks.
    struct BurstPush<A> {
        /// The table of [`Burst`].
        bursts: A => Bursts,
    }

    /// The push constants that count pixels by level, and the pixels of coarse nodes.
    struct HistogramPush<A> {
        /// A word for each level, and then one for the pixels of coarse nodes.
        pixels: A => Pixels,
        /// An open-addressed table of the hashes of the coarse nodes. An empty entry is 0.
        coarse_nodes: A => NodeHashes,
        /// The table's length, which is a power of two, minus 1.
        table_mask: u32,
        /// The distance between the pixels that are counted, along each axis.
        stride: u32,
    }

    /// The push constants that reduce the solid depths to tiles.
    struct DepthTilesPush<A> {
        /// The farthest depth of each tile, in rows.
        depths: A => TileDepths,
        /// The side of a tile.
        tile_samples: u32,
    }

    /// The push constants of one mesh of the overlay.
    struct OverlayPush<A> {
        /// The vertices: a position, texture coordinates and a colour, in 20 bytes.
        vertices: A => Words,
        /// The 32-bit indices.
        indices: A => Words,
        /// Scales a position to a fraction of the picture's width and height.
        scale: [f32; 2],
    }
}
