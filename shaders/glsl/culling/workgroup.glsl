// A workgroup with an invocation for each item or cluster.

layout(local_size_x = CULL_GROUP) in;

shared uvec4 sums[CULL_GROUP];

// The sum of `value` over this invocation and those before it. All must call it together.
// Afterwards the last of `sums` is the workgroup's total.
uvec4 running_sum(uvec4 value) {
    uint lane = gl_LocalInvocationIndex;
    for (uint reach = 1; reach < CULL_GROUP; reach *= 2) {
        barrier();
        sums[lane] = value;
        barrier();
        if (lane >= reach) value += sums[lane - reach];
    }
    barrier();
    sums[lane] = value;
    barrier();
    return value;
}

// Stores the choice of this invocation's item, which has `clusters` in its fine groups.
void store_choice(Choice choice, uint clusters) {
    if (is_fine()) {
        uint end = running_sum(uvec4(clusters)).x;
        choice.first_cluster = end - clusters;
        if (gl_LocalInvocationIndex == CULL_GROUP - 1) push.group_totals.at[gl_WorkGroupID.x].x = end;
    }
    push.choices.at[gl_GlobalInvocationID.x] = choice;
}
