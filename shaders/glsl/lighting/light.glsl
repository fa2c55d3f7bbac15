// The deferred lighting of solid surfaces. Beside the composed pixel, it writes the linear light that leaves
// the surface, which liquids refract and reflect.

#include "lighting/compose.glsl"
#include "surfaces/appearance.glsl"

layout(location = 1) out vec4 lit;

// The fraction of the sun that reaches the pixel's solid surface. The including shader defines this.
float sunlight_at(vec3 position, vec3 normal, float bias_blocks);
// How much of a single block's shadow that would show, where a pixel is `pixel_blocks` wide.
float block_shadow_strength(float pixel_blocks);

vec3 sky_light, sun_light;

// The ambient light by facing, which keeps a cube's faces distinct even in shade.
float face_dimming(vec3 normal) {
    vec3 share = normal * normal;
    return 0.78 * share.x + 0.64 * share.z + (normal.y > 0.0 ? 1.0 : 0.45) * share.y;
}

// The light that arrives on a face, given the share of the sun that reaches it.
vec3 arriving(vec3 normal, float sunlit, float ao) {
    float open = 1.0 - frame.ao_strength * ao;
    // The sky is brighter around the sun, which gives shaded slopes some form.
    float ambient = face_dimming(normal) * (1.0 + 0.35 * dot(normal.xz, frame.sun.xz));
    // Bounce light from sunlit ground, which reaches side faces and overhangs.
    vec3 bounced = vec3(0.07, 0.08, 0.045) * max(frame.sun.y, 0.0) * (1.2 - normal.y);
    float direct = max(dot(normal, frame.sun), 0.0) * sunlit * sqrt(open);
    return sky_light * ambient * open + sun_light * (direct + bounced * open);
}

#include "lighting/terraces.glsl"

void main() {
    Surface surface = solid_at(ivec2(gl_FragCoord.xy));
    Appearance look = appearance_of(surface);
    vec3 normal = has_texel(look) ? mean_normal(look) : normal_of(surface.facing);
    bool may_be_lit = has_texel(look) || dot(normal, frame.sun) > 0.0;
    float sunlit = may_be_lit ? sunlight_at(surface.position, normal, shadow_bias(surface, look)) : 0.0;
    if (frame.shadow_blocks > 0.0) sunlit *= cloud_shadow(surface.position) * self_shadow(look);
    sky_light = skylight();
    sun_light = sunlight();
    vec3 leaving = vec3(0.0);
    if (look.weight < 1.0) leaving = arriving(normal_of(surface.facing), sunlit, surface.ao) * to_linear(surface.srgb);
    if (has_texel(look)) {
        float distance = length(surface.position);
        float block_shadows = distance < frame.shadow_blocks ? block_shadow_strength(distance * frame.pixel_size) : 0.0;
        leaving = mix(leaving, terraces_light(look, -surface.position / distance, sunlit, block_shadows), look.weight);
    }
    lit = vec4(leaving, 1.0);
    compose(leaving, surface, surface.is_debris, false);
}
