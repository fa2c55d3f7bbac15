// Marks as stale the tiles under every node that has appeared, disappeared or changed its caps.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(ShadowCachePush)
layout(local_size_x = CULL_GROUP) in;

void mark_stale(ivec3 origin, uint level, uint bounds) {
    for (uint cascade = 0; cascade < frame.cascade_count; cascade++) {
        Footprint footprint;
        if ((push.lost_cascades >> cascade & 1u) != 0 || !find_footprint(cascade, origin, level, bounds, footprint)) continue;
        uvec2 bits = row_bits(footprint);
        for (int y = footprint.first.y; y <= footprint.last.y; y++) {
            atomicOr(push.marks.are.stale_rows[row_index(cascade, y)], bits.x);
            atomicOr(push.marks.are.stale_rows[row_index(cascade, y) + 1], bits.y);
        }
    }
}

void main() {
    uint slot = gl_GlobalInvocationID.x;
    uint before = push.casters.at[slot].drawn_as & 0xffffu, now = push.casters.at[slot].drawn_as >> 16;
    push.casters.at[slot].drawn_as = now;
    // A mesh slot that is not on the draw list may never have had a record.
    uint bounds = now != 0 ? push.nodes.at[slot].bounds : 0;
    if (before == now && (bounds & NODE_IS_NEW) == 0) return;

    Caster old = push.casters.at[slot];
    if (before != 0) mark_stale(ivec3(old.origin[0], old.origin[1], old.origin[2]), caster_level(before), old.bounds);
    if (now == 0) return;
    ivec3 origin = push.nodes.at[slot].origin;
    mark_stale(origin, caster_level(now), bounds);
    push.casters.at[slot] = Caster(int[](origin.x, origin.y, origin.z), bounds, now, uint[](0, 0));
    push.nodes.at[slot].bounds = bounds & ~NODE_IS_NEW;
}
