// Writes the entries of the quad list. A workgroup takes the runs of one segment.

#include "culling/tables.glsl"

layout(local_size_x = CULL_GROUP) in;
layout(push_constant) uniform ListPush { ListPush_MEMBERS } push;
uint pushed_zero() { return 0; }

// The segment's first entry in each batch.
shared uint starts[4];

void main() {
    uint lane = gl_LocalInvocationIndex, segment = gl_WorkGroupID.x, runs = push.runs.segments[segment].runs;
    if (runs == 0 || push.head.is.overflowed != 0) return;
    if (lane < 4) starts[lane] = batch_starts(BY_BATCH(push.head.is.entries))[lane];
    barrier();
    uint item_group = push.runs.segments[segment].item_group;
    uvec4 earlier = uvec4(0);
    for (uint n = lane; n < item_group; n += CULL_GROUP) earlier += BY_BATCH(push.item_groups.at[n].entries);
    for (uint n = push.item_groups.at[item_group].first_segment + lane; n < segment; n += CULL_GROUP) {
        earlier += BY_BATCH(push.runs.segments[n].entries);
    }
    for (uint batch = 0; batch < 4; batch++) {
        if (earlier[batch] != 0) atomicAdd(starts[batch], earlier[batch]);
    }
    barrier();

    for (uint n = lane; n < runs; n += CULL_GROUP) {
        uint run = push.runs.segments[segment].first_run + n, place = push.runs.at[run].place;
        uint next = starts[place >> RUN_BATCH_SHIFT] + place % (1u << RUN_BATCH_SHIFT);
        for (uint bits = push.lists_runs != 0 ? 1 : push.runs.at[run].bits; bits != 0; bits &= bits - 1) {
            push.list.at[next++] = run << ENTRY_RUN_SHIFT | findLSB(bits);
        }
    }
}
