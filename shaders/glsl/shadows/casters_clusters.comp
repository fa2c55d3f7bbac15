// Fine culling of shadow casters. An invocation finds whether some tile lacks one cluster. Teams then keep
// those of the cluster's quads that cover a texel.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(CasterPush)

#include "culling/phase.glsl"
#include "culling/clusters.glsl"
#include "culling/teams.glsl"
#include "shadows/lack.glsl"
#include "shadows/caster_test.glsl"

// The parts of the windows that lack this cluster, among those chosen for its node.
uvec2 parts_of_cluster(Cluster cluster) {
    Caster caster = push.casters.at[cluster.slot];
    ivec3 origin = ivec3(caster.origin[0], caster.origin[1], caster.origin[2]);
    uvec2 left = uvec2(caster.parts[0], caster.parts[1]), parts = uvec2(0);
    if (cluster.is_whole) return left;
    uint bounds = push.nodes.at[cluster.slot].mesh.at[cluster.word];
    while (left != uvec2(0)) {
        uint cascade = first_part(left) / 4;
        Footprint footprint;
        if (find_footprint(cascade, origin, caster_level(caster.drawn_as), bounds, footprint)) {
            parts |= among_all_parts(cascade, parts_that_lack(cascade, footprint, footprint.top));
        }
        left &= ~among_all_parts(cascade, 15);
    }
    return parts;
}

// Quads are tested in this many of a node's cascades, from the coarsest on. Any others take whole clusters.
const uint TESTED_CASCADES = 3;

// A bit for each cascade that a node is drawn into.
uint cascades_of(uint slot) {
    uvec2 bits = uvec2(push.casters.at[slot].parts[0], push.casters.at[slot].parts[1]);
    bits = (bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x11111111u;
    bits = (bits | bits >> 3) & 0x03030303u;
    bits = (bits | bits >> 6) & 0x000f000fu;
    bits = (bits | bits >> 12) & 0xffu;
    return bits.x | bits.y << 8;
}

// Returns the quads that cover a texel, in each of the tested cascades.
uvec3 visit_share(Share share, const bool variant) {
    Words mesh = push.nodes.at[share.slot].mesh;
    ivec3 origin = push.nodes.at[share.slot].origin;
    uint level = level_of(push.nodes.at[share.slot].level), cascades = cascades_of(share.slot);
    uvec3 found = uvec3(0);
    [[dont_unroll]] for (uint turn = 0; turn < TESTED_CASCADES && cascades != 0; turn++) {
        uint cascade = findMSB(cascades), covering = 0;
        for (uint bits = share.bits; bits != 0; bits = without_lowest(bits, TEAM)) {
            uint n = findLSB(bits);
            covering |= uint(may_cover_a_texel(cascade, origin, level, shape_of(mesh.at[share.first_quad + n]))) << n;
        }
        found |= covering * uvec3(equal(uvec3(turn), uvec3(0, 1, 2)));
        cascades ^= 1u << cascade;
    }
    return found;
}

// The quads of a cluster to draw into one part of a window. `covering` is the result of the teams' tests.
uint quads_for(Cluster cluster, uint part, uint cascades, uvec3 covering) {
    uint turn = bitCount(cascades >> part / 4 + 1);
    return turn == 0 ? covering.x : turn == 1 ? covering.y : turn == 2 ? covering.z : all_quads(cluster);
}

void main() {
    Cluster cluster = own_cluster();
    uvec2 parts = cluster.quads != 0 ? parts_of_cluster(cluster) : uvec2(0);
    uvec3 covering = visit_in_teams(cluster, parts != uvec2(0) ? all_quads(cluster) : 0, false);
    uint cascades = cascades_of(cluster.slot), runs = 0, entries = 0;
    for (uvec2 left = parts; left != uvec2(0); left = without_first_part(left)) {
        uint bits = quads_for(cluster, first_part(left), cascades, covering);
        runs += uint(bits != 0);
        entries += bitCount(bits);
    }
    Room room = reserve_runs(cluster, ClusterOutput(runs, entries, entries, 0, 0));
    if (room.run == NO_ROOM) return;
    for (; parts != uvec2(0); parts = without_first_part(parts)) {
        uint bits = quads_for(cluster, first_part(parts), cascades, covering);
        if (bits == 0) continue;
        push.runs.at[room.run++] = Run(cluster.slot, cluster.first_quad | first_part(parts) << RUN_PART_SHIFT, bits, room.place);
        room.place += bitCount(bits);
    }
}
