// Visibility tests for a cluster of the main view.

#include "culling/cull.glsl"
#include "culling/clusters.glsl"
#include "culling/box_tests.glsl"

// Whether any quad within a cluster's box may be visible.
bool may_show(Cluster cluster) {
    uint facing = cluster.group % FACINGS, axis = facing >> 1, level = level_of(push.nodes.at[cluster.slot].level);
    Box box = box_of(push.nodes.at[cluster.slot].origin, level, push.nodes.at[cluster.slot].mesh.at[cluster.word]);
    float cell_blocks = float(1u << level);
    vec3 low = to_uvw(axis, box.low), high = to_uvw(axis, box.high);
    if ((facing & 1u) == 1) low.z += cell_blocks;
    else high.z -= cell_blocks;
    vec3 far = max(abs(low), abs(high));
    float farthest = length(far), height = max(max(low.z, -high.z), 0.0);
    vec3 margin = vec3(linear_growth(vec3(far.xy, height), farthest), 0.0) + DEPTH_SLACK * farthest;
    box = Box(to_xyz(axis, low - margin), to_xyz(axis, high + margin));
    return (facing_groups(box) >> facing & 1u) != 0 && in_frustum(box) && !is_occluded(box);
}

bool is_solid(Cluster cluster) {
    return (OCCLUDING_GROUPS >> cluster.group & 1u) != 0;
}

// The quads that were visible in the previous frame, as far as the cluster records them.
uint shown_quads(Cluster cluster) {
    return cluster.state == NODE_BY_QUAD && !cluster.is_whole ? push.nodes.at[cluster.slot].mesh.at[cluster.word + 1] : 0;
}

// Two-phase occlusion culling of whole clusters. The early phase draws the clusters that were
// visible in the previous frame. The late phase draws the others, unless the early depth hides
// them.
bool is_drawn_whole(Cluster cluster) {
    bool has_shown = shown_quads(cluster) != 0;
    if (cluster.is_whole || push.phase != PHASE_LATE) return cluster.is_whole || has_shown || push.phase == PHASE_ONLY;
    bool shows = may_show(cluster);
    push.nodes.at[cluster.slot].mesh.at[cluster.word + 1] = shows ? all_quads(cluster) : 0;
    return shows && !has_shown && cluster.state != NODE_WHOLE;
}
