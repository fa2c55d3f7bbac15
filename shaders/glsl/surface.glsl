// The colour of a fragment of a quad.

#include "colour.glsl"
#include "facing.glsl"
#include "frame.glsl"

PUSH_CONSTANTS(NoPush,)

layout(location = 0) in vec4 places;
layout(location = 1) flat in uvec3 look;

layout(binding = 1) uniform sampler2DArray tiles;

uint surface_facing() { return look.z & 7u; }
uint surface_level() { return look.z >> 3 & 31u; }
bool surface_is_cap() { return (look.z >> 8 & 1u) != 0; }

float surface_distance() {
    return length(ray_through(ivec2(gl_FragCoord.xy))) / gl_FragCoord.w;
}

// sRGB and coverage. Coarse cells are their material's average colour, and full detail fades
// into that before level 1 begins, so that no ring shows.
vec4 surface_colour() {
    vec4 average = vec4(unpackUnorm4x8(look.x).rgb, 1.0);
    if (surface_level() != 0) return average;
    uint material = look.y & 0xffffu;
    uint choices = frame.materials.at[material].tiles;
    if (choices == NO_TILES) return average;

    uint facing = surface_facing();
    uint tile = choices >> (facing == FACING_UP ? 0 : facing == FACING_DOWN ? 20 : 10) & 1023u;
    // The branches above go the same way in a whole primitive, so derivatives are defined.
    vec4 texel = texture(tiles, vec3(places.xy, tile));
    vec3 srgb = to_srgb(texel.rgb * frame.materials.at[material].tint);
    float far = smoothstep(0.4, 1.0, surface_distance() / frame.detail_blocks);
    return vec4(mix(srgb, average.rgb, far), texel.a);
}
