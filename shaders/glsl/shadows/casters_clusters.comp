// Fine culling of shadow casters: lists the quads of each cluster that some tile lacks.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(CasterPush)

#include "culling/phase.glsl"
#include "culling/clusters.glsl"
#include "shadows/lack.glsl"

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

void main() {
    Cluster cluster = own_cluster();
    uvec2 parts = cluster.quads != 0 ? parts_of_cluster(cluster) : uvec2(0);
    uint runs = bitCount(parts.x) + bitCount(parts.y);
    Room room = reserve_runs(cluster, ClusterOutput(runs, runs * cluster.quads, runs * cluster.quads, 0, 0));
    if (room.run == NO_ROOM) return;
    for (; parts != uvec2(0); parts = without_first_part(parts), room.run++, room.place += cluster.quads) {
        push.runs.at[room.run] = Run(cluster.slot, cluster.first_quad | first_part(parts) << RUN_PART_SHIFT, all_quads(cluster), room.place);
    }
}
