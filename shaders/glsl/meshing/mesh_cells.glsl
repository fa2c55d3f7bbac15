// Loads a node into workgroup memory, transposed into the (u, v, w) frame of the workgroup's axis.
// A chunk's bit planes are in the frame of Y: bit x of row 32 y + z.

#include "meshing/mesh_task.glsl"

// The cells of the task's class.
shared uint own[ROWS];
// The cells whose material differs from that of the cell before, along u and along v.
shared uint edges_u[ROWS];
shared uint edges_v[ROWS];
// The opaque cells, with the apron's along v and w.
shared uint opaque[PADDED * PADDED];
// The apron's opaque cells at u = -1 and u = 32: for each padded slice, 34 bits along v.
shared uvec2 rims[2][PADDED];

uint padded_row(uint row) {
    return ((row >> 5) + 1) * PADDED + (row & 31u) + 1;
}

// Extracts 32 bits of a 34-bit line, starting at the bit `first`, which is under 32.
uint bits_from(uvec2 line, uint first) {
    return line.x >> first | line.y << 1 << (31 - first);
}

// Row `n` of an opaque wall, or its column `n`.
uvec2 wall_line(uint facing, uint n, bool column) {
    uint wall = facing * 2 * PADDED;
    if (!column) return uvec2(node.words[wall + 2 * n], node.words[wall + 2 * n + 1]);
    uvec2 line = uvec2(0);
    for (uint row = 0; row < PADDED; row++) {
        uint bit = (node.words[wall + 2 * row + (n >> 5)] >> (n & 31u) & 1u) << (row & 31u);
        line |= row < 32 ? uvec2(bit, 0) : uvec2(0, bit);
    }
    return line;
}

// Loads the apron. Each wall is in the frame of its own axis, so some are read by column.
void load_apron() {
    uint side = gl_LocalInvocationIndex / PADDED, n = gl_LocalInvocationIndex % PADDED;
    if (side >= 2) return;
    uint u_axis = axis == 0 ? 1 : 0, v_axis = axis == 2 ? 1 : 2, end = side * (PADDED - 1);
    opaque[end * PADDED + n] = bits_from(wall_line(2 * axis + side, n, false), 1);
    if (!shaded) return;
    rims[side][n] = wall_line(2 * u_axis + side, n, axis != 2);
    if (n == 0 || n == PADDED - 1) return;
    opaque[n * PADDED + end] = bits_from(wall_line(2 * v_axis + side, n, axis == 0), 1);
}

// The cells of a chunk's row whose palette index lies in the class's range. The comparison with
// both bounds is bit-sliced, from the lowest bit up.
uint indexed_in_class(uint row) {
    uint planes = node.head.plane_count;
    uvec2 bounds = node.head.class_starts[cell_class] + uvec2(0, node.head.class_sizes[cell_class]);
    uvec2 at_least = uvec2(~0u);
    for (uint k = 0; k < planes; k++) {
        uint bits = node.words[planes_at + k * ROWS + row];
        at_least = mix(at_least | bits, at_least & bits, bvec2(bounds >> k & 1u));
    }
    return bounds.y >> planes != 0 ? at_least.x : at_least.x & ~at_least.y;
}

// The cells of a row whose palette index differs from the previous cell's, along u and along v. The
// result for the first cell of each line has no meaning.
uvec2 material_edges(uint row) {
    uint below = max(row, 32) - 32, before = max(row, 1) - 1;
    uvec2 edges = uvec2(0);
    for (uint k = 0; k < material_planes; k++) {
        uint plane = planes_at + k * ROWS, bits = node.words[plane + row];
        edges.x |= bits ^ (axis == 0 ? node.words[plane + below] : bits << 1);
        edges.y |= bits ^ node.words[plane + (axis == 2 ? below : before)];
    }
    return edges;
}

uvec4 read_row(uint row) {
    return uvec4(own[row], opaque[padded_row(row)], edges_u[row], edges_v[row]);
}

void write_row(uint row, uvec4 planes) {
    own[row] = planes.x;
    opaque[padded_row(row)] = planes.y;
    edges_u[row] = planes.z;
    edges_v[row] = planes.w;
}

// Exchanges u and w by the recursive block swap of Hacker's Delight, 7-3. Within a step each row
// belongs to one pair, and each pair to one invocation.
void swap_bits_and_slices() {
    uint low_blocks = 0xffffu;
    for (uint width = 16; width > 0; width >>= 1, low_blocks ^= low_blocks << width) {
        for (uint pair = gl_LocalInvocationIndex; pair < ROWS / 2; pair += MESH_GROUP) {
            uint apart = 32 * width, row = pair + (pair & ~(apart - 1));
            uvec4 low = read_row(row), high = read_row(row + apart);
            uvec4 differing = (low >> width ^ high) & low_blocks;
            write_row(row, low ^ differing << width);
            write_row(row + apart, high ^ differing);
        }
        barrier(); // The next step pairs the rows anew.
    }
}

// Loads the node. It ends with a barrier, after which the loaded arrays are only read.
void load_cells() {
    load_apron();
    uint opaque_at = node.head.opaque_at;
    for (uint n = 0; n < OWN_ROWS; n++) {
        uint row = own_row(n), solid = opaque_at == MESH_ALL_OPAQUE ? ~0u : 0u;
        if (opaque_at < MESH_NONE_OPAQUE) solid = node.words[opaque_at + row];
        uint cells = cell_class == CLASS_OPAQUE ? solid : indexed_in_class(row) & ~solid;
        uint turned = axis == 2 ? (row & 31u) << 5 | row >> 5 : row;
        write_row(turned, uvec4(cells, solid, material_edges(row)));
    }
    barrier();
    if (axis == 0) swap_bits_and_slices();
}
