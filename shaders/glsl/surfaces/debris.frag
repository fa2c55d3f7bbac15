// Writes a piece of debris to the G-buffer's solid layer. It fades out by screen-door transparency.

#include "surfaces/surface.glsl"

layout(location = 2) in float opacity;
layout(location = 0) out vec4 albedo;
layout(location = 1) out uint shape;

void main() {
    albedo = vec4(surface_colour().rgb, 0.0);
    shape = surface_shape() | DEBRIS_LEVEL << 3;
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    if (float(scramble(pixel.x + (pixel.y << 16)) >> 24) / 256.0 >= opacity) discard;
}
