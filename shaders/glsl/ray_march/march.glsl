// What the dispatches of rays share. An invocation marches one pixel's ray through the cells of one
// class, so the inner loop only looks for set bits.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shared/node.glsl"
#include "shared/box.glsl"

layout(local_size_x = PIXEL_GROUP * PIXEL_GROUP) in;
layout(constant_id = BATCH_ID) const uint CLASS = CLASS_OPAQUE;

layout(buffer_reference, std430) buffer Hits { uvec4 at[]; };
layout(buffer_reference, std430) buffer RayCounters { RayCounters_MEMBERS };
PUSH_CONSTANTS(RayPush)

#include "ray_march/ray.glsl"
#include "ray_march/cut.glsl"
#include "ray_march/tree.glsl"

// The invocation's pixel. Eight neighbouring invocations take 4 x 2 pixels, whose rays stay together
// longer than those of a row.
ivec2 own_pixel() {
    uint lane = gl_LocalInvocationIndex;
    return ivec2(gl_WorkGroupID.xy * PIXEL_GROUP + uvec2(lane & 3u | lane >> 1 & 4u, lane >> 2 & 1u | lane >> 3 & 6u));
}

// Walks on until the ray is in a cell of the dispatch's class, and returns whether it is.
bool find_cell() {
    while (may_step()) {
        uint entry = 0;
        while (entry == 0 && may_step()) {
            entry = locate(CLASS);
            if (entry == 0) leave(last_of_child());
        }
        if (entry == 0) return false;
        open_leaf(entry, CLASS);
        for (uvec3 leaf_last = last_of_child(), last; all(lessThanEqual(ray.block, leaf_last)) && may_step(); leave(last)) {
            if (is_filled(last)) return true;
        }
    }
    return false;
}

// Like `find_cell`, but passes over the nodes that lie beyond the view distance.
bool find_cell_in_range() {
    for (; find_cell(); leave(last_of_child())) {
        if (is_in_range(box_of(push.nodes.at[leaf.slot].origin, leaf.level, push.nodes.at[leaf.slot].bounds))) return true;
    }
    return false;
}

void leave_cell() {
    leave(ray.block | (1u << leaf.level) - 1);
}

// The shape word of the quad of one face of the ray's cell.
uint face_shape(uint facing) {
    return pack_cell(uvec3(to_uvw(facing >> 1, ivec3(leaf_cell())))) | facing << QUAD_FACING_SHIFT;
}

shared uint group_steps;

// Adds a ray to the frame's counters. All invocations must call this together.
void count_ray(uint steps, bool is_exhausted) {
    if (is_exhausted) atomicAdd(push.counters.exhausted_rays, 1);
    if (gl_LocalInvocationIndex == 0) group_steps = 0;
    barrier();
    atomicAdd(group_steps, steps);
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    if (atomicAdd(push.counters.steps[0], group_steps) > ~group_steps) atomicAdd(push.counters.steps[1], 1);
}
