// The tables of the shadow cache: see cache.glsl.

const uint TILES = SHADOW_TILES * SHADOW_TILES;
const int LAST_TILE = int(SHADOW_TILES) - 1;

struct Tile { Tile_MEMBERS };

struct Caster { Caster_MEMBERS };

const uint CASTER_HALVES_SHIFT = 11;

// Which colours of the chessboard of texels a node casts into. Each step of a cross-fade redraws
// tiles, so shadows fade in just one intermediate step.
uint halves_of(uvec2 window) {
    return uint(window.x == 0) | uint(window.y == FADE_FRAMES) << 1;
}

uint caster_level(uint drawn_as) {
    return drawn_as >> 6 & 31u;
}

// In `stale_rows` and `dirty_rows`, a row has a bit for each tile, starting at the window's first.
struct Marks { Marks_MEMBERS };

layout(buffer_reference, std430) buffer Tiles { Tile at[]; };
layout(buffer_reference, std430) buffer Casters { Caster at[]; };
layout(buffer_reference, std430) buffer FrameMarks { Marks are; };
