// Resident meshes and their quads. The bits of a quad are set out in the mesher's quad.rs.

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Quads { uvec2 at[]; };

struct NodeRecord {
    ivec3 origin;
    uint level;
    Quads quads;
    uint bounds;
    uint visible;
    uint counts[16];
};

uvec3 three_fives(uint bits) {
    return uvec3(bits, bits >> 5, bits >> 10) & 31u;
}
