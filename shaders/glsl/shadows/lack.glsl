// Which tiles lack a caster.

// So few casters cover more tiles than this that drawing them costs less than one long search.
const uint LONGEST_SEARCH = 512;

// A bit for each of the window's four parts in which a tile lacks a caster. The top of each of its
// clusters has a rank from `footprint.top` to `deepest`.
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
