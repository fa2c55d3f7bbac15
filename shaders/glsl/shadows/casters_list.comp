// Records how each item of the draw list casts shadows in this frame. casters_diff.comp compares
// that with the previous frame.

#include "shadows/cache.glsl"
#include "shared/box.glsl"

PUSH_CONSTANTS(ShadowCachePush)
layout(local_size_x = CULL_GROUP) in;

void main() {
    if (gl_GlobalInvocationID.x >= push.item_count) return;
    uint item = push.items.at[gl_GlobalInvocationID.x], slot = item >> ITEM_SLOT_SHIFT;
    uint word = push.nodes.at[slot].level, level = level_of(word);
    uint halves = halves_of(window_of(word));
    if (halves != 0 && is_in_range(box_of(push.nodes.at[slot].origin, level, push.nodes.at[slot].bounds))) {
        push.casters.at[slot].drawn_as |= (item & ALL_FACINGS | level << 6 | halves << CASTER_HALVES_SHIFT) << 16;
    }
}
