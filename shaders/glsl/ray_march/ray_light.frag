// The lighting of solids, with shadows from the rays of sun_rays.comp.

#include "lighting/light.glsl"
#include "ray_march/sunlight.glsl"

float sunlight_at(vec3 position, vec3 normal, float bias_blocks) {
    return sunlight_in(0, position);
}

float block_shadow_strength(float pixel_blocks) {
    return 1.0;
}
