// Pulls one corner of a quad. The instance is the node's slot, and each quad has four vertices.

#include "colour.glsl"
#include "facing.glsl"
#include "frame.glsl"
#include "node.glsl"

layout(constant_id = 0) const uint VIEW = VIEW_SHADED;
// Not for glass: where panes overlapped, they would tint twice.
layout(constant_id = 2) const bool GROW = true;

layout(buffer_reference, std430) readonly buffer Nodes { NodeRecord at[]; };
layout(push_constant) uniform QuadPush { Nodes nodes; } push;

// The place on the tile in cells, then the place on the quad from 0 to 1.
layout(location = 0) out vec4 places;
// The colour; the quad's material and occlusion; its facing, its level and whether it is a cap.
layout(location = 1) flat out uvec3 look;

// How far to move an edge along u and along v, for it to move GROWTH_PIXELS on screen.
vec2 growth(vec3 uvw) {
    vec2 slant = sqrt(uvw.xy * uvw.xy + uvw.z * uvw.z) / max(abs(uvw.z), 1e-6);
    return min(slant, GROWTH_LIMIT) * (GROWTH_PIXELS * frame.pixel_size * length(uvw));
}

void main() {
    uint slot = gl_InstanceIndex;
    ivec3 origin = push.nodes.at[slot].origin;
    uint level = push.nodes.at[slot].level;
    uvec2 quad = push.nodes.at[slot].quads.at[gl_VertexIndex >> 2];

    uint facing = quad.x >> 25 & 7u;
    uint axis = facing >> 1;
    uint positive = facing & 1u;
    uvec2 corner = uvec2(gl_VertexIndex, gl_VertexIndex >> 1) & 1u;
    // Anticlockwise from outside. The frame of Y is the left-handed one.
    if ((positive == 1) == (axis == 1)) corner = corner.yx;
    uvec2 size = three_fives(quad.x >> 15).xy + 1;
    vec3 cell = to_xyz(axis, vec3(three_fives(quad.x) + uvec3(corner * size, positive)));

    vec3 position = position_of(origin + (ivec3(cell) << level));
    vec2 outwards = vec2(corner) * 2.0 - 1.0;
    if (GROW) position += to_xyz(axis, vec3(outwards * growth(to_uvw(axis, position)), 0.0));
    gl_Position = clip_of(position);

    // Tiles stand upright on the sides.
    places = vec4(axis == 1 ? cell.xz : vec2(axis == 0 ? cell.z : cell.x, -cell.y), corner);
    uint colour = frame.materials.at[quad.y & 0xffffu].colour;
    if (VIEW == VIEW_QUADS) {
        uint node = scramble(scramble(scramble(origin.x) + origin.y) + origin.z) + level;
        colour = scramble(scramble(node) + quad.x);
    }
    look = uvec3(colour, quad.y, facing | level << 3 | (quad.x >> 28 & 1u) << 8);
}
