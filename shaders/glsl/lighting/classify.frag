// Writes each pixel's class (sky, wet or dry) as a depth. The depth test then keeps each lighting
// shader to its own pixels. So no other pixel pays for the water shader, either in registers or on
// a driver that runs every branch.

#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

PUSH_CONSTANTS(NoPush)

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float solid = solid_at(pixel).depth;
    gl_FragDepth = float(liquid_at(pixel).depth > solid ? PIXELS_WET : solid > 0.0 ? PIXELS_DRY : PIXELS_SKY) / 4.0;
}
