// The vertex shader of shadow casters. Leaves cast as whole blocks. A node has an instance for each
// part of a window that it is drawn into.

#extension GL_ARB_shader_viewport_layer_array : require
#include "shadows/cache.glsl"

PUSH_CONSTANTS(ShadowDrawPush)

#include "culling/meshlets.glsl"
#include "shared/corner.glsl"

layout(location = 0) flat out vec4 part_texels;
layout(location = 1) flat out uint halves;

void main() {
    uint instance = gl_InstanceIndex, number = gl_VertexIndex >> 2;
    bool is_drawn = find_spilled(instance, number);
    uint slot = instance / MAX_SHADOW_PARTS, part;
    if (instance == LISTED_INSTANCE) {
        uvec2 listed = listed_quad(push.runs, push.list.at[number]);
        slot = listed.x;
        number = listed.y & (1u << RUN_PART_SHIFT) - 1;
        part = listed.y >> RUN_PART_SHIFT;
    } else {
        uvec2 parts = uvec2(push.casters.at[slot].parts[0], push.casters.at[slot].parts[1]);
        for (uint n = instance % MAX_SHADOW_PARTS; n > 0; n--) parts = without_first_part(parts);
        part = first_part(parts);
    }
    uint cascade = part / 4;
    Corner corner = pull_corner(push.nodes, slot, number, gl_VertexIndex);
    float growth = frame.cascades[cascade].texel_blocks * CASTER_GROWTH_TEXELS;
    vec3 outwards = to_xyz(corner.facing >> 1, vec3(corner.on_quad * 2.0 - 1.0, 0.0));
    vec3 place = place_of_block(cascade, corner.block, outwards * growth);

    ivec2 window = frame.cascades[cascade].window, beyond = ivec2(part, part >> 1) & 1;
    ivec2 first_tile = (window & ~LAST_TILE) + beyond * int(SHADOW_TILES);
    gl_Position = vec4((place.xy - vec2(first_tile) * tile_texels()) / frame.shadow_texels * 2.0 - 1.0, place.z, 1.0);
    halves = halves_of(corner.window);
    // Only faces towards the sun cast, whether or not the others have been culled.
    if (!is_drawn || dot(normal_of(corner.facing), frame.sun) <= 0.0) gl_Position = vec4(2.0, 2.0, 0.0, 1.0);
    gl_Layer = int(cascade);
    part_texels = (vec4(window - first_tile, window - first_tile) + vec4(0, 0, SHADOW_TILES, SHADOW_TILES)) * tile_texels();
}
