// Fine culling. An invocation culls one cluster, and then its quads one by one.
//
// A cluster has a bit for each quad that showed in the last frame. The early phase draws those of
// them that cover a sample. The late phase tests all quads against that depth, and draws the rest.

#include "culling/cull.glsl"
#include "culling/workgroup.glsl"
#include "culling/clusters.glsl"
#include "culling/box_tests.glsl"
#include "culling/quad_test.glsl"

// The cells of `box` have quads of this facing.
bool may_show(Box box, uint facing, float cell_blocks) {
    uint axis = facing >> 1;
    vec3 low = to_uvw(axis, box.low), high = to_uvw(axis, box.high);
    if ((facing & 1u) == 1) low.z += cell_blocks;
    else high.z -= cell_blocks;
    vec3 far = max(abs(low), abs(high));
    float farthest = length(far), height = max(max(low.z, -high.z), 0.0);
    vec3 margin = vec3(growth(vec3(far.xy, height), farthest), 0.0) + DEPTH_SLACK * farthest;
    box = Box(to_xyz(axis, low - margin), to_xyz(axis, high + margin));
    return (facing_groups(box) >> facing & 1u) != 0 && in_frustum(box) && !is_occluded(box);
}

// The bits of the quads to draw. `tested` counts those that no earlier phase looked at.
uint cull(Cluster cluster, uint level, out uint tested) {
    Words mesh = push.nodes.at[cluster.slot].mesh;
    ivec3 origin = push.nodes.at[cluster.slot].origin;
    uint facing = cluster.group % 6, axis = facing >> 1, all_quads = ~0u >> CLUSTER_QUADS - cluster.quads;
    uint shown = cluster.state == NODE_BY_QUAD ? mesh.at[cluster.word + 1] : 0, candidates = shown;
    bool is_late = push.phase == PHASE_LATE;
    if (is_late) {
        Box box = box_of(origin, level, mesh.at[cluster.word]);
        candidates = may_show(box, facing, float(1u << level)) ? all_quads : 0;
    }
    tested = bitCount(is_late ? candidates & ~shown : candidates);

    Lens lens = lens_of(axis);
    ivec3 start = to_uvw(axis, origin - frame.eye_block);
    vec3 eye_fraction = to_uvw(axis, frame.eye_fraction);
    uint drawn = 0, kept = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
        uint n = findLSB(candidates), shape = shape_of(mesh.at[cluster.first_quad + n]);
        ivec3 low = start + ivec3(unpack_cell(shape) + uvec3(0, 0, facing & 1u) << level);
        ivec3 high = low + ivec3(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1 << level, 0);
        Verdict verdict = test_quad(lens, vec3(low) - eye_fraction, vec3(high) - eye_fraction, (facing & 1u) == 1, is_late);
        drawn |= uint(verdict.is_drawn) << n;
        kept |= uint(verdict.is_kept) << n;
    }
    if (!is_late) return drawn;
    mesh.at[cluster.word + 1] = kept;
    return cluster.state == NODE_WHOLE ? 0 : drawn & ~shown;
}

void main() {
    uint drawn = 0, level = 0, tested = 0;
    Cluster cluster = Cluster(0, 0, 0, 0, 0, 0);
    if (gl_GlobalInvocationID.x < push.list.head.clusters) {
        cluster = find_cluster(gl_GlobalInvocationID.x);
        level = level_of(push.nodes.at[cluster.slot].level);
        drawn = cull(cluster, level, tested);
    }
    uint next = reserve_in_list(cluster.group, level, bitCount(drawn), tested);
    if (next == NO_ROOM) return;
    for (; drawn != 0; drawn &= drawn - 1) push.list.at[next++] = uvec2(cluster.slot, cluster.first_quad + findLSB(drawn));
}
