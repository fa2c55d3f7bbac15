//! The tables and push constants of culling.

use crate::constants::{COUNTER_STRIPES, LEVELS, PHASES};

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
        /// The draw count of each batch (opaque, cut-out, glass and liquid) in the latest phase.
        draw_counts: [u32; 4] as "uint[4]",
        /// The commands of each phase and batch.
        phase_commands: [[u32; 4]; PHASES as usize] as "uint[PHASES][4]",
        /// For each batch of the latest phase: the range of its spilled commands, its meshlets, and
        /// its first entry of the quad list.
        spills: [[u32; 4]; 4] as "uvec4[4]",
        /// For each batch, the indirect command that runs a mesh shader on every meshlet.
        meshlet_workgroups: [[u32; 4]; 4] as "uvec4[4]",
        /// The totals of all phases, but for `quads_drawn`, which is the sum of `level_quads`.
        stats: CullStats,
        /// The commands, of all passes, for which their multi-draw had no draw slot.
        spilled_commands: u32,
        /// The quads drawn in the main view, by level. The stripes add up with wrapping.
        level_quads: [[u32; LEVELS as usize]; COUNTER_STRIPES as usize] as "uint[COUNTER_STRIPES][LEVELS]",
    }

    /// What a phase of culling chose to draw of one item. See `culling/choice.glsl`.
    struct Choice {
        /// A mask of the groups to draw whole.
        groups: u32,
        /// A mask of the groups for fine culling, and above it the previous `NodeRecord::visible`.
        fine_groups: u32,
        /// How many clusters the earlier items of the item group have in their chosen groups.
        first_cluster: u32,
        /// The instances of each of the item's commands.
        instances: u32,
    }

    /// The totals of the items that one workgroup culled. Metal has no atomics on a vector's elements.
    struct ItemGroup {
        /// The commands that would draw the chosen groups whole, in each batch.
        commands: [u32; 4] as "uint[4]",
        /// The meshlets of those commands.
        meshlets: [u32; 4] as "uint[4]",
        /// The entries of the quad list that fine culling kept.
        entries: [u32; 4] as "uint[4]",
        /// The first of the segments that cull the clusters.
        first_segment: u32,
        /// The clusters of the chosen groups.
        clusters: u32,
    }

    /// What one workgroup of clusters kept. See `culling/quad_list.glsl`.
    struct Segment {
        /// The [`ItemGroup`] that the clusters belong to.
        item_group: u32,
        /// The first [`Run`].
        first_run: u32,
        /// The number of runs.
        runs: u32,
        /// The entries of the quad list, in each batch.
        entries: [u32; 4] as "uint[4]",
    }

    /// The quads that fine culling kept of one cluster.
    struct Run {
        /// The mesh's slot.
        slot: u32,
        /// The number of the cluster's first quad in the mesh.
        first_quad: u32,
        /// A bit for each quad that is kept.
        bits: u32,
        /// The run's first entry among those of its segment and batch, and above that the batch.
        place: u32,
    }

    /// The totals of one phase's quad list. They start as zeros.
    struct ListHead {
        /// The indirect dispatch over the segments.
        workgroups: [u32; 3] as "uint[3]",
        /// The segments that were asked for.
        segments: u32,
        /// The runs of all segments.
        runs: u32,
        /// The entries of all batches.
        all_entries: u32,
        /// Whether any segment, run or entry found no room.
        overflowed: u32,
        /// The entries of each batch.
        entries: [u32; 4] as "uint[4]",
        /// The listed quads, by level.
        level_quads: [u32; LEVELS as usize] as "uint[LEVELS]",
    }

    /// The push constants of the shaders that cull nodes and clusters.
    struct CullPush<A> {
        /// The node records.
        nodes: A => Nodes,
        /// The draw list.
        items: A => Items,
        /// A [`Choice`] for each item.
        choices: A => Choices,
        /// An [`ItemGroup`] for each workgroup of items.
        item_groups: A => ItemGroups,
        /// The [`CullCounters`].
        counters: A => CullCounters,
        /// The phase's [`ListHead`].
        head: A => PhaseHead,
        /// Every [`Segment`] and [`Run`].
        runs: A => Runs,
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

    /// The push constants that write the entries of the quad list.
    struct ListPush<A> {
        /// An [`ItemGroup`] for each workgroup of items.
        item_groups: A => ItemGroups,
        /// The phase's [`ListHead`].
        head: A => PhaseHead,
        /// Every [`Segment`] and [`Run`].
        runs: A => Runs,
        /// The entries.
        list: A => QuadList,
        /// Whether an entry stands for a whole run, and not for one quad.
        lists_runs: u32,
    }

    /// The push constants that write the indirect commands of a phase.
    struct CommandsPush<A> {
        /// Where the commands of each batch start.
        first_command: [u32; 4],
        /// The draw slots of each batch: 0 if the batch is not drawn, or `NO_SLOTS`.
        slots: [u32; 4],
        /// The node records.
        nodes: A => Nodes,
        /// The draw list.
        items: A => Items,
        /// A [`Choice`] for each item.
        choices: A => Choices,
        /// An [`ItemGroup`] for each workgroup of items.
        item_groups: A => ItemGroups,
        /// The phase's [`ListHead`].
        head: A => PhaseHead,
        /// The indirect commands.
        commands: A => Commands,
        /// The [`CullCounters`].
        counters: A => CullCounters,
        /// The capacity of the quad list, or 0 if this phase has no fine culling.
        list_room: u32,
        /// One of the `PHASE_` constants.
        phase: u32,
        /// The device's limit on the draw count of one multi-draw.
        most_draws: u32,
    }

    /// The push constants that build the Hi-Z pyramid.
    struct PyramidPush<A> {
        /// The pyramid.
        pyramid: A => Pyramid,
    }
}
