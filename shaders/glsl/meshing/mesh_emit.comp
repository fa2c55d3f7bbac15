// Writes a node's quads exactly as the CPU does: as a mesh of 8-byte quads, or as a packed mesh.

#extension GL_KHR_memory_scope_semantics : require

#include "meshing/mesh_runs.glsl"
#include "meshing/mesh_rounds.glsl"
#include "meshing/mesh_store.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) writeonly buffer Quads { uvec2 at[]; };

uint palette_index_at(uint u, uint row) {
    uint v = row & 31u, w = row >> 5;
    uint x = axis == 0 ? w : u, stored = axis == 0 ? 32 * u + v : axis == 1 ? row : 32 * v + w;
    uint index = 0;
    for (uint k = 0; k < material_planes; k++) {
        index |= (node.words[planes_at + k * ROWS + stored] >> x & 1u) << k;
    }
    // An opaque cell's index counts from the start of its class, and any other from the palette's
    // start.
    if (cell_class == CLASS_OPAQUE || material_planes == 0) index += node.head.class_starts[cell_class];
    return index;
}

// The quad whose first run ends at `last`.
uvec2 quad_of(uint group, uint row, uint last, Corners corners, uint palette_index) {
    uint material = node.words[node.head.palette_at + palette_index / 2] >> 16 * (palette_index & 1u) & 0xffffu;
    uint wider = last - run_start(row, last);
    uint next = row + 1;
    for (; (next & 31u) != 0; next++) {
        if ((repeats[next] >> last & 1u) == 0) break;
    }
    uint shape = (row << CELL_BITS | last - wider) | wider << QUAD_WIDTH_SHIFT | (next - row - 1) << QUAD_HEIGHT_SHIFT;
    uint flags = (2 * axis + side_of(group)) << QUAD_FACING_SHIFT | uint(is_cap(group)) << QUAD_CAP_SHIFT;
    uvec4 dark = (corners.low >> last & 1u | (corners.high >> last & 1u) << 1) << QUAD_AO_SHIFT + uvec4(0, 2, 4, 6);
    return uvec2(shape | flags, material | dark.x | dark.y | dark.z | dark.w);
}

// Writes a group's quads, but never beyond the mesh's room or the range that was counted for the
// group.
void write_quads(uint group, uint in_class, bool is_packed) {
    uint start = TASK.starts[in_class], end = TASK.starts[in_class + 1], room = TASK.room_quads;
    uint beyond_room = 0;
    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), round_start = start;
        if (firsts[n] == 0) continue;
        Corners corners = corners_of(group, row);
        for (uint runs = firsts[n], r = 0; runs != 0; runs &= runs - 1, r++) {
            uint last = findLSB(runs), palette_index = palette_index_at(last, row);
            uvec2 quad = quad_of(group, row, last, corners, palette_index);
            uint place = is_packed ? start + rank_of_cell(quad.x) : round_start + rank_in_round(row, r);
            round_start += round_sizes[r];
            if (place >= room) beyond_room++;
            else if (place < end && is_packed) store_quad(place, quad, palette_index);
            else if (place < end) Quads(TASK.mesh).at[place] = quad;
        }
    }
    if (beyond_room != 0) atomicAdd(refused, beyond_room);
}

void main() {
    begin_task();
    load_cells();
    bool is_packed = TASK.format != 0;
    if (is_packed) store_palette();
    for (uint group = 0; group < group_count; group++) {
        uint in_class = (is_cap(group) ? 6 : 0) + 2 * axis + side_of(group);
        find_runs(group);
        if (is_packed) rank_by_place();
        else rank_by_rounds();
        write_quads(group, in_class, is_packed);
        if (is_packed) store_clusters(in_class);
        barrier(); // The next group overwrites what this one read, and the report reads `refused`.
    }
    end_task();
}
