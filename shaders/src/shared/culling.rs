//! The tables and push constants of culling.

use crate::constants::{LEVELS, PHASES};

shared! {
    /// How many quads each stage of culling left, in one frame.
    #[derive(Eq)]
    #[non_exhaustive]
    struct CullStats {
        /// The quads of the nodes on the draw list, including the caps in use.
        quads_listed: u32,
        /// The quads of the nodes within the view distance.
        quads_in_range: u32,
        /// The quads left by frustum culling.
        quads_in_frustum: u32,
        /// The quads left by back-face culling.
        quads_facing: u32,
        /// The quads left by occlusion culling and fine culling, which were drawn.
        quads_drawn: u32,
        /// The indirect commands of the main view.
        commands: u32,
        /// The quads drawn into the shadow cascades, which are culled separately.
        shadow_quads: u32,
        /// The quads that fine culling tested one by one, in either phase or in both.
        quads_tested: u32,
        /// The indirect commands that drew the shadow cascades.
        shadow_commands: u32,
        /// The workgroups of mesh shaders.
        mesh_workgroups: u32,
        /// The drawn quads that a compute shader rasterised.
        quads_in_compute: u32,
    }

    /// The counters that culling writes: the arguments of its draws, and statistics.
    struct CullCounters {
        /// The commands of the latest phase, in each batch: opaque, cut-out, glass and liquid.
        commands: [u32; 4],
        /// The draw count of each batch: its commands, limited by its draw slots and by the device.
        draw_counts: [u32; 4] as "uint[4]",
        /// The commands of each phase and batch. Metal has no atomics on the elements of a vector.
        phase_commands: [[u32; 4]; PHASES as usize] as "uint[PHASES][4]",
        /// For each batch of the latest phase: the range of its spilled commands, and their meshlets.
        spills: [[u32; 4]; 4] as "uvec4[4]",
        /// For each batch, the indirect command that runs a mesh shader on every meshlet.
        meshlet_workgroups: [[u32; 4]; 4] as "uvec4[4]",
        /// The totals of all phases.
        stats: CullStats,
        /// The commands, of all passes, for which their multi-draw had no draw slot.
        spilled_commands: u32,
        /// The quads drawn in the main view, by level.
        level_quads: [u32; LEVELS as usize] as "uint[LEVELS]",
    }

    /// What a phase of culling chose to draw of one item. See `culling/choice.glsl`.
    struct Choice {
        /// A mask of the groups to draw whole.
        groups: u32,
        /// A mask of the groups for fine culling, and above it the previous `NodeRecord::visible`.
        fine_groups: u32,
        /// How many clusters the earlier items of the workgroup have in their fine groups.
        first_cluster: u32,
        /// The item's commands in each batch, 4 bits apiece, and then the instances of each command.
        counts: u32,
    }

    /// The header of the quad list.
    struct ListHead {
        /// The indirect dispatch over the clusters.
        workgroups: [u32; 3] as "uint[3]",
        /// How many clusters there are to cull.
        clusters: u32,
        /// How many entries the list has.
        quads: u32,
        /// Whether any entry found no room.
        overflowed: u32,
        /// The listed quads, by level.
        level_quads: [u32; LEVELS as usize] as "uint[LEVELS]",
    }

    /// The push constants of the shaders that turn the draw list into indirect commands.
    struct CullPush<A> {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The node records.
        nodes: A => Nodes,
        /// The draw list.
        items: A => Items,
        /// A [`Choice`] for each item.
        choices: A => Choices,
        /// Four words for each workgroup of items, which one shader passes to the next.
        group_totals: A => GroupTotals,
        /// The indirect commands.
        commands: A => Commands,
        /// The [`CullCounters`].
        counters: A => CullCounters,
        /// The quad list.
        list: A => QuadList,
        /// The Hi-Z pyramid.
        pyramid: A => Pyramid,
        /// A buffer that the draw path keeps for its own cluster shader, or null.
        path_buffer: A => Words,
        /// The capacity of the quad list, or 0 if this phase has no fine culling.
        list_room: u32,
        /// The length of the draw list.
        item_count: u32,
        /// One of the `PHASE_` constants.
        phase: u32,
    }

    /// The push constants that fit the commands of a phase into the draw slots of its multi-draws.
    struct FitPush<A> {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The draw slots of each batch: 0 if the batch is not drawn, or `NO_SLOTS`.
        slots: [u32; 4],
        /// The indirect commands.
        commands: A => Commands,
        /// The [`CullCounters`].
        counters: A => CullCounters,
        /// One of the `PHASE_` constants.
        phase: u32,
        /// The device's limit on the draw count of one multi-draw.
        most_draws: u32,
    }

    /// The push constants that build one level of the Hi-Z pyramid.
    struct PyramidPush<A> {
        /// The pyramid.
        pyramid: A => Pyramid,
        /// The level to write.
        level: u32,
    }
}
