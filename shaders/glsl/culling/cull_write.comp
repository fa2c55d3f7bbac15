// Writes the indirect commands of the groups that are drawn whole, after the commands of the quad
// list. They keep the order of the draw list, so that a picture repeats exactly.

#include "culling/cull.glsl"
#include "culling/workgroup.glsl"

// Writes the commands that cull_count.comp counted, from `next` on in each batch.
void write_commands(uint slot, Choice choice, uvec4 next) {
    uint instances = choice.counts >> INSTANCES_SHIFT;
    uint first_instance = push.phase == PHASE_SHADOWS ? slot * MAX_SHADOW_PARTS : slot;
    uint first_quad = 0, run_start = 0, open_batch = ~0u;
    for (uint group = 0; group < GROUPS; group++) {
        uint quads = quads_in_group(slot, group);
        if (quads == 0) continue;
        uint batch = (choice.groups >> group & 1u) != 0 ? batch_of(group) : ~0u;
        if (batch != ~0u) {
            if (batch != open_batch) {
                run_start = first_quad;
                next += uvec4(equal(uvec4(batch), uvec4(0, 1, 2, 3)));
            }
            uint run = first_quad + quads - run_start;
            push.commands.at[next[batch] - 1] = DrawCommand(6 * run, instances, 0, 4 * run_start, first_instance);
        }
        open_batch = batch;
        first_quad += quads;
    }
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    // Most workgroups have nothing to write, but the last one must report the totals.
    bool is_last = gl_WorkGroupID.x == gl_NumWorkGroups.x - 1;
    if (push.group_totals.at[gl_WorkGroupID.x] == uvec4(0) && !is_last) return;

    uvec4 earlier = uvec4(0);
    for (uint group = gl_LocalInvocationIndex; group < gl_WorkGroupID.x; group += CULL_GROUP) {
        earlier += push.group_totals.at[group];
    }
    running_sum(earlier);
    earlier = sums[CULL_GROUP - 1];
    if (draws_list()) earlier.xy += push.list.head.workgroups[0];

    Choice choice = push.choices.at[index];
    uvec4 own = commands_of(choice), end = earlier + running_sum(own);
    if (own != uvec4(0)) write_commands(push.items.at[index] >> ITEM_SLOT_SHIFT, choice, push.first_command + end - own);
    if (is_last && gl_LocalInvocationIndex == CULL_GROUP - 1) push.counters.commands = end;
}
