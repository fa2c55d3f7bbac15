// Fits the commands of a batch into the slots that the CPU gave its multi-draw. A workgroup is a batch.
//
// Spare slots are emptied. If there are too few, the commands from the last slot on spill: they move
// up by one, and are cut into chunks that are numbered in `first_index`. The last slot then draws an
// instance for each chunk, so the same quads arrive in the same order. See chunks.glsl.

#include "culling/commands.glsl"
#include "culling/running_sum.glsl"

layout(push_constant) uniform FitPush {
    uvec4 first_command;
    uvec4 slots;
    Commands commands;
    Tally tally;
    uint phase;
    uint most_draws;
} push;

void main() {
    uint batch = gl_WorkGroupID.x, lane = gl_LocalInvocationIndex;
    uint start = push.first_command[batch], slots = push.slots[batch], count = slots == 0 ? 0 : push.tally.commands[batch];
    bool has_slots = slots != NO_SLOTS;
    for (uint n = count + lane; has_slots && n < slots; n += CULL_GROUP) push.commands.at[start + n] = DrawCommand(0, 0, 0, 0, 0);

    uint end = start + count, first = !has_slots ? start : count > slots ? start + slots - 1 : end;
    uint share = (end - first + CULL_GROUP - 1) / CULL_GROUP;
    uint from = min(first + lane * share, end), to = min(from + share, end), own = 0;
    for (uint n = from; n < to; n++) own += chunks_of(push.commands.at[n]) * push.commands.at[n].instance_count;
    // The invocation before this one will write over its first command.
    DrawCommand held = push.commands.at[from];
    memoryBarrierBuffer();
    uint chunk = running_sum(uvec4(own)).x - own, chunks = sums[CULL_GROUP - 1].x;
    for (uint n = from; n < to; n++) {
        DrawCommand next = held;
        if (n + 1 < to) next = push.commands.at[n + 1];
        held.first_index = chunk;
        chunk += chunks_of(held) * held.instance_count;
        push.commands.at[n + 1] = held;
        held = next;
    }
    if (lane != 0) return;

    if (first < end) push.commands.at[first] = DrawCommand(6 * CHUNK_QUADS, chunks, 0, 4 * CHUNK_QUADS * batch, SPILLED_INSTANCE);
    push.tally.draw_counts[batch] = min(min(count, slots), push.most_draws);
    push.tally.spills[batch] = uvec4(first + 1, end + 1, chunks, 0);
    push.tally.chunk_workgroups[batch] = uvec4(min(chunks, MESH_ROW), (chunks + MESH_ROW - 1) / MESH_ROW, 1, 0);
    atomicAdd(push.tally.phase_commands[push.phase][batch], count);
    if (push.phase == PHASE_SHADOWS) atomicAdd(push.tally.funnel.shadow_commands, count);
    else atomicAdd(push.tally.funnel.commands, count);
    if (has_slots) atomicAdd(push.tally.spilled_commands, end - first);
    else atomicAdd(push.tally.funnel.mesh_workgroups, chunks);
}
