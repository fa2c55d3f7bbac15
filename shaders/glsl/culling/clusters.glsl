// An invocation for each cluster of the fine groups. A workgroup adds what is left of them to the
// quad list in order, and writes a command for that in each solid batch.

struct Cluster {
    uint slot;
    uint group;
    uint first_quad;
    uint quads;
    uint word;          // where in the mesh its box is, and then its bits
    uint state;         // of its node, before this phase
};

// The chosen cluster with this number.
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

// What an invocation has made of its cluster.
struct Yield {
    uint entries;       // for the list
    uint drawn;         // quads, by the list or otherwise
    uint tested;
    uint in_compute;
};

// Where in the list this invocation writes its entries, or NO_ROOM. Commands take an entry for
// `entry_quads` quads. All must call it together.
uint reserve_in_list(uint group, uint level, Yield yield, uint entry_quads) {
    uint lane = gl_LocalInvocationIndex, batch = batch_of(group);
    if (lane < LEVELS) level_quads[lane] = 0;
    uvec4 own = uvec4(yield.entries * (1 - batch), yield.entries * batch, yield.tested, yield.in_compute);
    uvec4 end = running_sum(own), total = sums[CULL_GROUP - 1];
    if (yield.drawn != 0) atomicAdd(level_quads[level], yield.drawn);
    if (lane == 0) {
        list_start = atomicAdd(push.list.head.quads, total.x + total.y);
        // The sum could wrap round, so an overflow has a word of its own.
        bool fits = list_start + total.x + total.y <= push.list_room && max(total.x, total.y) <= COMMAND_QUADS;
        if (!fits) list_start = NO_ROOM;
        if (!fits) atomicOr(push.list.head.overflowed, 1);
        atomicAdd(push.tally.funnel.quads_tested, total.z);
        atomicAdd(push.tally.funnel.quads_in_compute, total.w);
    }
    barrier();

    if (list_start == NO_ROOM) return NO_ROOM;
    if (lane < LEVELS && level_quads[lane] != 0) atomicAdd(push.list.head.level_quads[lane], level_quads[lane]);
    if (lane < 2) {
        uint first = list_start + lane * total.x, command = lane == 0 ? push.first_command.x : push.first_command.y;
        push.commands.at[command + gl_WorkGroupID.x] = DrawCommand(6 * entry_quads * total[lane], 1, 0, 4 * entry_quads * first, LISTED_INSTANCE);
    }
    return list_start + (batch == 0 ? end.x : total.x + end.y) - yield.entries;
}

// Lists the quads of a cluster that have these bits.
void list_quads(Cluster cluster, uint level, uint bits, uint tested, uint in_compute) {
    uint next = reserve_in_list(cluster.group, level, Yield(bitCount(bits), bitCount(bits) + in_compute, tested, in_compute), 1);
    if (next == NO_ROOM) return;
    for (; bits != 0; bits &= bits - 1) push.list.at[next++] = uvec2(cluster.slot, cluster.first_quad + findLSB(bits));
}
