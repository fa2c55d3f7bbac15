// Loads a node into workgroup memory, transposed into the (u, v, w) frame of the workgroup's axis.
// A chunk's bit planes are in the frame of Y: bit x of row 32 y + z.

#include "meshing/mesh_task.glsl"

// Four planes, whose rows are numbered 32 w + v.
shared uint cells[3 * ROWS + PADDED * PADDED];
// The cells of the task's class.
#define own(row) cells[row]
// The cells whose material differs from that of the cell before, along u and along v.
#define edges_u(row) cells[ROWS + (row)]
#define edges_v(row) cells[2 * ROWS + (row)]
// The opaque cells, with the apron's along v and w.
#define opaque(padded_row) cells[3 * ROWS + (padded_row)]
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
    opaque(end * PADDED + n) = bits_from(wall_line(2 * axis + side, n, false), 1);
    if (!shaded) return;
    rims[side][n] = wall_line(2 * u_axis + side, n, axis != 2);
    if (n == 0 || n == PADDED - 1) return;
    opaque(n * PADDED + end) = bits_from(wall_line(2 * v_axis + side, n, axis == 0), 1);
}

// The cells of a chunk's row whose palette index lies in the class's range. The comparison with
// both bounds is bit-sliced, from the lowest bit up.
uint indexed_in_class(uint row, uint planes, uvec2 bounds) {
    uvec2 at_least = uvec2(~0u);
    for (uint k = 0; k < planes; k++) {
        uint bits = node.words[planes_at + k * plane_rows + held_row(row)];
        at_least = mix(at_least | bits, at_least & bits, bvec2(bounds >> k & 1u));
    }
    return bounds.y >> planes != 0 ? at_least.x : at_least.x & ~at_least.y;
}

// The cells of a row whose palette index differs from the previous cell's, along u and along v. The
// result for the first cell of each line has no meaning.
uvec2 material_edges(uint row, uint planes) {
    uint below = held_row(max(row, 32) - 32), before = held_row(max(row, 1) - 1);
    uvec2 edges = uvec2(0);
    for (uint k = 0; k < planes; k++) {
        uint plane = planes_at + k * plane_rows, bits = node.words[plane + held_row(row)];
        edges.x |= bits ^ (axis == 0 ? node.words[plane + below] : bits << 1);
        edges.y |= bits ^ node.words[plane + (axis == 2 ? below : before)];
    }
    return edges;
}

// Exchanges u and w by the recursive block swap of Hacker's Delight, 7-3. An invocation transposes the
// 32 x 32 bits of one plane at one v, in registers.
void swap_bits_and_slices() {
    uint plane = gl_LocalInvocationIndex / 32, v = gl_LocalInvocationIndex % 32;
    uint first = plane * ROWS + (plane == 3 ? padded_row(v) : v), stride = plane == 3 ? PADDED : 32;
    uint rows[32], low_blocks = 0xffffu;
    [[unroll]] for (uint w = 0; w < 32; w++) rows[w] = cells[first + w * stride];
    [[unroll]] for (uint step = 0; step < 5; step++) {
        uint width = 16u >> step;
        [[unroll]] for (uint pair = 0; pair < 16; pair++) {
            uint low = pair + (pair & ~(width - 1)), differing = (rows[low] >> width ^ rows[low + width]) & low_blocks;
            rows[low] ^= differing << width;
            rows[low + width] ^= differing;
        }
        low_blocks ^= low_blocks << width / 2;
    }
    [[unroll]] for (uint w = 0; w < 32; w++) cells[first + w * stride] = rows[w];
}

// Loads the node. It ends with a barrier, after which the loaded arrays are only read.
void load_cells() {
    load_apron();
    uint opaque_at = node.head.opaque_at, class_planes = cell_class == CLASS_OPAQUE ? 0 : node.head.plane_count;
    uvec2 bounds = node.head.class_starts[cell_class] + uvec2(0, node.head.class_sizes[cell_class]);
    for (uint row = gl_LocalInvocationIndex; row < ROWS; row += MESH_GROUP) {
        uint solid = opaque_at == MESH_ALL_OPAQUE ? ~0u : 0u;
        if (opaque_at < MESH_NONE_OPAQUE) solid = node.words[opaque_at + held_row(row)];
        uint of_class = cell_class == CLASS_OPAQUE ? solid : indexed_in_class(row, class_planes, bounds) & ~solid;
        uvec2 edges = material_edges(row, of_class != 0 ? material_planes : 0);
        uint turned = axis == 2 ? (row & 31u) << 5 | row >> 5 : row;
        own(turned) = of_class;
        opaque(padded_row(turned)) = solid;
        edges_u(turned) = edges.x;
        edges_v(turned) = edges.y;
    }
    barrier();
    if (axis == 0) swap_bits_and_slices();
    barrier();
}
