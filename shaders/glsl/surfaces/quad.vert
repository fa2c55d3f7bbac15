// One corner of a quad, as the camera sees it.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shared/growth.glsl"
#include "shared/node.glsl"
#include "shared/corner.glsl"
#include "culling/quad_list.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;
// Not for glass: where panes overlapped, they would tint twice.
layout(constant_id = GROW_ID) const bool GROW = true;
layout(constant_id = LIQUID_ID) const bool LIQUID = false;

PUSH_CONSTANTS(QuadPush, Nodes nodes; QuadList list;)

#define VARYING out
#include "surfaces/varyings.glsl"

// A quad that is thinner than this on screen is a sliver.
const float SLIVER_PIXELS = 1.0 / 16.0;
// A plane that is thinner than this is not drawn. The growth of the quads beside it covers the gap.
const float UNSEEN_PIXELS = 1.0 / 1024.0;

// Coverage comes from snapped vertices, so a quad can cover a pixel that lies just outside it.
// A rasteriser may then extrapolate the depth, which has no bound for a quad that is seen edge on.
// So a sliver takes its depth from the line between the two corners that bound it as the eye sees
// it. That line lies in the quad, and its depth does not change across the sliver.
// The quad spans `low` to `high`, and `uv` is the vertex. All four vertices decide alike.
vec4 steady_edge_on(vec4 clip, vec2 uv, vec3 low, vec3 high) {
    if (!is_edge_on(low, high)) return clip;

    float height = abs(low.z);
    float farthest = length(max(abs(low), abs(high)));
    float grown = GROW ? GROWTH_LIMIT * GROWTH_PIXELS * frame.pixel_size * farthest : 0.0;
    vec2 least = low.xy - grown, most = high.xy + grown;
    vec2 near = clamp(vec2(0.0), least, most);
    float plane_pixels = height / (max(length(near), frame.near_blocks) * frame.pixel_size);
    // Behind the eye.
    if (plane_pixels < UNSEEN_PIXELS) return vec4(0.0, 0.0, 0.0, -1.0);
    if (near == vec2(0.0) || plane_pixels * (1.0 - length(near) / farthest) > SLIVER_PIXELS) return clip;

    // The normal of the diagonal that faces the eye, or of the nearest side if the eye faces that.
    vec2 far = mix(most, least, lessThan(near, vec2(0.0)));
    vec2 normal = sign(near) * (most - least).yx;
    clip.z *= dot(normal, uv) / dot(normal, vec2(near.y == 0.0 ? near.x : far.x, near.y));
    return clip;
}

// The mean AO that a quad would have if its mesh had any. A narrow tread or a low riser is mostly
// the corner where the two meet, and the shape of ground is much the same at every level.
float estimated_ao(uint shape, uint axis) {
    vec2 cells = vec2(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1);
    return axis == 1 ? 0.24 / min(cells.x, cells.y) : 0.36 / (axis == 0 ? cells.x : cells.y);
}

void main() {
    uvec2 slot_and_quad = uvec2(gl_InstanceIndex, gl_VertexIndex >> 2);
    if (slot_and_quad.x == LISTED_INSTANCE) slot_and_quad = push.list.at[slot_and_quad.y];
    Corner corner = pull_corner(push.nodes, slot_and_quad.x, slot_and_quad.y);
    vec3 position = position_of(corner.block);
    material_and_ao = corner.quad.y;
    if (LIQUID) {
        // A coarse cell of liquid ends at the true surface, wherever in the cell that is.
        int surface_y = frame.materials.at[surface_material()].surface_y;
        corner.low.y = min(corner.low.y, surface_y);
        corner.high.y = min(corner.high.y, surface_y);
        position.y = min(position.y, position_of(corner.high).y);
    }
    uint axis = corner.facing >> 1;
    vec3 uvw = to_uvw(axis, position);
    if (GROW) uvw.xy += (corner.on_quad * 2.0 - 1.0) * growth(uvw, dot(position, frame.forward));
    vec3 low = to_uvw(axis, position_of(corner.low)), high = to_uvw(axis, position_of(corner.high));
    gl_Position = steady_edge_on(clip_of(to_xyz(axis, uvw)), uvw.xy, low, high);

    tile_place = on_tile(axis, corner.cell);
    quad_place = corner.on_quad;
    average_colour = frame.materials.at[surface_material()].colour;
    float even_ao = 0.0;
    // All that shows of a cap is a sliver in the ground, so it is lit as ground.
    bool as_ground = VIEW == VIEW_SHADED && (corner.quad.x >> QUAD_CAP_SHIFT & 1u) != 0;
    if (VIEW == VIEW_SHADED && !LIQUID) {
        if (axis != 1 && !as_ground) average_colour = frame.materials.at[surface_material()].side_colour;
        if (corner.level >= frame.ao_levels) even_ao = estimated_ao(corner.quad.x, axis);
        // The last byte gives each node of a canopy crowns of its own.
        uint crowns = scramble(corner.origin.x + scramble(corner.origin.z)) | 1u << 24;
        if (frame.materials.at[surface_material()].is_canopy != 0) average_colour |= crowns & 0xff000000u;
    }
    if (VIEW == VIEW_QUADS) {
        ivec3 origin = corner.origin;
        uint node = scramble(scramble(scramble(origin.x) + origin.y) + origin.z) + corner.level;
        average_colour = scramble(scramble(node) + corner.quad.x);
    }
    face_bits = pack_face(corner.facing, as_ground ? FACING_UP : corner.facing, corner.level,
        has_flag(FLAG_FADE) ? corner.window : uvec2(0, FADE_FRAMES), even_ao);
}
