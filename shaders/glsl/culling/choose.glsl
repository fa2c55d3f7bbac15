// The main function of the shaders that cull nodes, with an invocation for each item of the draw list. A
// workgroup stores its choices, counts their commands, and reserves segments for their clusters.

#include "culling/running_sum.glsl"
#include "culling/spans.glsl"

// The including shader defines this.
Choice choose(uint item);

void visit_span(uint slot, Choice choice, uint batch, uint first_quad, uint quads, SpanCounts before) {}

shared uint commands[4], meshlets[4], first_segment;

void main() {
    uint index = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex, own = gl_WorkGroupID.x;
    if (lane < 4) commands[lane] = meshlets[lane] = 0;
    Choice choice = Choice(0, 0, 0, 0);
    SpanCounts counts = SpanCounts(uvec4(0), uvec4(0));
    uint clusters = 0;
    if (index < push.item_count) {
        choice = choose(push.items.at[index]);
        clusters = walk_spans(push.items.at[index] >> ITEM_SLOT_SHIFT, choice, counts, false).y;
    }
    choice.first_cluster = running_sum(uvec4(clusters)).x - clusters;
    push.choices.at[index] = choice;
    for (uint batch = 0; batch < 4; batch++) {
        if (counts.commands[batch] == 0) continue;
        atomicAdd(commands[batch], counts.commands[batch]);
        atomicAdd(meshlets[batch], counts.meshlets[batch]);
    }

    clusters = sums[CULL_GROUP - 1].x;
    uint segments = is_fine() ? (clusters + CULL_GROUP - 1) / CULL_GROUP : 0;
    if (lane == 0) {
        first_segment = atomicAdd(push.head.is.segments, segments);
        atomicMax(push.head.is.workgroups[0], min(first_segment + segments, MAX_SEGMENTS));
        if (first_segment + segments > MAX_SEGMENTS) atomicOr(push.head.is.overflowed, 1);
        if (own == 0) push.head.is.workgroups[1] = push.head.is.workgroups[2] = 1;
        push.item_groups.at[own].first_segment = first_segment;
        push.item_groups.at[own].clusters = clusters;
    }
    barrier();
    if (lane < 4) {
        push.item_groups.at[own].commands[lane] = commands[lane];
        push.item_groups.at[own].meshlets[lane] = meshlets[lane];
        push.item_groups.at[own].entries[lane] = 0;
    }
    for (uint n = first_segment + lane; n < min(first_segment + segments, MAX_SEGMENTS); n += CULL_GROUP) {
        push.runs.segments[n].item_group = own;
    }
}
