// A fragment of a pane of glass. Blending multiplies the panes' transmittances.

#include "surfaces/surface.glsl"
#include "surfaces/pane.glsl"

layout(location = 0) out vec4 passed;

void main() {
    vec4 colour = surface_colour();
    if (is_faded_out(uvec2(gl_FragCoord.xy))) discard;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    passed = pane_transmittance(colour, pixel, ray_through(pixel) / gl_FragCoord.w, gl_FragCoord.z);
}
