// Resident meshes and their quads. A quad is two words, whose fields the QUAD_ constants place.

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Quads { uvec2 at[]; };

struct NodeRecord {
    ivec3 origin;
    uint level;
    Quads quads;
    uint bounds;
    uint visible;
    uint counts[16];
};

// Three coordinates of a cell, from the lowest bits on.
uvec3 unpack_cell(uint bits) {
    return uvec3(bits) >> uvec3(0, 1, 2) * CELL_BITS & (1u << CELL_BITS) - 1;
}
