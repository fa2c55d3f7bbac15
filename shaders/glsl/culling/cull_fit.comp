// Fits the commands of a batch into the draw slots (`maxDrawCount`) that the CPU gave its
// multi-draw. Each workgroup handles one batch.
//
// Spare slots are emptied. If there are too few slots, the commands from the last slot on spill:
// they move up by one, and are cut into meshlets that are numbered in `first_index`. The last slot
// then draws an instance for each meshlet, so the same quads arrive in the same order. See
// meshlets.glsl.

#include "culling/commands.glsl"
#include "culling/running_sum.glsl"

layout(push_constant) uniform FitPush { FitPush_MEMBERS } push;

// Each invocation reads and writes only its own range of the commands, since a barrier does not
// order accesses to a buffer that is not coherent. The last command of each range is handed to the
// next invocation through this array.
shared DrawCommand last_commands[CULL_GROUP];

void main() {
    uint batch = gl_WorkGroupID.x, lane = gl_LocalInvocationIndex;
    uint start = push.first_command[batch], slots = push.slots[batch], count = slots == 0 ? 0 : push.counters.commands[batch];
    bool has_slots = slots != NO_SLOTS;
    for (uint n = count + lane; has_slots && n < slots; n += CULL_GROUP) push.commands.at[start + n] = DrawCommand(0, 0, 0, 0, 0);

    uint end = start + count, first = !has_slots ? start : count > slots ? start + slots - 1 : end;
    uint share = (end - first + CULL_GROUP - 1) / CULL_GROUP;
    uint from = min(first + lane * share, end), to = min(from + share, end), own = 0;
    for (uint n = from; n < to; n++) own += meshlets_of(push.commands.at[n]) * push.commands.at[n].instance_count;
    uint meshlet = running_sum(uvec4(own)).x - own, meshlets = sums[CULL_GROUP - 1].x;
    DrawCommand previous = DrawCommand(0, 0, 0, 0, 0);
    for (uint n = from; n < to; n++) {
        DrawCommand command = push.commands.at[n];
        command.first_index = meshlet;
        meshlet += meshlets_of(command) * command.instance_count;
        if (n > from) push.commands.at[n] = previous;
        previous = command;
    }
    last_commands[lane] = previous;
    barrier();
    if (from < to && to == end) push.commands.at[end] = previous;
    if (from < to && lane != 0) push.commands.at[from] = last_commands[lane - 1];
    if (lane != 0) return;

    if (first < end) push.commands.at[first] = DrawCommand(6 * MESHLET_QUADS, meshlets, 0, 4 * MESHLET_QUADS * batch, SPILLED_INSTANCE);
    push.counters.draw_counts[batch] = min(min(count, slots), push.most_draws);
    push.counters.spills[batch] = uvec4(first + 1, end + 1, meshlets, 0);
    push.counters.meshlet_workgroups[batch] = uvec4(min(meshlets, MESH_ROW), (meshlets + MESH_ROW - 1) / MESH_ROW, 1, 0);
    atomicAdd(push.counters.phase_commands[push.phase][batch], count);
    if (push.phase == PHASE_SHADOWS) atomicAdd(push.counters.stats.shadow_commands, count);
    else atomicAdd(push.counters.stats.commands, count);
    if (has_slots) atomicAdd(push.counters.spilled_commands, end - first);
    else atomicAdd(push.counters.stats.mesh_workgroups, meshlets);
}
