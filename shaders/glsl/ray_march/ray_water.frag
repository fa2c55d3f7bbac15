// The lighting of liquids, with shadows from the rays of sun_rays.comp.

#include "lighting/water.glsl"
#include "ray_march/sunlight.glsl"

float sunlight_on_liquid(vec3 position) {
    return sunlight_in(1, position);
}
