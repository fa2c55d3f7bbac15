// The lighting of solids, with shadows from the cascaded shadow maps.

#include "lighting/light.glsl"
#include "shadows/cascades.glsl"
#include "shadows/shadow.glsl"

// A texel of the maps is about a pixel wide, so the shadows of smaller blocks are lost.
float block_shadow_strength(float pixel_blocks) {
    return 1.0 - smoothstep(1.0, 7.0, pixel_blocks);
}
