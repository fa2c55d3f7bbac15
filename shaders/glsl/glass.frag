// What one pane lets through: its tint, and in alpha the part that its surface does not scatter.
// Panes multiply, so their order does not matter.

#include "surface.glsl"

layout(location = 0) out vec4 passed;

void main() {
    vec4 colour = surface_colour();
    passed = vec4(mix(vec3(1.0), to_linear(colour.rgb), 0.7), 1.0 - 0.2 * colour.a);
}
