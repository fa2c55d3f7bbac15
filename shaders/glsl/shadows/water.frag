// The lighting of liquids, with shadows from the cascaded shadow maps.

#include "lighting/water.glsl"
#include "shadows/cascades.glsl"
#include "shadows/shadow.glsl"

float sunlight_on_liquid(vec3 position) {
    return sunlight_at(position, vec3(0.0, 1.0, 0.0), 0.0);
}
