//! Structs that shaders read or write. Each has a GLSL twin of the same name, and a test compares
//! the offset of every member. A `u64` is a device address.

use bytemuck::{Pod, Zeroable};

use crate::constants::{LEVELS, MAX_CASCADES, SHADOW_TILES};

const ALL_ROWS: usize = (MAX_CASCADES * SHADOW_TILES) as usize;
const ALL_TILES: usize = ALL_ROWS * SHADOW_TILES as usize;

macro_rules! shared {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$about])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    Self::zeroed()
                }
            }
        )*

        /// Each struct's name and size, and the name and offset of each member.
        pub const LAYOUTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}

shared! {
    /// What all the passes of one frame have in common.
    struct Frame {
        /// The camera's right, scaled to reach the edge of the picture at a depth of 1.
        right: [f32; 3],
        /// The depth of the near plane.
        near_blocks: f32,
        /// The camera's up, scaled likewise.
        up: [f32; 3],
        /// The width of a pixel at a depth of 1.
        pixel_size: f32,
        /// The unit direction of view.
        forward: [f32; 3],
        /// The view radius.
        distance_blocks: f32,
        /// The block that holds the eye. It wraps, like the origins that it is taken from.
        eye_block: [i32; 3],
        /// Which `FLAG_` constants hold.
        flags: u32,
        /// The eye within its block.
        eye_fraction: [f32; 3],
        /// The distance at which level 1 begins.
        detail_blocks: f32,
        /// The unit direction towards the sun.
        sun: [f32; 3],
        /// How dark a closed corner is, from 0 to 1.
        ao_strength: f32,
        /// The picture's width and height in pixels.
        size: [u32; 2],
        /// The table of [`MaterialRecord`].
        materials: u64,
        /// The first axis of the shadow maps.
        shadow_x: [f32; 3],
        /// The cascades in use: none without shadows.
        cascade_count: u32,
        /// Their second axis.
        shadow_y: [f32; 3],
        /// The side of one cascade.
        shadow_texels: f32,
        /// The light that shows as the fog's colour, then 1 if it was chosen.
        fog_colour: [f32; 4],
        /// The sRGB colour of the liquid that the eye is in, then 1 if there is any.
        immersion: [f32; 4],
        /// Where linear fog starts and ends, or zeros for haze.
        fog_blocks: [f32; 2],
        /// How far shadows reach.
        shadow_blocks: f32,
        /// The time within the period of the waves.
        seconds: f32,
        /// From a pixel's centre to the point that it shows, where the picture is 2 wide and high.
        jitter: [f32; 2],
        /// The levels whose meshes have AO, or all ones if it is switched off.
        ao_levels: u32,
        /// How far a rasteriser may move a vertex, by snapping it and by rounding.
        snap_pixels: f32,
        /// From a position and 1 to the last frame's pixel times its depth, and its depth.
        to_history: [[f32; 4]; 3],
        /// The least position of what was edited since that frame.
        edited_low: [f32; 3],
        /// This frame's share of an antialiased pixel.
        new_share: f32,
        /// The greatest edited position, which is less than the least if there was no edit.
        edited_high: [f32; 3],
        /// What is added to each pixel's threshold for fading.
        dither_phase: f32,
        /// The eye's place in the clouds' pattern, in blocks.
        cloud_offset: [f32; 2],
        /// The share of the sky that they cover.
        cloud_cover: f32,
        /// How far above the eye they are.
        cloud_height: f32,
        /// The length of a kilometre of the Earth's air.
        air_blocks: f32,
        /// The eye's height in that air.
        altitude_km: f32,
        /// Padding to the next member's alignment.
        unused: [u32; 2],
        /// The shadow cascades.
        cascades: [Cascade; MAX_CASCADES as usize],
    }

    /// Where a shadow cascade lies. `shadows/cascades.glsl` says what a place is.
    struct Cascade {
        /// The place of the eye.
        eye_place: [f32; 3],
        /// The width of a texel.
        texel_blocks: f32,
        /// The block that casters are measured from. It wraps, like their origins.
        anchor: [i32; 3],
        /// The distance between the depths 0 and 1.
        depth_blocks: f32,
        /// The place of the anchor, whose depth is a half.
        anchor_place: [f32; 2],
        /// The first tile of the window.
        window: [i32; 2],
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
        /// As in its [`NodeRecord`].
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

    /// The push constants of one mesh of the overlay.
    struct OverlayPush {
        /// Its vertices: a position, a place in the font texture and a colour, in 20 bytes.
        vertices: u64,
        /// Its 32-bit indices.
        indices: u64,
        /// Turns a position into a part of the picture's width and height.
        scale: [f32; 2],
    }

    /// A resident mesh.
    struct NodeRecord {
        /// The node's lowest block.
        origin: [i32; 3],
        /// The node's level, and from `FADE_SHIFT` on the `FadeWindow`'s two bytes.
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

    /// The quads that each stage of culling left, in one frame.
    #[derive(Eq)]
    #[non_exhaustive]
    struct Funnel {
        /// Those of the nodes on the draw list, with the caps in use.
        quads_listed: u32,
        /// Those of nodes within the view distance.
        quads_in_range: u32,
        /// Those left by frustum culling.
        quads_in_frustum: u32,
        /// Those left by facing culling.
        quads_facing: u32,
        /// Those left by occlusion and fine culling, and drawn.
        quads_drawn: u32,
        /// The indirect commands that drew them.
        commands: u32,
        /// The quads drawn into all the shadow cascades, which are culled apart.
        shadow_quads: u32,
        /// The quads that fine culling looked at one by one, in either phase or in both.
        quads_tested: u32,
    }

    /// What culling counts.
    struct Tally {
        /// The commands of the latest phase, for opaque, cut-out, glass and liquid quads.
        commands: [u32; 4],
        /// The totals of all phases.
        funnel: Funnel,
        /// The quads drawn in the main view, by level.
        level_quads: [u32; LEVELS as usize],
    }

    /// The push constants that count pixels by level.
    struct CensusPush {
        /// A word for each level.
        pixels: u64,
    }

    /// What a phase of culling chose of one item. `culling/choice.glsl` describes sets of groups.
    struct Choice {
        /// The groups to draw whole.
        groups: u32,
        /// Those for fine culling, and above them what `NodeRecord::visible` was.
        fine_groups: u32,
        /// The clusters of the fine groups of the workgroup's earlier items.
        first_cluster: u32,
        /// Its commands in each batch, 4 bits apiece, and then their instances.
        counts: u32,
    }

    /// What comes before the quads of the quad list.
    struct ListHead {
        /// The indirect dispatch over the clusters.
        workgroups: [u32; 3],
        /// The clusters to cull.
        clusters: u32,
        /// The quads that were left.
        quads: u32,
        /// Whether any had no room.
        overflowed: u32,
        /// The quads by level.
        level_quads: [u32; LEVELS as usize],
    }

    /// The push constants of the shaders that cull, and of those that keep the shadow maps.
    struct CullPush {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The table of [`NodeRecord`].
        nodes: u64,
        /// The list of what to draw.
        items: u64,
        /// A [`Choice`] for each item.
        choices: u64,
        /// Four words for each workgroup of items, passed from one shader to the next.
        group_totals: u64,
        /// The draw commands.
        commands: u64,
        /// The [`Tally`].
        tally: u64,
        /// The depth pyramid.
        pyramid: u64,
        /// The quad list.
        list: u64,
        /// A [`Caster`] for each slot.
        casters: u64,
        /// Every [`Tile`].
        tiles: u64,
        /// The [`Marks`].
        marks: u64,
        /// The quads that the list has room for, or 0 if this phase does not cull below the node.
        list_room: u32,
        /// The length of the draw list.
        item_count: u32,
        /// One of the `PHASE_` constants.
        phase: u32,
        /// A bit for each cascade of which nothing can be kept. If all are set, the pass clears the map.
        lost_cascades: u32,
    }

    /// The push constants that set the windows of fading nodes.
    struct FadePush {
        /// The table of [`NodeRecord`].
        nodes: u64,
        /// Pairs of a slot and its window.
        windows: u64,
        /// How many there are.
        count: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// The push constants that build one level of the depth pyramid.
    struct PyramidPush {
        /// The pyramid.
        pyramid: u64,
        /// The level to write.
        level: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// The push constants of the passes that draw quads.
    struct QuadPush {
        /// The table of [`NodeRecord`].
        nodes: u64,
        /// The quad list.
        list: u64,
    }

    /// The head of a node that is to be meshed. Each `_at` counts the words after the head, which
    /// begin with the apron's six opaque walls: 34 rows of two words each.
    struct MeshNode {
        /// Whether corners are darkened.
        ao: u32,
        /// Whether to make caps.
        caps: u32,
        /// The opaque mask, or `MESH_NONE_OPAQUE` or `MESH_ALL_OPAQUE`.
        opaque_at: u32,
        /// The index planes.
        planes_at: u32,
        /// How many there are.
        plane_count: u32,
        /// Every material in use, two to a word.
        palette_at: u32,
        /// Where each class starts in the palette.
        class_starts: [u32; 4],
        /// How many materials each class has.
        class_sizes: [u32; 4],
        /// For glass and for liquid, the six walls of cells that hide them.
        hiding_at: [u32; 4],
    }

    /// One class of one node: the work of three workgroups, one for each axis.
    struct MeshTask {
        /// The [`MeshNode`].
        node: u64,
        /// Where the mesh is written. Counting uses only the node and the class.
        mesh: u64,
        /// The class of the cells.
        cell_class: u32,
        /// How many quads may be written.
        room_quads: u32,
        /// Where in the mesh the class's six groups and its six caps start, and where they end.
        starts: [u32; 13],
        /// The format of the stored mesh, or 0 to write 8-byte quads.
        format: u32,
        /// The first cluster of the class, in a stored mesh.
        first_cluster: u32,
        /// Padding to the struct's alignment.
        unused: u32,
    }

    /// What one meshing workgroup found.
    struct MeshReport {
        /// The quads of the negative and the positive facing, then of their caps.
        found: [u32; 4],
        /// Those not written because they lay beyond the room.
        refused: u32,
    }

    /// The push constants of both meshing shaders.
    struct MeshPush {
        /// A [`MeshTask`] for each row of the dispatch.
        tasks: u64,
        /// A [`MeshReport`] for each workgroup.
        reports: u64,
    }
}
