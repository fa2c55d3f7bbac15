// Node culling. Chooses the groups of each node to draw in this phase, either whole or through fine
// culling.

#include "culling/cull.glsl"
#include "culling/choose.glsl"
#include "culling/box_tests.glsl"

Choice choose(uint item) {
    uint slot = item >> ITEM_SLOT_SHIFT, state = push.nodes.at[slot].visible;
    Box box = box_of(push.nodes.at[slot].origin, level_of(push.nodes.at[slot].level), push.nodes.at[slot].bounds);
    float farthest = length(max(abs(box.low), abs(box.high)));
    float margin = farthest * (GROWTH_LIMIT * GROWTH_PIXELS * frame.pixel_size + DEPTH_SLACK);
    Box grown = Box(box.low - margin, box.high + margin);

    uint listed = listed_groups(item) & GROUP_BITS;
    uint in_range = is_in_range(box) ? listed : 0;
    uint framed = in_frustum(grown) ? in_range : 0;
    uint facing = framed & facing_groups(box);

    uint early = state != NODE_HIDDEN ? facing & OCCLUDING_GROUPS : 0;
    uint drawn = facing, fine = is_fine() && state == NODE_BY_QUAD ? early & CLUSTERED_GROUPS : 0;
    if (push.phase == PHASE_ONLY) {
        fine = is_fine() ? facing & CLUSTERED_GROUPS : 0;
    } else if (push.phase == PHASE_EARLY) {
        drawn = early;
    } else if (push.phase == PHASE_FROZEN) {
        drawn = state != NODE_HIDDEN ? facing : 0;
    } else if (push.phase == PHASE_LATE && (facing != 0 || is_fine())) {
        bool visible = facing != 0 && !is_occluded(grown);
        push.nodes.at[slot].visible = !visible ? NODE_HIDDEN : is_fine() ? NODE_BY_QUAD : NODE_WHOLE;
        drawn = visible ? facing & ~early : 0;
        fine = visible && is_fine() ? facing & CLUSTERED_GROUPS : 0;
    }

    if (push.phase != PHASE_LATE) {
        uvec4 stats = uvec4(0);
        for (uint group = 0; group < GROUPS; group++) stats += quads_in_group(slot, group) * (uvec4(listed, in_range, framed, facing) >> group & 1u);
        atomicAdd(push.counters.stats.quads_listed, stats.x);
        atomicAdd(push.counters.stats.quads_in_range, stats.y);
        atomicAdd(push.counters.stats.quads_in_frustum, stats.z);
        atomicAdd(push.counters.stats.quads_facing, stats.w);
    }
    return Choice(drawn & ~fine, fine | state << GROUPS, 0, 1);
}
