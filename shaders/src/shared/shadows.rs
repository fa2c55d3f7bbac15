//! The tables of the shadow cache.

use crate::constants::{MAX_CASCADES, SHADOW_TILES};

const ALL_ROWS: usize = (MAX_CASCADES * SHADOW_TILES) as usize;
const ALL_TILES: usize = ALL_ROWS * SHADOW_TILES as usize;

shared! {
    /// What one tile of the shadow maps holds. `shadows/cache.glsl` says what a rank is.
    struct Tile {
        /// Which tile of light space this is: 16 bits of each coordinate.
        held: u32,
        /// The rank to which the tile was drawn before this frame, or 0 if it holds nothing of use.
        rank_before: u32,
        /// The rank to which the tile is drawn after this frame.
        rank: u32,
    }

    /// The node in a mesh slot, as the shadow maps last saw it.
    struct Caster {
        /// The node's `NodeRecord::origin`.
        origin: [i32; 3] as "int[3]",
        /// The node's `NodeRecord::bounds`.
        bounds: u32,
        /// 0 if the node casts nothing. Otherwise its 6 cap bits, its level, and 2 bits for the
        /// colours of the cross-fade's chessboard. While two frames are compared, the upper half
        /// has the new value.
        drawn_as: u32,
        /// A bit for each part of a window that the node is drawn into in this frame.
        parts: [u32; 2] as "uint[2]",
    }

    /// What one frame finds out about the tiles. It starts as zeros.
    struct Marks {
        /// The indirect command that clears tiles.
        clear_command: [u32; 5] as "uint[5]",
        /// The draw count of `clear_command`, which is 1.
        clear_commands: u32,
        /// For each cascade, the greatest rank of a dirty tile.
        deepest: [u32; MAX_CASCADES as usize] as "uint[MAX_CASCADES]",
        /// A bit for each tile under a node that has changed.
        stale_rows: [u32; 2 * ALL_ROWS] as "uint[2 * MAX_CASCADES * SHADOW_TILES]",
        /// A bit for each tile that is drawn to a greater rank.
        dirty_rows: [u32; 2 * ALL_ROWS] as "uint[2 * MAX_CASCADES * SHADOW_TILES]",
        /// The rank of each tile's deepest receiver.
        wanted: [u32; ALL_TILES] as "uint[MAX_CASCADES * TILES]",
        /// The tiles to clear. There is room for all.
        cleared: [u32; ALL_TILES] as "uint[MAX_CASCADES * TILES]",
    }

    /// The push constants of the shaders that find which tiles are out of date.
    struct ShadowCachePush<A> {
        /// The node records.
        nodes: A => Nodes,
        /// The draw list.
        items: A => Items,
        /// A [`Caster`] for each mesh slot.
        casters: A => Casters,
        /// Every [`Tile`].
        tiles: A => Tiles,
        /// The [`Marks`].
        marks: A => FrameMarks,
        /// The length of the draw list.
        item_count: u32,
        /// A bit for each cascade of which nothing can be kept. If all are set, the pass clears the map.
        lost_cascades: u32,
    }

    /// The push constants that cull shadow casters. All but the last three members are as in
    /// `CullPush`, because these shaders include some of culling's code.
    #[allow(missing_docs)]
    struct CasterPush<A> {
        nodes: A => Nodes,
        items: A => Items,
        choices: A => Choices,
        item_groups: A => ItemGroups,
        counters: A => CullCounters,
        head: A => PhaseHead,
        runs: A => Runs,
        list_room: u32,
        item_count: u32,
        /// A [`Caster`] for each mesh slot.
        casters: A => Casters,
        /// Every [`Tile`].
        tiles: A => Tiles,
        /// The [`Marks`].
        marks: A => FrameMarks,
    }

    /// The push constants of the shaders that clear tiles and draw casters.
    struct ShadowDrawPush<A> {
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
        /// A [`Caster`] for each mesh slot.
        casters: A => Casters,
        /// The [`Marks`].
        marks: A => FrameMarks,
    }
}
