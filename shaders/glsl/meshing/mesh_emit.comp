// Writes a node's quads exactly as the CPU does: as a mesh of 8-byte quads, or as a packed mesh.

#extension GL_KHR_memory_scope_semantics : require

#include "meshing/mesh_runs.glsl"
#include "meshing/mesh_ranks.glsl"
#include "meshing/mesh_store.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) writeonly buffer Quads { uvec2 at[]; };

// The runs of each row that repeat the row before. Each other run starts a quad.
shared uint repeats[ROWS];
// The words of the node's palette, and the entry that the class's indices count from.
uint palette_at, first_index;

uint palette_index_at(uint u, uint row) {
    uint v = row & 31u, w = row >> 5;
    uint x = axis == 0 ? w : u, stored = axis == 0 ? 32 * u + v : axis == 1 ? row : 32 * v + w;
    uint index = 0;
    for (uint k = 0; k < material_planes; k++) {
        index |= (node.words[planes_at + k * plane_rows + held_row(stored)] >> x & 1u) << k;
    }
    return first_index + index;
}

// The first cell of the run that ends at `last`.
uint first_cell(uint number, Row row, uint last) {
    // Bit 0 is never joined, so the complement always has a highest bit.
    return number << CELL_BITS | last - 31 + findMSB(~(row.joins << (31 - last)));
}

// The key that orders a row's quad, which is its `round`th.
uint key_of(uint number, Row row, uint last, uint round) {
    return format != 0 ? key_on_curve(first_cell(number, row, last)) : key_in_rounds(number, round);
}

// Finds a group's quads, and enters their keys. Ends with a barrier.
void find_quads(uint group) {
    uint lane = gl_LocalInvocationIndex, quads = 0;
    for (uint n = lane; n < ROWS; n += MESH_GROUP) keys[n] = 0;
    for (uint n = rows_of(group).x + lane; n < rows_of(group).y; n += MESH_GROUP) repeats[n] = 0;
    queue_rows(group);
    for (uint n = lane, end = queued[group]; n < end; n += MESH_GROUP) {
        uint number = queue[n];
        Row row = row_of(group, number);
        uint repeating = repeating_runs(group, number, row), firsts = run_ends(row) & ~repeating;
        repeats[number] = repeating;
        quads += bitCount(firsts);
        for (uint round = 0; firsts != 0; firsts &= firsts - 1, round++) add_key(key_of(number, row, findLSB(firsts), round));
    }
    if (quads != 0) atomicAdd(found[group], quads);
    barrier();
}

// The quad whose first run ends at `last`.
uvec2 quad_of(uint group, uint number, Row row, uint last, uint palette_index) {
    uint material = node.words[palette_at + palette_index / 2] >> 16 * (palette_index & 1u) & 0xffffu;
    uint next = number + 1, cell = first_cell(number, row, last);
    for (; (next & 31u) != 0; next++) {
        if ((repeats[next] >> last & 1u) == 0) break;
    }
    uint shape = cell | last - (cell & LAST_CELL) << QUAD_WIDTH_SHIFT | (next - number - 1) << QUAD_HEIGHT_SHIFT;
    uint flags = (2 * axis + side_of(group)) << QUAD_FACING_SHIFT | uint(is_cap(group)) << QUAD_CAP_SHIFT;
    uvec4 dark = (row.corners.low >> last & 1u | (row.corners.high >> last & 1u) << 1) << QUAD_AO_SHIFT + uvec4(0, 2, 4, 6);
    return uvec2(shape | flags, material | dark.x | dark.y | dark.z | dark.w);
}

// Writes a group's quads, but never beyond the mesh's room or the range that was counted for the
// group.
void write_quads(uint group, uint in_class) {
    uint start = TASK.starts[in_class], end = TASK.starts[in_class + 1], room = TASK.room_quads;
    uint beyond_room = 0;
    for (uint n = gl_LocalInvocationIndex, rows = queued[group]; n < rows; n += MESH_GROUP) {
        uint number = queue[n];
        Row row = row_of(group, number);
        for (uint runs = run_ends(row) & ~repeats[number], round = 0; runs != 0; runs &= runs - 1, round++) {
            uint last = findLSB(runs), palette_index = palette_index_at(last, number);
            uvec2 quad = quad_of(group, number, row, last, palette_index);
            uint place = start + rank_of_key(key_of(number, row, last, round));
            if (place >= room) beyond_room++;
            else if (place < end && format != 0) store_quad(parts_of(format), place, quad, palette_index);
            else if (place < end) Quads(mesh).at[place] = quad;
        }
    }
    if (beyond_room != 0) atomicAdd(refused, beyond_room);
}

void main() {
    begin_task();
    load_cells();
    mesh = TASK.mesh;
    format = TASK.format;
    palette_at = node.head.palette_at;
    // An opaque cell's index counts from the start of its class, and any other from the palette's start.
    first_index = cell_class == CLASS_OPAQUE || material_planes == 0 ? node.head.class_starts[cell_class] : 0;
    if (format != 0) store_palette();
    for (uint group = 0; group < group_count; group++) {
        uint in_class = (is_cap(group) ? 6 : 0) + 2 * axis + side_of(group);
        find_quads(group);
        sum_keys(queued[group] == 0);
        write_quads(group, in_class);
        if (format != 0) store_clusters(in_class);
        barrier(); // The next group overwrites what this one read, and the report reads `refused`.
    }
    end_task();
}
