// The colour of a fragment of a quad.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;

PUSH_CONSTANTS(NoPush,)

#define VARYING(at, part, kind) layout(location = at, component = part) kind in
#include "surfaces/varyings.glsl"
#include "surfaces/albedo.glsl"

layout(binding = BINDING_TILES) uniform sampler2DArray tiles;

float surface_distance() {
    return length(ray_through(ivec2(gl_FragCoord.xy))) / gl_FragCoord.w;
}

// sRGB and coverage. Coarse cells are their material's average colour. Unlit, that is the colour
// of its top, and full detail fades into that before level 1 begins, so that no ring shows.
vec4 surface_colour() {
    vec4 average = vec4(unpackUnorm4x8(average_colour).rgb, 1.0);
    if (surface_level() != 0) return average;
    uint material = surface_material();
    uint choices = frame.materials.at[material].tiles;
    if (choices == NO_TILES) return average;

    uint facing = surface_facing();
    uint tile = choices >> (facing == FACING_UP ? 0 : facing == FACING_DOWN ? 20 : 10) & 1023u;
    // The branches above go the same way in a whole primitive, so derivatives are defined.
    vec4 texel = texture(tiles, vec3(tile_place, tile));
    vec3 srgb = to_srgb(texel.rgb * frame.materials.at[material].tint);
    float far = VIEW == VIEW_SHADED ? 0.0 : smoothstep(0.4, 1.0, surface_distance() / frame.detail_blocks);
    return vec4(mix(srgb, average.rgb, far), texel.a);
}
