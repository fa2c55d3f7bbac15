// Fine culling. An invocation culls one cluster, and then its quads one by one.
//
// A cluster has a bit for each quad that was visible in the previous frame. The early phase draws
// those quads if they cover a sample. The late phase tests all quads against the early depth, and
// draws the visible ones that are missing.

#include "culling/cluster_test.glsl"
#include "culling/outline.glsl"
#include "indirect/quad_test.glsl"

// Returns the bits of the quads to draw. `tested` gets the number of quads that no earlier phase
// tested.
uint cull(Cluster cluster, uint level, out uint tested) {
    Words mesh = push.nodes.at[cluster.slot].mesh;
    ivec3 origin = push.nodes.at[cluster.slot].origin;
    uint facing = cluster.group % FACINGS;
    uint shown = cluster.state == NODE_BY_QUAD ? mesh.at[cluster.word + 1] : 0;
    uint candidates = push.phase == PHASE_ONLY ? all_quads(cluster) : shown;
    bool is_late = push.phase == PHASE_LATE;
    if (is_late) {
        Box box = box_of(origin, level, mesh.at[cluster.word]);
        candidates = may_show(box, facing, float(1u << level)) ? all_quads(cluster) : 0;
    }
    tested = bitCount(is_late ? candidates & ~shown : candidates);

    Projection projection = projection_of(facing, origin, level);
    uint drawn = 0, kept = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
        uint n = findLSB(candidates);
        Verdict verdict = test_quad(projection, outline_of(projection, shape_of(mesh.at[cluster.first_quad + n])), is_late);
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
    list_quads(cluster, level, drawn, tested, 0);
}
