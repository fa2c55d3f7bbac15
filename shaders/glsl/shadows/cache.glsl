// The shadow cache, which records how deep each tile of the shadow maps has been drawn.
//
// A "rank" is a quantised depth that starts at 1 and grows away from the sun. The invariant is that
// a tile drawn to some rank holds every cluster whose top has at most that rank. A receiver of that
// rank needs no more. The tile may hold other quads too, but none of a node that has since changed.

#include "culling/tables.glsl"
#include "shadows/tables.glsl"
#include "shadows/cascades.glsl"

// Casters grow by this much, which closes the cracks at T-junctions.
const float CASTER_GROWTH_TEXELS = 1.0 / 16.0;

uint rank_of(float depth) {
    return 1 + uint(clamp(1.0 - depth, 0.0, 1.0) * 8192.0);
}

// A tile's index in the tables. `tile` is relative to the window's first tile.
uint tile_index(uint cascade, ivec2 tile) {
    ivec2 wrapped = tile + frame.cascades[cascade].window & LAST_TILE;
    return cascade * TILES + wrapped.y * SHADOW_TILES + wrapped.x;
}

uint row_index(uint cascade, int y) {
    return 2 * (cascade * SHADOW_TILES + y);
}

// The tile of a place, relative to the window's first tile. Outside the window it is -1 or
// SHADOW_TILES.
ivec2 tile_at(uint cascade, vec2 place) {
    return ivec2(clamp(floor(place / tile_texels()) - vec2(frame.cascades[cascade].window), -1.0, float(SHADOW_TILES)));
}

// The tiles of the window that a caster may draw into, and the ranks of its top and its bottom.
struct Footprint {
    ivec2 first;
    ivec2 last;
    uint top;
    uint bottom;
};

bool find_footprint(uint cascade, ivec3 origin, uint level, uint bounds, out Footprint found) {
    ivec3 low = origin + ivec3(unpack_cell(bounds) << level);
    vec3 radius = vec3(unpack_cell(bounds >> 3 * CELL_BITS) + 1 - unpack_cell(bounds) << level) / 2.0;
    // The margin allows for the growth of quads, and for rounding.
    float margin = frame.cascades[cascade].texel_blocks / 2.0 + 1e-6 * length(abs(vec3(low - frame.cascades[cascade].anchor)) + radius);
    vec3 extent = scaled_to_places(cascade, radius * mat3(abs(frame.shadow_x), abs(frame.shadow_y), abs(frame.sun)) + margin);
    vec3 centre = place_of_block(cascade, low, radius), top = centre + extent;
    found = Footprint(max(tile_at(cascade, centre.xy - extent.xy), 0), min(tile_at(cascade, top.xy), LAST_TILE), rank_of(top.z), rank_of(centre.z - extent.z));
    // A caster counts however near the sun it is, because depth is clamped.
    return top.z > 0.0 && all(lessThanEqual(found.first, found.last));
}

// The 64-bit mask of a footprint's tiles within any one of its rows.
uvec2 row_bits(Footprint footprint) {
    ivec2 from = clamp(footprint.first.x - ivec2(0, 32), 0, 32), to = clamp(footprint.last.x + 1 - ivec2(0, 32), 0, 32);
    return uvec2(bitfieldInsert(0u, ~0u, from.x, to.x - from.x), bitfieldInsert(0u, ~0u, from.y, to.y - from.y));
}

// The window wraps around the map, whose edges cut it into up to four parts. This is the first tile
// beyond the cuts.
ivec2 window_cut(uint cascade) {
    return int(SHADOW_TILES) - (frame.cascades[cascade].window & LAST_TILE);
}

// Moves a cascade's four part bits into a 64-bit set of the parts of all cascades.
uvec2 among_all_parts(uint cascade, uint parts) {
    return (parts << 4 * (cascade % 8)) * uvec2(cascade < 8, cascade >= 8);
}

uint first_part(uvec2 parts) {
    return parts.x != 0 ? findLSB(parts.x) : 32 + findLSB(parts.y);
}

uvec2 without_first_part(uvec2 parts) {
    return parts & parts - uvec2(1, parts.x == 0);
}
