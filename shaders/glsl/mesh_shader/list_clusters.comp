// Culls clusters for the mesh shader. Each entry of the quad list is a whole cluster.

#include "culling/cluster_test.glsl"

void main() {
    Cluster cluster = own_cluster();
    uint bits = is_drawn_whole(cluster) ? all_quads(cluster) : 0;
    keep_quads(cluster, bits, uint(bits != 0), is_solid(cluster) && push.phase != PHASE_FROZEN ? bitCount(bits) : 0, 0);
}
