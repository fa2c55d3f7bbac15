// Counts the pixels whose nearest solid surface is of each level, and those whose surface belongs to
// a node that the CPU has listed as too coarse.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

layout(local_size_x = PIXEL_GROUP, local_size_y = PIXEL_GROUP) in;

layout(buffer_reference, std430) buffer Pixels { uint at[LEVELS + 1]; };
layout(buffer_reference, std430) readonly buffer NodeHashes { uint at[]; };
PUSH_CONSTANTS(HistogramPush)

shared uint counts[LEVELS + 1];

// The hash of the node that a surface belongs to. surfaces/histogram.rs computes the same.
uint node_hash(Surface surface) {
    vec3 inside = surface.position - normal_of(surface.facing) * float(1u << surface.level) / 8.0;
    ivec3 node = frame.eye_block + ivec3(floor(frame.eye_fraction + inside)) >> surface.level + CELL_BITS;
    uint hash = surface.level << 24;
    for (uint axis = 0; axis < 3; axis++) {
        hash = (hash ^ uint(node[axis])) * NODE_HASH_FACTOR;
        hash ^= hash >> 15;
    }
    return hash | 1u;
}

bool is_coarse(Surface surface) {
    uint hash = node_hash(surface);
    for (uint n = hash >> 1; ; n++) {
        uint entry = push.coarse_nodes.at[n & push.table_mask];
        if (entry == hash || entry == 0) return entry != 0;
    }
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane <= LEVELS) counts[lane] = 0;
    barrier();
    uvec2 pixel = gl_GlobalInvocationID.xy * push.stride;
    if (all(lessThan(pixel, frame.size))) {
        Surface surface = solid_at(ivec2(pixel));
        if (surface.depth > 0.0) atomicAdd(counts[surface.level], 1);
        if (surface.depth > 0.0 && is_coarse(surface)) atomicAdd(counts[LEVELS], 1);
    }
    barrier();
    if (lane <= LEVELS && counts[lane] != 0) atomicAdd(push.pixels.at[lane], counts[lane]);
}
