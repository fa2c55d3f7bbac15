// Composes haze, clouds and glass over a pixel's nearest surface, or over the sky. The result is linear
// colour, and in alpha the log depth, which is negated on moving surfaces.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"
#include "shared/log_depth.glsl"
#include "air/haze.glsl"
#include "air/clouds.glsl"
#include "lighting/liquid.glsl"

PUSH_CONSTANTS(NoPush)

layout(binding = BINDING_GLASS) uniform sampler2D glass_passed;

layout(location = 0) out vec4 composed;

// Writes the pixel, given the light that leaves the surface `nearest`, or that comes from the sky.
void compose(vec3 colour, Surface nearest, bool moves, const bool is_sky) {
    vec3 direction = normalize(nearest.position);
    if (is_immersed()) {
        colour = through_liquid(colour, frame.immersion.rgb, length(nearest.position));
    } else if (is_sky) {
        colour = through_clouds(colour, direction, 0.0, 1.0);
    } else {
        colour = through_clouds(through_haze(colour, nearest.position), direction, length(nearest.position), fogginess(nearest.position));
    }
    if (has_flag(FLAG_GLASS)) {
        vec4 passed = texelFetch(glass_passed, ivec2(gl_FragCoord.xy), 0);
        colour = mix(air(direction), colour, passed.a) * passed.rgb;
    }
    composed = vec4(min(shoulder(colour), 1.0), log_depth_of(nearest.depth) * (moves ? -1.0 : 1.0));
}
