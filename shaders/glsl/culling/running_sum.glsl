// A prefix sum across a workgroup.

layout(local_size_x = CULL_GROUP) in;

shared uvec4 sums[CULL_GROUP];

// The inclusive prefix sum of `value`. All invocations must call this together. Afterwards the last
// element of `sums` is the workgroup's total.
uvec4 running_sum(uvec4 value) {
    uint lane = gl_LocalInvocationIndex;
    for (uint reach = 1; reach < CULL_GROUP; reach *= 2) {
        barrier();
        sums[lane] = value;
        barrier();
        if (lane >= reach) value += sums[lane - reach];
    }
    barrier();
    sums[lane] = value;
    barrier();
    return value;
}
