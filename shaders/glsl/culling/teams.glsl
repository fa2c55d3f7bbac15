// Gives each quad of a workgroup's clusters an invocation. A team of neighbouring invocations takes one
// cluster at a time, so its loads coalesce, and clusters that have no quads to visit take no invocations.

const uint TEAM = 8;

// Some quads of one cluster. `bits` has a bit for each, and this invocation's is the lowest.
struct Share {
    uint slot;
    uint group;
    uint first_quad;
    uint bits;
};

// The including shader defines this. It visits the lowest quad of `share.bits`, then that of
// `without_lowest(share.bits, TEAM)` and so on, and returns three masks of quads.
uvec3 visit_share(Share share, const bool variant);

uint without_lowest(uint bits, uint count) {
    [[unroll]] for (uint n = 0; n < TEAM; n++) bits &= bits - uint(n < count);
    return bits;
}

shared uvec3 queue[CULL_GROUP];
shared uint queued, masks[3][CULL_GROUP];

// Visits the quads in `bits` of every invocation's cluster, and returns the union of the masks for this
// invocation's own. All invocations must call this together.
uvec3 visit_in_teams(Cluster cluster, uint bits, const bool variant) {
    uint lane = gl_LocalInvocationIndex, place = 0;
    if (lane == 0) queued = 0;
    barrier(); // An earlier call has also read its masks by now.
    masks[0][lane] = masks[1][lane] = masks[2][lane] = 0;
    if (bits != 0) {
        place = atomicAdd(queued, 1);
        queue[place] = uvec3(cluster.slot, cluster.first_quad * 32 + cluster.group, bits);
    }
    barrier();
    for (uint n = lane / TEAM, end = queued; n < end; n += CULL_GROUP / TEAM) {
        uvec3 work = queue[n];
        uvec3 found = visit_share(Share(work.x, work.y % 32, work.y / 32, without_lowest(work.z, lane % TEAM)), variant);
        [[unroll]] for (uint k = 0; k < 3; k++) {
            if (found[k] != 0) atomicOr(masks[k][n], found[k]);
        }
    }
    barrier();
    return bits != 0 ? uvec3(masks[0][place], masks[1][place], masks[2][place]) : uvec3(0);
}
