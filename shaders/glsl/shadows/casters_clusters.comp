// Fine culling of shadow casters: lists the quads of each cluster that some tile lacks.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(CasterPush)

#include "culling/phase.glsl"
#include "culling/workgroup.glsl"
#include "culling/clusters.glsl"
#include "shadows/lack.glsl"

// The parts of the windows that lack this cluster, among those chosen for its node.
uvec2 parts_of_cluster(Cluster cluster) {
    Caster caster = push.casters.at[cluster.slot];
    ivec3 origin = ivec3(caster.origin[0], caster.origin[1], caster.origin[2]);
    uint bounds = push.nodes.at[cluster.slot].mesh.at[cluster.word];
    uvec2 left = uvec2(caster.parts[0], caster.parts[1]), parts = uvec2(0);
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
    Cluster cluster = Cluster(0, 0, 0, 0, 0, 0);
    uvec2 parts = uvec2(0);
    if (gl_GlobalInvocationID.x < push.list.head.clusters) {
        cluster = find_cluster(gl_GlobalInvocationID.x);
        parts = parts_of_cluster(cluster);
    }
    uint quads = cluster.quads * (bitCount(parts.x) + bitCount(parts.y));
    uint next = reserve_in_list(cluster.group, 0, ClusterOutput(quads, quads, 0, 0), 1);
    if (next == NO_ROOM) return;
    for (; parts != uvec2(0); parts = without_first_part(parts)) {
        uint first = cluster.first_quad | first_part(parts) << LISTED_PART_SHIFT;
        for (uint n = 0; n < cluster.quads; n++) push.list.at[next++] = uvec2(cluster.slot, first + n);
    }
}
