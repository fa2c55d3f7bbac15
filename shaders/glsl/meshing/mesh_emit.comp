// Writes a node's quads in the CPU mesher's order: the first quad of every row, then the second of
// every row that has one, and so on. A quad's place is therefore the number of set bits before its
// own in a matrix of 32 rounds by 1,024 rows, in which a bit says that a row has a quad in a round.

#include "meshing/mesh_runs.glsl"

// The matrix: bit v of word 32 w + round. It takes the memory of an array that has served its turn.
#define in_round stackable
// The quads of a round in all slices before w, at 32 (w / 2) + round, 16 bits apiece.
shared uint before_slice[ROWS / 2];
shared uint round_sizes[32];

// Follows the barrier that ends `find_runs`, and ends with one.
void rank_quads() {
    for (uint n = 0; n < OWN_ROWS; n++) in_round[own_row(n)] = 0;
    barrier(); // A word is cleared by one invocation, and set by others.

    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), rounds = bitCount(firsts[n]);
        for (uint r = 0; r < rounds; r++) atomicOr(in_round[(row & ~31u) + r], 1u << (row & 31u));
    }
    barrier(); // The matrix is whole.

    uint r = gl_LocalInvocationIndex;
    if (r < 32) {
        uint sum = 0;
        for (uint pair = 0; pair < 16; pair++) {
            uint middle = sum + bitCount(in_round[64 * pair + r]);
            before_slice[32 * pair + r] = sum | middle << 16;
            sum = middle + bitCount(in_round[64 * pair + 32 + r]);
        }
        round_sizes[r] = sum;
    }
    barrier();
}

// How many of the rows before `row` have a quad in round `r`.
uint rank_in_round(uint row, uint r) {
    uint w = row >> 5, earlier_rows = (1u << (row & 31u)) - 1;
    uint earlier_slices = before_slice[32 * (w >> 1) + r] >> 16 * (w & 1u) & 0xffffu;
    return earlier_slices + bitCount(in_round[32 * w + r] & earlier_rows);
}

uint material_at(uint u, uint row) {
    uint v = row & 31u, w = row >> 5;
    uint x = axis == 0 ? w : u, stored = axis == 0 ? 32 * u + v : axis == 1 ? row : 32 * v + w;
    uint index = 0;
    for (uint k = 0; k < material_planes; k++) {
        index |= (node.words[planes_at + k * ROWS + stored] >> x & 1u) << k;
    }
    // Opaque cells count from their own start, and the others from the palette's.
    if (cell_class == CLASS_OPAQUE || material_planes == 0) index += node.head.class_starts[cell_class];
    return node.words[node.head.palette_at + (index >> 1)] >> 16 * (index & 1u) & 0xffffu;
}

// The quad whose first run ends at `last`.
uvec2 quad_of(uint group, uint row, uint last, Corners corners) {
    // Bit 0 is never joined, so the complement always has a highest bit.
    uint wider = 31 - findMSB(~(joined[row] << (31 - last)));
    uint next = row + 1;
    for (; (next & 31u) != 0; next++) {
        if ((repeats[next] >> last & 1u) == 0) break;
    }
    uint shape = (row << CELL_BITS | last - wider) | wider << QUAD_WIDTH_SHIFT | (next - row - 1) << QUAD_HEIGHT_SHIFT;
    uint flags = (2 * axis + side_of(group)) << QUAD_FACING_SHIFT | uint(is_cap(group)) << QUAD_CAP_SHIFT;
    uvec4 dark = (corners.low >> last & 1u | (corners.high >> last & 1u) << 1) << QUAD_AO_SHIFT + uvec4(0, 2, 4, 6);
    return uvec2(shape | flags, material_at(last, row) | dark.x | dark.y | dark.z | dark.w);
}

// Never writes outside the room, nor outside the place that was counted for the group.
void write_quads(uint group) {
    uint in_class = (is_cap(group) ? 6 : 0) + 2 * axis + side_of(group);
    uint start = TASK.starts[in_class], end = TASK.starts[in_class + 1], room = TASK.room_quads;
    Quads quads = TASK.quads;
    uint beyond_room = 0;
    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), round_start = start;
        if (firsts[n] == 0) continue;
        Corners corners = corners_of(group, row);
        for (uint runs = firsts[n], r = 0; runs != 0; runs &= runs - 1, r++) {
            uint place = round_start + rank_in_round(row, r);
            round_start += round_sizes[r];
            if (place >= room) beyond_room++;
            else if (place < end) quads.at[place] = quad_of(group, row, findLSB(runs), corners);
        }
    }
    if (beyond_room != 0) atomicAdd(refused, beyond_room);
}

void main() {
    begin_task();
    load_cells();
    for (uint group = 0; group < group_count; group++) {
        find_runs(group);
        rank_quads();
        write_quads(group);
        barrier(); // The next group overwrites what this one read, and the report reads `refused`.
    }
    end_task();
}
