// Sums across a workgroup.

layout(local_size_x = CULL_GROUP) in;

shared uvec4 sums[CULL_GROUP];

// The sum of `value` over this invocation and those before it. All must call it together.
// Afterwards the last of `sums` is the workgroup's total.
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
