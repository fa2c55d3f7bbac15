// Numbers the clusters of all chosen nodes in the order of the draw list, and empties the quad
// list. A single workgroup takes the exclusive prefix sum of the totals from cull_choose.comp.

#include "culling/cull.glsl"
#include "culling/workgroup.glsl"

void main() {
    uint lane = gl_LocalInvocationIndex, totals = (push.item_count + CULL_GROUP - 1) / CULL_GROUP;
    uint clusters = 0;
    for (uint first = 0; first < totals; first += CULL_GROUP) {
        uint own = first + lane < totals ? push.group_totals.at[first + lane].x : 0;
        uint end = clusters + running_sum(uvec4(own)).x;
        if (first + lane < totals) push.group_totals.at[first + lane].x = end - own;
        clusters += sums[CULL_GROUP - 1].x;
    }
    if (lane < LEVELS) push.list.head.level_quads[lane] = 0;
    if (lane == 0) {
        uint workgroups = (clusters + CULL_GROUP - 1) / CULL_GROUP;
        bool fits = workgroups <= MAX_WORKGROUPS;
        push.list.head.workgroups[0] = fits ? workgroups : 0;
        push.list.head.workgroups[1] = 1;
        push.list.head.workgroups[2] = 1;
        push.list.head.clusters = clusters;
        push.list.head.quads = 0;
        push.list.head.overflowed = uint(!fits);
    }
}
