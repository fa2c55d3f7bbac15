// Visibility tests for a cluster of the main view.

#include "culling/cull.glsl"
#include "culling/workgroup.glsl"
#include "culling/clusters.glsl"
#include "culling/box_tests.glsl"

// Whether any quad of this facing, on the cells within `box`, may be visible.
bool may_show(Box box, uint facing, float cell_blocks) {
    uint axis = facing >> 1;
    vec3 low = to_uvw(axis, box.low), high = to_uvw(axis, box.high);
    if ((facing & 1u) == 1) low.z += cell_blocks;
    else high.z -= cell_blocks;
    vec3 far = max(abs(low), abs(high));
    float farthest = length(far), height = max(max(low.z, -high.z), 0.0);
    vec3 margin = vec3(linear_growth(vec3(far.xy, height), farthest), 0.0) + DEPTH_SLACK * farthest;
    box = Box(to_xyz(axis, low - margin), to_xyz(axis, high + margin));
    return (facing_groups(box) >> facing & 1u) != 0 && in_frustum(box) && !is_occluded(box);
}

uint all_quads(Cluster cluster) {
    return ~0u >> CLUSTER_QUADS - cluster.quads;
}

// Two-phase occlusion culling of whole clusters. The early phase draws the clusters that were
// visible in the previous frame. The late phase draws the others, unless the early depth hides
// them.
bool is_drawn_whole(Cluster cluster, uint level) {
    Words mesh = push.nodes.at[cluster.slot].mesh;
    bool has_shown = cluster.state == NODE_BY_QUAD && mesh.at[cluster.word + 1] != 0;
    if (push.phase != PHASE_LATE) return has_shown || push.phase == PHASE_ONLY;
    Box box = box_of(push.nodes.at[cluster.slot].origin, level, mesh.at[cluster.word]);
    bool shows = may_show(box, cluster.group % FACINGS, float(1u << level));
    mesh.at[cluster.word + 1] = shows ? all_quads(cluster) : 0;
    return shows && !has_shown && cluster.state != NODE_WHOLE;
}
