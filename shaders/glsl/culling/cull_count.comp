// Counts the commands and the quads of the groups that are drawn whole.

#include "culling/cull.glsl"
#include "culling/workgroup.glsl"

shared uint totals[4];

void count_quads(uint level, uint quads) {
    if (push.phase == PHASE_SHADOWS) {
        atomicAdd(push.counters.stats.shadow_quads, quads);
    } else {
        atomicAdd(push.counters.stats.quads_drawn, quads);
        atomicAdd(push.counters.level_quads[level], quads);
    }
}

void main() {
    uint index = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex;
    if (lane < 4) totals[lane] = 0;
    barrier();

    Choice choice = push.choices.at[index];
    if (!draws_list()) choice.groups |= choice.fine_groups & GROUP_BITS;
    else if (index < LEVELS) count_quads(index, push.list.head.level_quads[index]);
    if (choice.groups != 0) {
        // Neighbouring groups of one batch share a command, even across an empty group.
        uint slot = push.items.at[index] >> ITEM_SLOT_SHIFT, drawn = 0, open_batch = ~0u;
        for (uint group = 0; group < GROUPS; group++) {
            uint quads = quads_in_group(slot, group);
            if (quads == 0) continue;
            bool wanted = (choice.groups >> group & 1u) != 0;
            if (wanted && open_batch != batch_of(group)) choice.counts += 1u << 4 * batch_of(group);
            drawn += wanted ? quads : 0;
            open_batch = wanted ? batch_of(group) : ~0u;
        }
        push.choices.at[index] = choice;
        count_quads(level_of(push.nodes.at[slot].level), drawn * (choice.counts >> INSTANCES_SHIFT));
        for (uint batch = 0; batch < 4; batch++) atomicAdd(totals[batch], commands_of(choice)[batch]);
    }
    barrier();
    if (lane == 0) push.group_totals.at[gl_WorkGroupID.x] = uvec4(totals[0], totals[1], totals[2], totals[3]);
}
