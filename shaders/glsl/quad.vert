// One corner of a quad, as the camera sees it.

#include "colour.glsl"
#include "facing.glsl"
#include "frame.glsl"
#include "node.glsl"
#include "corner.glsl"

layout(constant_id = 0) const uint VIEW = VIEW_SHADED;
// Not for glass: where panes overlapped, they would tint twice.
layout(constant_id = 2) const bool GROW = true;

PUSH_CONSTANTS(QuadPush, Nodes nodes;)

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
    Corner corner = pull_corner(push.nodes);
    uint axis = corner.facing >> 1;
    vec3 position = corner.position;
    vec2 outwards = corner.on_quad * 2.0 - 1.0;
    if (GROW) position += to_xyz(axis, vec3(outwards * growth(to_uvw(axis, position)), 0.0));
    gl_Position = clip_of(position);

    places = vec4(on_tile(axis, corner.cell), corner.on_quad);
    uint colour = frame.materials.at[corner.quad.y & 0xffffu].colour;
    if (VIEW == VIEW_QUADS) {
        ivec3 origin = push.nodes.at[gl_InstanceIndex].origin;
        uint node = scramble(scramble(scramble(origin.x) + origin.y) + origin.z) + corner.level;
        colour = scramble(scramble(node) + corner.quad.x);
    }
    look = uvec3(colour, corner.quad.y, corner.facing | corner.level << 3 | (corner.quad.x >> 28 & 1u) << 8);
}
