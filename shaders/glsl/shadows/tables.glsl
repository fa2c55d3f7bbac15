// The tables of the shadow cache: see cache.glsl.

const uint TILES = SHADOW_TILES * SHADOW_TILES;
const int LAST_TILE = int(SHADOW_TILES) - 1;

struct Tile {
    uint held;
    uint rank_before;
    uint rank;
};

struct Caster {
    int origin[3];
    uint bounds;
    uint drawn_as;
    uint parts[2];
};

const uint CASTER_HALVES_SHIFT = 11;

// Each step of a fade draws tiles again, so shadows have just one between its ends.
uint halves_of(uvec2 window) {
    return uint(window.x == 0) | uint(window.y == FADE_FRAMES) << 1;
}

uint caster_level(uint drawn_as) {
    return drawn_as >> 6 & 31u;
}

// A row is a bit for each tile, from the window's first on.
struct Marks {
    uint clear_command[5];
    uint clear_commands;
    uint deepest[MAX_CASCADES];
    uint stale_rows[MAX_CASCADES * SHADOW_TILES * 2];
    uint dirty_rows[MAX_CASCADES * SHADOW_TILES * 2];
    uint wanted[MAX_CASCADES * TILES];
    uint cleared[MAX_CASCADES * TILES];
};

layout(buffer_reference, std430) buffer Tiles { Tile at[]; };
layout(buffer_reference, std430) buffer Casters { Caster at[]; };
layout(buffer_reference, std430) coherent buffer FrameMarks { Marks are; };
