// Culls clusters for the mesh shader. Each entry of the quad list is a whole cluster: its mesh
// slot, its first quad and, from LISTED_PART_SHIFT up, its number of quads.

#include "culling/cluster_test.glsl"

void main() {
    uint level = 0;
    bool is_drawn = false;
    Cluster cluster = Cluster(0, 0, 0, 0, 0, 0);
    if (gl_GlobalInvocationID.x < push.list.head.clusters) {
        cluster = find_cluster(gl_GlobalInvocationID.x);
        level = level_of(push.nodes.at[cluster.slot].level);
        is_drawn = is_drawn_whole(cluster, level);
    }
    uint next = reserve_in_list(cluster.group, level, ClusterOutput(uint(is_drawn), is_drawn ? cluster.quads : 0, 0, 0), MESHLET_QUADS);
    if (is_drawn && next != NO_ROOM) push.list.at[next] = uvec2(cluster.slot, cluster.first_quad | cluster.quads << LISTED_PART_SHIFT);
}
