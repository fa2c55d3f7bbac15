// The common part of the shaders that run an invocation for each cluster of the fine groups. A
// workgroup appends its surviving quads to the quad list in order, and writes one indirect command
// for them in each solid batch.

struct Cluster {
    uint slot;
    uint group;
    uint first_quad;
    uint quads;
    uint word;          // the mesh's word that holds the cluster's box; the next holds its visibility bits
    uint state;         // the node's `visible`, before this phase
};

// Finds a cluster by its number among all chosen clusters, with a binary search of the prefix sums.
Cluster find_cluster(uint number) {
    uint index = 0, totals = (push.item_count + CULL_GROUP - 1) / CULL_GROUP;
    for (uint reach = 1u << findMSB(totals); reach > 0; reach /= 2) {
        if (index + reach < totals && push.group_totals.at[min(index + reach, totals - 1)].x <= number) index += reach;
    }
    number -= push.group_totals.at[index].x;
    index *= CULL_GROUP;
    for (uint reach = CULL_GROUP / 2; reach > 0; reach /= 2) {
        if (push.choices.at[index + reach].first_cluster <= number) index += reach;
    }
    number -= push.choices.at[index].first_cluster;

    uint slot = push.items.at[index] >> ITEM_SLOT_SHIFT, fine = push.choices.at[index].fine_groups;
    uint group = 0, quads = 0, quads_before = 0, clusters_before = 0;
    [[dont_unroll]] for (; group < GROUPS; group++) {
        quads = quads_in_group(slot, group);
        uint chosen = clusters_of(group, quads) * (fine >> group & 1u);
        if (number < chosen) break;
        number -= chosen;
        quads_before += quads;
        clusters_before += clusters_of(group, quads);
    }
    uint word = parts_of(push.nodes.at[slot].format).clusters + 2 * (clusters_before + number);
    uint skipped = number * CLUSTER_QUADS;
    return Cluster(slot, group, quads_before + skipped, min(quads - skipped, CLUSTER_QUADS), word, fine >> GROUPS);
}

const uint NO_ROOM = ~0u;

shared uint list_start;
shared uint level_quads[LEVELS];

// What an invocation has kept of its cluster.
struct ClusterOutput {
    uint entries;       // entries of the quad list
    uint drawn;         // quads that are drawn, through the list or in compute
    uint tested;
    uint in_compute;
};

// Reserves this invocation's entries in the quad list, and returns the index of the first or
// NO_ROOM. Each entry stands for `entry_quads` quads. All invocations must call this together.
uint reserve_in_list(uint group, uint level, ClusterOutput own_output, uint entry_quads) {
    uint lane = gl_LocalInvocationIndex, batch = batch_of(group);
    if (lane < LEVELS) level_quads[lane] = 0;
    uvec4 own = uvec4(own_output.entries * (1 - batch), own_output.entries * batch, own_output.tested, own_output.in_compute);
    uvec4 end = running_sum(own), total = sums[CULL_GROUP - 1];
    if (own_output.drawn != 0) atomicAdd(level_quads[level], own_output.drawn);
    if (lane == 0) {
        list_start = atomicAdd(push.list.head.quads, total.x + total.y);
        // The running total could wrap around, so an overflow is flagged in a word of its own.
        bool fits = list_start + total.x + total.y <= push.list_room && max(total.x, total.y) <= COMMAND_QUADS;
        if (!fits) list_start = NO_ROOM;
        if (!fits) atomicOr(push.list.head.overflowed, 1);
        atomicAdd(push.counters.stats.quads_tested, total.z);
        atomicAdd(push.counters.stats.quads_in_compute, total.w);
    }
    barrier();

    if (list_start == NO_ROOM) return NO_ROOM;
    if (lane < LEVELS && level_quads[lane] != 0) atomicAdd(push.list.head.level_quads[lane], level_quads[lane]);
    if (lane < 2) {
        uint first = list_start + lane * total.x, command = lane == 0 ? push.first_command.x : push.first_command.y;
        push.commands.at[command + gl_WorkGroupID.x] = DrawCommand(6 * entry_quads * total[lane], 1, 0, 4 * entry_quads * first, LISTED_INSTANCE);
    }
    return list_start + (batch == 0 ? end.x : total.x + end.y) - own_output.entries;
}

// Appends to the quad list those quads of a cluster whose bits are set in `bits`.
void list_quads(Cluster cluster, uint level, uint bits, uint tested, uint in_compute) {
    uint next = reserve_in_list(cluster.group, level, ClusterOutput(bitCount(bits), bitCount(bits) + in_compute, tested, in_compute), 1);
    if (next == NO_ROOM) return;
    for (; bits != 0; bits &= bits - 1) push.list.at[next++] = uvec2(cluster.slot, cluster.first_quad + findLSB(bits));
}
