// Computes the flat varyings of a quad.

#include "shared/colour.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;
layout(constant_id = LIQUID_ID) const bool LIQUID = false;

#include "surfaces/varyings.glsl"

// Estimates the mean ambient occlusion (AO) of a quad whose mesh has none. A narrow tread or a low
// riser is mostly the corner where the two meet, and ground has much the same shape at every level.
float estimated_ao(uint shape, uint axis) {
    vec2 cells = vec2(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1);
    return axis == 1 ? 0.24 / min(cells.x, cells.y) : 0.36 / (axis == 0 ? cells.x : cells.y);
}

// Sets the flat varyings for a quad of the node at `origin`, whose fade window is `window`.
void describe_face(uvec2 quad, ivec3 origin, uint level, uvec2 window) {
    uint facing = quad.x >> QUAD_FACING_SHIFT & 7u, axis = facing >> 1;
    material_and_ao = quad.y;
    float even_ao = 0.0;
    // All that shows of a cap is a sliver in the ground, so it is lit as ground.
    bool as_ground = VIEW == VIEW_SHADED && (quad.x >> QUAD_CAP_SHIFT & 1u) != 0;
    bool is_side = VIEW == VIEW_SHADED && !LIQUID && axis != 1 && !as_ground;
    average_colour = frame.materials.at[surface_material()].colours[uint(is_side)];
    if (VIEW == VIEW_SHADED && !LIQUID) {
        if (level >= frame.ao_levels) even_ao = estimated_ao(quad.x, axis);
        // The colour's last byte marks a canopy, and seeds the node's own pattern of crowns.
        uint crowns = scramble(origin.x + scramble(origin.z)) | 1u << 24;
        if (average_colour >> 24 != 0) average_colour |= crowns & 0xff000000u;
    }
    if (VIEW == VIEW_QUADS) {
        uint node = scramble(scramble(scramble(origin.x) + origin.y) + origin.z) + level;
        average_colour = scramble(scramble(node) + quad.x);
    }
    face_bits = pack_face(facing, as_ground ? FACING_UP : facing, level,
        has_flag(FLAG_FADE) ? window : uvec2(0, FADE_FRAMES), even_ao);
}
