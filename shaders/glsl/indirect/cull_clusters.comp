// Fine culling. An invocation culls one cluster, and then teams test the surviving clusters' quads.
//
// A cluster has a bit for each quad that was visible in the previous frame. The early phase draws
// those quads if they cover a sample. The late phase tests all quads against the early depth, and
// draws the visible ones that are missing. The early phase has dealt with the quads whose bits are set, so a
// moving picture tests those again only once in a few frames, to clear the bits of the hidden ones.

#include "culling/cluster_test.glsl"
#include "culling/outline.glsl"
#include "culling/teams.glsl"
#include "indirect/quad_test.glsl"

// Returns the quads that are drawn, and those that are kept as visible.
uvec3 visit_share(Share share, const bool variant) {
    Words mesh = push.nodes.at[share.slot].mesh;
    Projection projection = projection_of(share.group % FACINGS, push.nodes.at[share.slot].origin, level_of(push.nodes.at[share.slot].level));
    uvec3 found = uvec3(0);
    while (share.bits != 0) {
        uint n = findLSB(share.bits);
        Verdict verdict = test_quad(projection, outline_of(projection, shape_of(mesh.at[share.first_quad + n])), push.phase == PHASE_LATE);
        found |= uvec3(verdict.is_drawn, verdict.is_kept, 0) << n;
        share.bits = without_lowest(share.bits, TEAM);
    }
    return found;
}

void main() {
    Cluster cluster = own_cluster();
    bool is_late = push.phase == PHASE_LATE && !cluster.is_whole;
    uint shown = shown_quads(cluster), candidates = shown;
    if (is_late) candidates = may_show(cluster) ? all_quads(cluster) : 0;
    else if (cluster.is_whole || push.phase == PHASE_ONLY) candidates = is_solid(cluster) ? all_quads(cluster) : 0;
    bool is_retested = (frame.retested_turns >> cluster.word / 2 % RETEST_FRAMES & 1u) != 0;
    uint trusted = is_late && !is_retested ? candidates & shown : 0;
    uvec3 found = visit_in_teams(cluster, candidates & ~trusted, false);

    // What the early phase has tested is neither counted nor drawn again.
    uint is_new = !is_late ? ~0u : cluster.state == NODE_WHOLE ? 0 : ~shown;
    uint drawn = is_solid(cluster) ? found.x & is_new : all_quads(cluster);
    if (is_late) push.nodes.at[cluster.slot].mesh.at[cluster.word + 1] = found.y | trusted;
    keep_quads(cluster, drawn, bitCount(drawn), bitCount(candidates & is_new), 0);
}
