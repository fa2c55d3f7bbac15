// Chooses the nodes that some tile lacks, and the parts of the windows that each is drawn into.

#include "shadows/cache.glsl"

layout(local_size_x = CULL_GROUP) in;

// So few nodes cover more tiles than this that drawing them costs less than one long search.
const uint LONGEST_SEARCH = 512;

// A bit for each of the window's four parts in which a tile lacks this caster.
uint parts_that_lack(uint cascade, Footprint footprint) {
    uint parts = 0, searched = 0;
    uvec2 own = row_bits(footprint);
    ivec2 cut = window_cut(cascade);
    for (uint word = 2 * footprint.first.y; word < 2 * footprint.last.y + 2; word++) {
        uint dirty = push.marks.are.dirty_rows[row_index(cascade, 0) + word] & (word % 2 == 0 ? own.x : own.y);
        for (; dirty != 0; dirty &= dirty - 1) {
            ivec2 tile = ivec2(32 * (word % 2) + findLSB(dirty), word / 2);
            uint index = tile_index(cascade, tile), part = 1u << uint(tile.x >= cut.x) + 2 * uint(tile.y >= cut.y);
            if (push.tiles.at[index].rank_before < footprint.rank && footprint.rank <= push.tiles.at[index].rank) parts |= part;
            if (++searched == LONGEST_SEARCH) {
                uint columns = uint(footprint.first.x < cut.x) | uint(footprint.last.x >= cut.x) << 1;
                return columns * (uint(footprint.first.y < cut.y) | uint(footprint.last.y >= cut.y) << 2);
            }
        }
    }
    return parts;
}

Choice choose(uint item) {
    uint slot = item >> ITEM_SLOT_SHIFT;
    Caster caster = push.casters.at[slot];
    if (caster.drawn_as == 0) return Choice(0, 0, 0, 0);
    ivec3 origin = ivec3(caster.origin[0], caster.origin[1], caster.origin[2]);
    uvec2 parts = uvec2(0);
    for (uint cascade = 0; cascade < frame.cascade_count; cascade++) {
        Footprint footprint;
        uint deepest = push.marks.are.deepest[cascade];
        if (deepest == 0 || !find_footprint(cascade, origin, caster.drawn_as >> 7, caster.bounds, footprint)) continue;
        uint own = footprint.rank <= deepest ? parts_that_lack(cascade, footprint) << 4 * (cascade % 8) : 0;
        parts |= cascade < 8 ? uvec2(own, 0) : uvec2(0, own);
    }
    if (parts == uvec2(0)) return Choice(0, 0, 0, 0);
    push.casters.at[slot].parts = uint[](parts.x, parts.y);
    uint lit = facing_bits(lessThan(frame.sun, vec3(0.0)), greaterThan(frame.sun, vec3(0.0)));
    uint groups = listed_groups(item) & OCCLUDING_GROUPS & (has_flag(FLAG_FACING) ? lit * EVERY_LAYER : ~0u);
    return Choice(groups, 0, 0, bitCount(parts.x) + bitCount(parts.y) << INSTANCES_SHIFT);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    push.choices.at[index] = index < push.item_count ? choose(push.items.at[index]) : Choice(0, 0, 0, 0);
}
