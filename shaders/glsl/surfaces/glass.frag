// The transmittance of one pane of glass: its tint, and in alpha the fraction that its surface does
// not scatter. Blending multiplies the panes, so their order does not matter.

#include "surfaces/surface.glsl"
#include "air/haze.glsl"
#include "lighting/liquid.glsl"

layout(binding = BINDING_LIQUID_DEPTH) uniform sampler2D liquid_depth;
layout(binding = BINDING_LIQUID_ALBEDO) uniform sampler2D liquid_albedo;

layout(location = 0) out vec4 passed;

void main() {
    vec4 colour = surface_colour();
    if (is_faded_out(uvec2(gl_FragCoord.xy))) discard;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 ray = ray_through(pixel);
    vec3 position = ray / gl_FragCoord.w;

    // The tint is applied to the finished pixel, so it is weakened by any haze or liquid in front
    // of the pane.
    float shown = clearness(position).g;
    float surface = has_flag(FLAG_LIQUID) ? texelFetch(liquid_depth, pixel, 0).r : 0.0;
    float before = surface > gl_FragCoord.z ? length(ray) * frame.near_blocks / surface : length(position);
    if (is_immersed()) {
        shown = liquid_clearness(frame.immersion.rgb, before).g;
    } else if (surface > gl_FragCoord.z) {
        shown *= liquid_clearness(texelFetch(liquid_albedo, pixel, 0).rgb, length(position) - before).g;
    }
    passed = mix(vec4(1.0), vec4(to_linear(colour.rgb), 1.0 - 0.3 * colour.a), 0.75 * shown);
}
