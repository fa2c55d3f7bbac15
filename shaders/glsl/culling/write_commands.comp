// Writes a phase's indirect commands: a few for the quad list, or else one for each span of chosen groups.
// They keep the order of the draw list, so that a picture repeats exactly.
//
// The CPU has given each batch's multi-draw some draw slots (`maxDrawCount`). Spare slots are emptied. If
// there are too few, the commands from the last slot on spill: they move up by one, and are cut into meshlets
// that are numbered in `first_index`. The last slot then draws an instance for each meshlet, so the same quads
// arrive in the same order. See meshlets.glsl.

#include "culling/tables.glsl"

layout(push_constant) uniform CommandsPush { CommandsPush_MEMBERS } push;
uint pushed_zero() { return 0; }

#include "culling/phase.glsl"
#include "culling/running_sum.glsl"
#include "culling/spans.glsl"

// What the whole phase draws.
SpanCounts all_spans;

bool has_slots(uint batch) {
    return push.slots[batch] != NO_SLOTS;
}

// The first command of a batch that spills, or the number of its commands if none does.
uint first_spilled(uint batch) {
    uint commands = all_spans.commands[batch];
    return !has_slots(batch) ? 0 : commands > push.slots[batch] ? push.slots[batch] - 1 : commands;
}

void visit_span(uint slot, Choice choice, uint batch, uint first_quad, uint quads, SpanCounts before) {
    uint index = before.commands[batch], meshlet = before.meshlets[batch], at = push.first_command[batch] + index;
    bool spills = index >= first_spilled(batch);
    uint first_instance = push.phase == PHASE_SHADOWS ? slot * MAX_SHADOW_PARTS : slot;
    push.commands.at[at + uint(spills)] = DrawCommand(6 * quads, choice.instances, spills ? meshlet : 0, 4 * first_quad, first_instance);
    if (index == first_spilled(batch)) {
        push.commands.at[at] = DrawCommand(6 * MESHLET_QUADS, all_spans.meshlets[batch] - meshlet, 0, 4 * MESHLET_QUADS * batch, SPILLED_INSTANCE + meshlet);
    }
}

void count_quads(uint level, uint quads) {
    if (push.phase == PHASE_SHADOWS) atomicAdd(push.counters.stats.shadow_quads, quads);
    else atomicAdd(push.counters.level_quads[0][level], quads);
}

// The sum of `value` over the workgroup. All invocations must call this together.
uvec4 workgroup_sum(uvec4 value) {
    running_sum(value);
    return sums[CULL_GROUP - 1];
}

// The spans of the item groups before `end`.
SpanCounts spans_before(uint end) {
    SpanCounts own = SpanCounts(uvec4(0), uvec4(0));
    for (uint n = gl_LocalInvocationIndex; n < end; n += CULL_GROUP) {
        own.commands += BY_BATCH(push.item_groups.at[n].commands);
        own.meshlets += BY_BATCH(push.item_groups.at[n].meshlets);
    }
    return SpanCounts(workgroup_sum(own.commands), workgroup_sum(own.meshlets));
}

void write_span_commands() {
    all_spans = spans_before(gl_NumWorkGroups.x);
    SpanCounts before = spans_before(gl_WorkGroupID.x), own = SpanCounts(uvec4(0), uvec4(0));
    Choice choice = push.choices.at[gl_GlobalInvocationID.x];
    uint slot = chosen_groups(choice) != 0 ? push.items.at[gl_GlobalInvocationID.x] >> ITEM_SLOT_SHIFT : 0;
    uint quads = walk_spans(slot, choice, own, false).x;
    if (quads != 0) count_quads(level_of(push.nodes.at[slot].level), quads * choice.instances);
    before.commands += running_sum(own.commands) - own.commands;
    before.meshlets += running_sum(own.meshlets) - own.meshlets;
    walk_spans(slot, choice, before, true);
}

// A batch has enough slots for the longest list. Mesh shaders take an entry each, and need no command.
void write_list_commands() {
    uint lane = gl_LocalInvocationIndex;
    uvec4 entries = BY_BATCH(push.head.is.entries), starts = batch_starts(entries);
    all_spans = SpanCounts((entries + COMMAND_QUADS - 1) / COMMAND_QUADS, entries);
    if (lane < LEVELS) count_quads(lane, push.head.is.level_quads[lane]);
    for (uint batch = 0; batch < 4; batch++) {
        for (uint n = lane; has_slots(batch) && n < all_spans.commands[batch]; n += CULL_GROUP) {
            uint quads = min(entries[batch] - n * COMMAND_QUADS, COMMAND_QUADS);
            push.commands.at[push.first_command[batch] + n] = DrawCommand(6 * quads, 1, 0, 4 * (starts[batch] + n * COMMAND_QUADS), LISTED_INSTANCE);
        }
    }
}

// Empties a batch's spare slots, and writes what its draws read.
void finish_batch(uint batch, bool draws_list) {
    uint lane = gl_LocalInvocationIndex, start = push.first_command[batch], slots = push.slots[batch];
    uint commands = all_spans.commands[batch], meshlets = all_spans.meshlets[batch];
    for (uint n = commands + lane; has_slots(batch) && n < slots; n += CULL_GROUP) push.commands.at[start + n] = DrawCommand(0, 0, 0, 0, 0);
    if (lane != 0) return;

    uint first_entry = draws_list ? batch_starts(all_spans.meshlets)[batch] : NOT_LISTED;
    push.counters.draw_counts[batch] = min(min(commands, slots), push.most_draws);
    push.counters.spills[batch] = uvec4(start + first_spilled(batch) + 1, start + commands + 1, meshlets, first_entry);
    push.counters.meshlet_workgroups[batch] = uvec4(min(meshlets, MESH_ROW), (meshlets + MESH_ROW - 1) / MESH_ROW, 1, 0);
    push.counters.phase_commands[push.phase][batch] = commands;
    if (push.phase == PHASE_SHADOWS) push.counters.stats.shadow_commands += commands;
    else push.counters.stats.commands += commands;
    if (has_slots(batch)) push.counters.spilled_commands += commands - first_spilled(batch);
    else push.counters.stats.mesh_workgroups += meshlets;
}

void main() {
    bool draws_list = is_fine() && push.head.is.overflowed == 0, is_first = gl_WorkGroupID.x == 0;
    if (!draws_list) write_span_commands();
    else if (is_first) write_list_commands();
    [[dont_unroll]] for (uint batch = 0; is_first && batch < 4; batch++) finish_batch(batch, draws_list);
}
