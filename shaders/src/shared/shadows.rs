//! The tables of the shadow cache.

use crate::constants::{MAX_CASCADES, SHADOW_TILES};

const ALL_ROWS: usize = (MAX_CASCADES * SHADOW_TILES) as usize;
const ALL_TILES: usize = ALL_ROWS * SHADOW_TILES as usize;

shared! {
    /// What one tile of the shadow maps holds. `shadows/cache.glsl` says what a rank is.
    struct Tile {
        /// Which tile of the world: 16 bits of each coordinate.
        held: u32,
        /// The rank to which it was drawn before this frame, or 0 if it holds nothing of use.
        rank_before: u32,
        /// The same after this frame.
        rank: u32,
    }

    /// The node of a slot, as the shadow maps last saw it.
    struct Caster {
        /// As in its `NodeRecord`.
        origin: [i32; 3],
        /// Likewise.
        bounds: u32,
        /// 0 if it casts nothing, or else its 6 caps, its level, and its 2 halves of the texels. While a frame is being
        /// compared with the last, the upper half has the new value.
        drawn_as: u32,
        /// A bit for each part of a window that it is drawn into in this frame.
        parts: [u32; 2],
    }

    /// What one frame finds out about the tiles. It starts as zeros.
    struct Marks {
        /// The indirect command that clears tiles.
        clear_command: [u32; 5],
        /// The count that goes with it, which is 1.
        clear_commands: u32,
        /// For each cascade, the greatest rank of a dirty tile.
        deepest: [u32; MAX_CASCADES as usize],
        /// A bit for each tile under a node that has changed.
        stale_rows: [u32; 2 * ALL_ROWS],
        /// A bit for each tile that is drawn to a greater rank.
        dirty_rows: [u32; 2 * ALL_ROWS],
        /// The rank of each tile's deepest receiver.
        wanted: [u32; ALL_TILES],
        /// The tiles to clear. There is room for all.
        cleared: [u32; ALL_TILES],
    }
}
