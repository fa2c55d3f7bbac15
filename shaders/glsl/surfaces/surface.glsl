// The colour of a fragment of a quad.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;

PUSH_CONSTANTS(NoPush)

#define VARYING(at, part, kind) layout(location = at, component = part) kind in
#include "surfaces/varyings.glsl"
#include "surfaces/albedo.glsl"

float surface_distance() {
    return length(ray_through(ivec2(gl_FragCoord.xy))) / gl_FragCoord.w;
}

// The fragment's colour, as sRGB and alpha.
vec4 surface_colour() {
    if (!is_textured()) return vec4(unpackUnorm4x8(average_colour).rgb, 1.0);
    // The branch goes the same way in a whole primitive, so derivatives are defined.
    return tinted(texture(tiles, vec3(tile_place, surface_tile()), log2(render_scale())), surface_distance());
}
