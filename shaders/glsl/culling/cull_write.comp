// Writes the chosen commands in the order of the draw list, so that a picture repeats exactly.

#include "culling/cull.glsl"

// Writes the commands that cull_choose.comp counted, from `next` on in each pass.
void write_commands(uint slot, uint drawn, uvec4 next) {
    uint first_quad = 0, run_start = 0, open_pass = ~0u;
    for (uint group = 0; group < GROUPS; group++) {
        uint quads = quads_in_group(slot, group);
        if (quads == 0) continue;
        uint pass = (drawn >> group & 1u) != 0 ? pass_of(group) : ~0u;
        if (pass != ~0u) {
            if (pass != open_pass) {
                run_start = first_quad;
                next += uvec4(equal(uvec4(pass), uvec4(0, 1, 2, 3)));
            }
            uint run = first_quad + quads - run_start;
            push.commands.at[next[pass] - 1] = DrawCommand(6 * run, 1, 0, 4 * run_start, slot);
        }
        open_pass = pass;
        first_quad += quads;
    }
}

void main() {
    uvec4 earlier = uvec4(0);
    for (uint group = gl_LocalInvocationIndex; group < gl_WorkGroupID.x; group += CULL_GROUP) {
        earlier += push.group_totals.at[group];
    }
    running_sum(earlier);
    earlier = sums[CULL_GROUP - 1];

    uint index = gl_GlobalInvocationID.x;
    Choice choice = push.choices.at[index];
    uvec4 own = four_bytes(choice.commands);
    uvec4 end = earlier + running_sum(own);
    if (choice.commands != 0) write_commands(push.items.at[index] >> ITEM_SLOT_SHIFT, choice.groups, push.first_command + end - own);
    if (index == gl_NumWorkGroups.x * CULL_GROUP - 1) {
        push.tally.commands = end;
        if (push.phase < PHASE_CASCADE) push.tally.funnel.commands += end.x + end.y + end.z + end.w;
    }
}
