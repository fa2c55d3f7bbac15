// Shades the pixels that show no solid surface.

#include "lighting/compose.glsl"

void main() {
    Surface nothing = make_surface(ivec2(gl_FragCoord.xy), 0.0, vec4(0.0), 0);
    compose(sky(normalize(nothing.position)), nothing, false, true);
}
