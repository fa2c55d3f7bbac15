// Finds the tiles into which a caster has not yet been drawn.

// The search gives up after this many dirty tiles, and draws the caster. Such large casters are
// rare, so drawing them costs less than a long search.
const uint LONGEST_SEARCH = 512;

// A bit for each of the window's four parts in which some tile lacks a caster. The tops of the
// caster's clusters have ranks from `footprint.top` to `deepest`.
uint parts_that_lack(uint cascade, Footprint footprint, uint deepest) {
    uint parts = 0, searched = 0;
    uvec2 own = row_bits(footprint);
    ivec2 cut = window_cut(cascade);
    for (uint word = 2 * footprint.first.y; word < 2 * footprint.last.y + 2; word++) {
        uint dirty = push.marks.are.dirty_rows[row_index(cascade, 0) + word] & (word % 2 == 0 ? own.x : own.y);
        for (; dirty != 0; dirty &= dirty - 1) {
            ivec2 tile = ivec2(32 * (word % 2) + findLSB(dirty), word / 2);
            uint index = tile_index(cascade, tile), part = 1u << uint(tile.x >= cut.x) + 2 * uint(tile.y >= cut.y);
            if (push.tiles.at[index].rank_before < deepest && footprint.top <= push.tiles.at[index].rank) parts |= part;
            if (++searched == LONGEST_SEARCH) {
                uint columns = uint(footprint.first.x < cut.x) | uint(footprint.last.x >= cut.x) << 1;
                return columns * (uint(footprint.first.y < cut.y) | uint(footprint.last.y >= cut.y) << 2);
            }
        }
    }
    return parts;
}
