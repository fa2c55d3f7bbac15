// The common part of the shaders that run an invocation for each cluster of the chosen groups. A workgroup
// is one segment of the quad list: see quad_list.glsl.

#include "culling/running_sum.glsl"

struct Cluster {
    uint slot;
    uint group;
    uint first_quad;
    uint quads;         // 0 if the invocation has no cluster
    uint word;          // the mesh's word that holds the cluster's box; the next holds its visibility bits
    uint state;         // the node's `visible`, before this phase
    bool is_whole;      // whether the cluster is drawn whatever its box and bits say, if it has any
};

// Finds this invocation's cluster, with a binary search of the choices in its segment's item group.
Cluster own_cluster() {
    uint item_group = push.runs.segments[gl_WorkGroupID.x].item_group, index = item_group * CULL_GROUP;
    uint number = gl_GlobalInvocationID.x - push.item_groups.at[item_group].first_segment * CULL_GROUP;
    if (number >= push.item_groups.at[item_group].clusters) return Cluster(0, 0, 0, 0, 0, 0, true);
    for (uint reach = CULL_GROUP / 2; reach > 0; reach /= 2) {
        if (push.choices.at[index + reach].first_cluster <= number) index += reach;
    }
    Choice choice = push.choices.at[index];
    number -= choice.first_cluster;

    uint slot = push.items.at[index] >> ITEM_SLOT_SHIFT;
    uint group = 0, quads = 0, quads_before = 0, clusters_before = 0;
    [[dont_unroll]] for (; group < GROUPS; group++) {
        quads = quads_in_group(slot, group);
        uint chosen = (quads + CLUSTER_QUADS - 1) / CLUSTER_QUADS * (chosen_groups(choice) >> group & 1u);
        if (number < chosen) break;
        number -= chosen;
        quads_before += quads;
        clusters_before += clusters_of(group, quads);
    }
    uint word = parts_of(push.nodes.at[slot].format).clusters + 2 * (clusters_before + number);
    uint skipped = number * CLUSTER_QUADS;
    return Cluster(slot, group, quads_before + skipped, min(quads - skipped, CLUSTER_QUADS), word,
        choice.fine_groups >> GROUPS, (choice.groups >> group & 1u) != 0);
}

uint all_quads(Cluster cluster) {
    return bitfieldInsert(0u, ~0u, 0, int(cluster.quads));
}

// What an invocation has kept of its cluster.
struct ClusterOutput {
    uint runs;
    uint entries;       // entries of the quad list
    uint drawn;         // quads that are drawn, through the list or in compute
    uint tested;
    uint in_compute;
};

// Where an invocation's first run goes, and the `place` of that run.
struct Room {
    uint run;
    uint place;
};

const uint NO_ROOM = ~0u;

shared uint first_run;
shared uint level_quads[LEVELS];
shared uint segment_runs, segment_tested, segment_in_compute;

// Records the segment, and reserves this invocation's runs. Their index is NO_ROOM if the list has
// overflowed. All invocations must call this together.
Room reserve_runs(Cluster cluster, ClusterOutput own) {
    uint lane = gl_LocalInvocationIndex, batch = batch_of(cluster.group), segment = gl_WorkGroupID.x;
    if (lane < LEVELS) level_quads[lane] = 0;
    if (lane == 0) segment_runs = segment_tested = segment_in_compute = 0;
    uvec4 end = running_sum(own.entries * in_batch(batch)), total = sums[CULL_GROUP - 1];
    uint run = own.runs != 0 ? atomicAdd(segment_runs, own.runs) : 0;
    if (own.drawn != 0) atomicAdd(level_quads[level_of(push.nodes.at[cluster.slot].level)], own.drawn);
    if (own.tested != 0) atomicAdd(segment_tested, own.tested);
    if (own.in_compute != 0) atomicAdd(segment_in_compute, own.in_compute);
    barrier();

    if (lane == 0) {
        uint entries = total.x + total.y + total.z + total.w;
        first_run = atomicAdd(push.head.is.runs, segment_runs);
        // The running totals could wrap around, so an overflow is flagged in a word of its own.
        bool fits = atomicAdd(push.head.is.all_entries, entries) + entries <= push.list_room && first_run + segment_runs <= push.list_room / ENTRIES_PER_RUN;
        if (!fits) atomicOr(push.head.is.overflowed, 1);
        push.runs.segments[segment].first_run = first_run;
        push.runs.segments[segment].runs = segment_runs;
        if (!fits) first_run = NO_ROOM;
        atomicAdd(push.counters.stats.quads_tested, segment_tested);
        if (segment_in_compute != 0) atomicAdd(push.counters.stats.quads_in_compute, segment_in_compute);
    }
    if (lane < 4) push.runs.segments[segment].entries[lane] = total[lane];
    if (lane < 4 && total[lane] != 0) {
        atomicAdd(push.item_groups.at[push.runs.segments[segment].item_group].entries[lane], total[lane]);
        atomicAdd(push.head.is.entries[lane], total[lane]);
    }
    if (lane < LEVELS && level_quads[lane] != 0) atomicAdd(push.head.is.level_quads[lane], level_quads[lane]);
    barrier();
    return Room(first_run == NO_ROOM ? NO_ROOM : first_run + run, end[batch] - own.entries | batch << RUN_BATCH_SHIFT);
}

// Keeps those quads of a cluster whose bits are set in `bits`. They take `entries` of the quad list.
void keep_quads(Cluster cluster, uint bits, uint entries, uint tested, uint in_compute) {
    Room room = reserve_runs(cluster, ClusterOutput(uint(bits != 0), entries, bitCount(bits) + in_compute, tested, in_compute));
    if (bits != 0 && room.run != NO_ROOM) push.runs.at[room.run] = Run(cluster.slot, cluster.first_quad, bits, room.place);
}
