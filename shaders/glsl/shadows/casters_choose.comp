// Chooses the nodes that some tile lacks, and the parts of the cascades' windows to draw each into.

#include "shadows/cache.glsl"

PUSH_CONSTANTS(CasterPush)

#include "culling/phase.glsl"
#include "culling/choose.glsl"
#include "shadows/lack.glsl"

Choice choose(uint item) {
    uint slot = item >> ITEM_SLOT_SHIFT;
    Caster caster = push.casters.at[slot];
    if (caster.drawn_as == 0) return Choice(0, 0, 0, 0);
    ivec3 origin = ivec3(caster.origin[0], caster.origin[1], caster.origin[2]);
    uvec2 parts = uvec2(0);
    for (uint cascade = 0; cascade < frame.cascade_count; cascade++) {
        Footprint footprint;
        uint deepest = push.marks.are.deepest[cascade];
        if (deepest == 0 || !find_footprint(cascade, origin, caster_level(caster.drawn_as), caster.bounds, footprint)) continue;
        if (footprint.top <= deepest) parts |= among_all_parts(cascade, parts_that_lack(cascade, footprint, footprint.bottom));
    }
    if (parts == uvec2(0)) return Choice(0, 0, 0, 0);
    // SPIRV-Cross cannot translate a copy of a whole array through a device address to Metal.
    push.casters.at[slot].parts[0] = parts.x;
    push.casters.at[slot].parts[1] = parts.y;
    uint lit = facing_bits(lessThan(frame.sun, vec3(0.0)), greaterThan(frame.sun, vec3(0.0)));
    uint groups = listed_groups(item) & OCCLUDING_GROUPS & (uses(TECHNIQUE_FACING) ? lit * EVERY_LAYER : ~0u);
    uint fine = is_fine() ? groups & CLUSTERED_GROUPS : 0;
    return Choice(groups & ~fine, fine, 0, bitCount(parts.x) + bitCount(parts.y));
}
