// A workgroup with an invocation for each item or cluster.

#include "culling/running_sum.glsl"

// Stores the choice of this invocation's item, which has `clusters` in its fine groups.
void store_choice(Choice choice, uint clusters) {
    if (is_fine()) {
        uint end = running_sum(uvec4(clusters)).x;
        choice.first_cluster = end - clusters;
        if (gl_LocalInvocationIndex == CULL_GROUP - 1) push.group_totals.at[gl_WorkGroupID.x].x = end;
    }
    push.choices.at[gl_GlobalInvocationID.x] = choice;
}
