// The lighting pass, with shadows from the rays of sun_rays.comp.

#include "lighting/light.glsl"

float sunlight_in(uint layer, vec3 position) {
    float distance = length(position);
    if (distance >= frame.shadow_blocks) return 1.0;
    float light = float(frame.shadow_words.at[pixel_index(ivec2(gl_FragCoord.xy))][layer] == 1);
    return mix(light, 1.0, smoothstep(0.8, 1.0, distance / frame.shadow_blocks));
}

float sunlight_at(vec3 position, vec3 normal, float bias_blocks) {
    return sunlight_in(0, position);
}

float sunlight_on_liquid(vec3 position) {
    return sunlight_in(1, position);
}

float block_shadow_strength(float pixel_blocks) {
    return 1.0;
}
