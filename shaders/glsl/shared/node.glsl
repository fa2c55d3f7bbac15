// Node records and their packed meshes. The mesher's packed.rs describes the format.

#include "shared/appearance_table.glsl"

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };

struct NodeRecord { NodeRecord_MEMBERS };

layout(buffer_reference, std430) buffer Nodes { NodeRecord at[]; };

const uint SHAPE_BITS = (1u << PACKED_PALETTE_SHIFT) - 1;
const uint LAST_CELL = (1u << CELL_BITS) - 1;
const uint W_SHIFT = 2 * CELL_BITS;

uint level_of(uint word) {
    return word & (1u << FADE_SHIFT) - 1;
}

// A node's fade window. A change of level is a dithered cross-fade: each pixel has a threshold from
// 0 up to FADE_FRAMES, and shows the nodes whose window [x, y) holds that threshold. The window of
// a node that is not fading holds them all.
uvec2 window_of(uint word) {
    return uvec2(word >> FADE_SHIFT & (1u << FADE_BITS) - 1, FADE_FRAMES - (word >> FADE_SHIFT + FADE_BITS));
}

// Three coordinates of a cell, from the lowest bits on.
uvec3 unpack_cell(uint bits) {
    return uvec3(bits) >> uvec3(0, 1, 2) * CELL_BITS & LAST_CELL;
}

uint pack_cell(uvec3 cell) {
    return cell.x | cell.y << CELL_BITS | cell.z << W_SHIFT;
}

// Where each part of a packed mesh starts, in words. The quads come first.
struct Parts {
    bool has_ao;
    uint palette_words;
    uint ao;
    uint materials;
    uint clusters;
};

Parts parts_of(uint format) {
    uint quads = format & (1u << FORMAT_QUADS_BITS) - 1, palette_words = format >> FORMAT_PALETTE_SHIFT;
    bool has_ao = (format >> FORMAT_AO_SHIFT & 1u) != 0;
    uint materials = quads + (has_ao ? (quads + 3) / 4 : 0);
    return Parts(has_ao, palette_words, quads, materials, materials + (palette_words != 0 ? palette_words : (quads + 1) / 2));
}

uint clusters_of(uint group, uint quads) {
    return (quads + CLUSTER_QUADS - 1) / CLUSTER_QUADS * (CLUSTERED_GROUPS >> group & 1u);
}

// Expands a packed quad to the first word of an 8-byte quad, which the QUAD_ constants describe.
uint shape_of(uint packed) {
    uint shape = packed & SHAPE_BITS, facing = shape >> QUAD_FACING_SHIFT, side = facing & 1u;
    uint cap = shape & ~(7u << QUAD_FACING_SHIFT | LAST_CELL << W_SHIFT) | 1u << QUAD_CAP_SHIFT
        | (2 * unpack_cell(shape).z + side) << QUAD_FACING_SHIFT | side * LAST_CELL << W_SHIFT;
    return facing >= PACKED_CAP_FACING ? cap : shape;
}

// Both words of a mesh's quad number `n`.
uvec2 load_quad(Words mesh, uint format, uint n) {
    Parts parts = parts_of(format);
    uint packed = mesh.at[n], entry = parts.palette_words != 0 ? packed >> PACKED_PALETTE_SHIFT : n;
    uint material = mesh.at[parts.materials + entry / 2] >> 16 * (entry & 1u) & 0xffffu;
    uint ao = parts.has_ao ? mesh.at[parts.ao + n / 4] >> 8 * (n & 3u) & 0xffu : 0;
    return uvec2(shape_of(packed), material | ao << QUAD_AO_SHIFT);
}
