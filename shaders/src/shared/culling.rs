//! The tables of culling.

use crate::constants::{LEVELS, PHASES};

shared! {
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
        /// The indirect commands that drew the shadow cascades.
        shadow_commands: u32,
        /// The workgroups of mesh shaders.
        mesh_workgroups: u32,
        /// Those of the drawn quads that a compute shader rasterised.
        quads_in_compute: u32,
    }

    /// What culling counts.
    struct Tally {
        /// The commands of the latest phase, for opaque, cut-out, glass and liquid quads.
        commands: [u32; 4],
        /// The same within their slots, and within the device's limit.
        draw_counts: [u32; 4],
        /// The commands of each phase.
        phase_commands: [[u32; 4]; PHASES as usize],
        /// For each batch of the latest: its first spilled command, their end, and their chunks.
        spills: [[u32; 4]; 4],
        /// For each batch, a workgroup for every chunk, as an indirect command.
        chunk_workgroups: [[u32; 4]; 4],
        /// The totals of all phases.
        funnel: Funnel,
        /// The commands of all passes that their multi-draw had no slot for.
        spilled_commands: u32,
        /// The quads drawn in the main view, by level.
        level_quads: [u32; LEVELS as usize],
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

    /// The push constants of the shaders that cull and draw quads, and of those that keep the shadow maps.
    struct CullPush {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The table of `NodeRecord`.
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
        /// A `Caster` for each slot.
        casters: u64,
        /// Every `Tile`.
        tiles: u64,
        /// The `Marks`.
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

    /// The push constants that fit the commands of a phase into the slots of its multi-draws.
    struct FitPush {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The slots of each batch: 0 if it is not drawn, or `NO_SLOTS`.
        slots: [u32; 4],
        /// The draw commands.
        commands: u64,
        /// The [`Tally`].
        tally: u64,
        /// One of the `PHASE_` constants.
        phase: u32,
        /// The device's limit on one multi-draw, and so on its count.
        most_draws: u32,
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
}
