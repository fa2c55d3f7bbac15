// The transmittance of one pane of glass: its tint, and in alpha the fraction that its surface does
// not scatter. Panes multiply, so their order does not matter.

#include "air/haze.glsl"
#include "lighting/liquid.glsl"

layout(binding = BINDING_LIQUID_DEPTH) uniform sampler2D liquid_depth;
layout(binding = BINDING_LIQUID_ALBEDO) uniform sampler2D liquid_albedo;

// `colour` is sRGB and alpha, and `depth` is as in the depth buffer.
vec4 pane_transmittance(vec4 colour, ivec2 pixel, vec3 position, float depth) {
    // The tint is applied to the finished pixel, so it is weakened by any haze or liquid in front
    // of the pane.
    float shown = clearness(position).g;
    float surface = has_flag(FLAG_LIQUID) ? texelFetch(liquid_depth, pixel, 0).r : 0.0;
    float before = length(position) * (surface > depth ? depth / surface : 1.0);
    if (is_immersed()) {
        shown = liquid_clearness(frame.immersion.rgb, before).g;
    } else if (surface > depth) {
        shown *= liquid_clearness(texelFetch(liquid_albedo, pixel, 0).rgb, length(position) - before).g;
    }
    return mix(vec4(1.0), vec4(to_linear(colour.rgb), 1.0 - 0.3 * colour.a), 0.75 * shown);
}
