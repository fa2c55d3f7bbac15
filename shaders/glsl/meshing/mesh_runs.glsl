// Exposed faces, their runs along u, and the runs that repeat from row to row.
// The steps are those of the CPU mesher's runs.rs and ao.rs. A run is known by its last cell.

#include "meshing/mesh_cells.glsl"

// Faces that merge with the one before them in their row.
shared uint joined[ROWS];
// Faces whose shading lets them merge along v.
shared uint stackable[ROWS];
// Runs that repeat the row before.
shared uint repeats[ROWS];

// The runs of this invocation's rows that do not repeat the row before. Each starts a quad.
uint firsts[OWN_ROWS];

// The padded slice in front of a row's faces.
uint front_slice(uint group, uint row) {
    return (row >> 5) + 2 * side_of(group);
}

uint faces_of(uint group, uint row) {
    uint side = side_of(group), v = row & 31u;
    bool outermost = row >> 5 == 31 * side;
    uint hiding = opaque[front_slice(group, row) * PADDED + v + 1];
    if (is_cap(group)) return outermost ? own[row] & hiding : 0;
    if (cell_class >= CLASS_GLASS) {
        if (outermost) hiding |= node.words[node.head.hiding_at[cell_class] + (2 * axis + side) * 32 + v];
        else hiding |= own[row + 64 * side - 32];
    }
    return own[row] & ~hiding;
}

// The bit-sliced ambient occlusion (AO) of the four corners of every face in a row.
struct Corners {
    uvec4 low;
    uvec4 high;
};

Corners corners_of(uint group, uint row) {
    if (!shaded || is_cap(group)) return Corners(uvec4(0), uvec4(0));
    uint slice = front_slice(group, row), v = row & 31u, first = slice * PADDED + v;
    uvec3 middle = uvec3(opaque[first], opaque[first + 1], opaque[first + 2]);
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

// Fills `joined`, `repeats` and `firsts`, and counts the group's quads. Ends with a barrier.
// No invocation may still be reading the shared arrays of this file when it starts.
void find_runs(uint group) {
    uint faces[OWN_ROWS];
    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n);
        faces[n] = faces_of(group, row);
        uvec2 even = uvec2(0);
        if (faces[n] != 0) even = faces[n] & ~bends_of(corners_of(group, row));
        joined[row] = even.x & even.x << 1 & ~edges_u[row];
        stackable[row] = even.y;
    }
    barrier(); // Each row now reads the one before it.

    uint quads = 0;
    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), joins = joined[row], alike = 0;
        uint starts = faces[n] & ~joins, ends = faces[n] & ~(joins >> 1);
        if (faces[n] != 0 && (row & 31u) != 0) {
            uint cut_apart = joins ^ joined[row - 1];
            alike = stackable[row] & stackable[row - 1] & ~(edges_v[row] | cut_apart | cut_apart >> 1);
        }
        // A carry from a run's start reaches its end only through cells that are alike.
        uint repeating = ((alike & ~ends) + starts) & ends & alike;
        repeats[row] = repeating;
        firsts[n] = ends & ~repeating;
        quads += bitCount(firsts[n]);
    }
    if (quads != 0) atomicAdd(found[group], quads);
    barrier();
}
