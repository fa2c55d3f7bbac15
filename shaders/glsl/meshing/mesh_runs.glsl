// Exposed faces, their runs along u, and the runs that repeat from row to row.
// The steps are those of the CPU mesher's runs.rs and ao.rs. A run is known by its last cell.

#include "meshing/mesh_cells.glsl"

// The rows of the current group that have faces, in no order. They are few, and only they are worked on.
shared uint queue[ROWS];

// The padded slice in front of a row's faces.
uint front_slice(uint group, uint row) {
    return (row >> 5) + 2 * side_of(group);
}

uint faces_of(uint group, uint row) {
    uint side = side_of(group), v = row & 31u;
    bool outermost = row >> 5 == 31 * side;
    uint hiding = opaque(front_slice(group, row) * PADDED + v + 1);
    if (cell_class >= CLASS_GLASS) {
        if (outermost) hiding |= node.words[node.head.hiding_at[cell_class] + (2 * axis + side) * 32 + v];
        else hiding |= own(row + 64 * side - 32);
    }
    return own(row) & (is_cap(group) ? hiding : ~hiding);
}

// The bit-sliced ambient occlusion (AO) of the four corners of every face in a row.
struct Corners {
    uvec4 low;
    uvec4 high;
};

Corners corners_of(uint group, uint row) {
    if (!shaded || is_cap(group)) return Corners(uvec4(0), uvec4(0));
    uint slice = front_slice(group, row), v = row & 31u, first = slice * PADDED + v;
    uvec3 middle = uvec3(opaque(first), opaque(first + 1), opaque(first + 2));
    uvec3 left = middle << 1 | uvec3(bits_from(rims[0][slice], v)) >> uvec3(0, 1, 2) & 1u;
    uvec3 right = middle >> 1 | uvec3(bits_from(rims[1][slice], v)) >> uvec3(0, 1, 2) << 31;
    uvec4 beside_u = uvec4(left.y, right.y, left.y, right.y), beside_v = middle.xxzz;
    uvec4 diagonal = uvec4(left.x, right.x, left.z, right.z);
    // Two opaque sides fully occlude the corner, whatever lies on the diagonal.
    uvec4 both = beside_u & beside_v, one = beside_u ^ beside_v;
    return Corners(both | (one ^ diagonal), both | (one & diagonal));
}

// The faces whose AO varies along u, and along v. A face cannot merge along such an axis.
uvec2 bends_of(Corners corners) {
    uvec4 differ = (corners.low.xzxy ^ corners.low.ywzw) | (corners.high.xzxy ^ corners.high.ywzw);
    return differ.xz | differ.yw;
}

// The faces of one row.
struct Row {
    uint faces;
    uint joins;         // the faces that merge with the one before them
    uint stackable;     // the faces whose shading lets them merge along v
    Corners corners;
};

Row row_of(uint group, uint row) {
    uint faces = faces_of(group, row);
    Corners corners = corners_of(group, row);
    uvec2 even = faces & ~bends_of(corners);
    return Row(faces, even.x & even.x << 1 & ~edges_u(row), even.y, corners);
}

uint run_ends(Row row) {
    return row.faces & ~(row.joins >> 1);
}

// The runs of the row `number` that repeat those of the row before it.
uint repeating_runs(uint group, uint number, Row row) {
    if (number % 32 == 0) return 0;
    Row before = row_of(group, number - 1);
    uint cut_apart = row.joins ^ before.joins, ends = run_ends(row);
    uint alike = row.stackable & before.stackable & ~(edges_v(number) | cut_apart | cut_apart >> 1);
    // A carry from a run's start reaches its end only through cells that are alike.
    return ((alike & ~ends) + (row.faces & ~row.joins)) & ends & alike;
}

// The rows that may have faces of a group. Caps lie only in the outermost slice.
uvec2 rows_of(uint group) {
    return is_cap(group) ? (ROWS - 32) * side_of(group) + uvec2(0, 32) : uvec2(0, ROWS);
}

// Fills `queue`, which no invocation may still be reading. Ends with a barrier.
void queue_rows(uint group) {
    for (uint row = rows_of(group).x + gl_LocalInvocationIndex; row < rows_of(group).y; row += MESH_GROUP) {
        if (faces_of(group, row) != 0) queue[atomicAdd(queued[group], 1)] = row;
    }
    barrier();
}
