// The deferred lighting pass. It writes the linear light that leaves each pixel's nearest solid
// surface, and in alpha the surface's log depth. That is negated where an appearance map gave the light.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"
#include "shared/log_depth.glsl"
#include "air/haze.glsl"
#include "air/clouds.glsl"
#include "lighting/glint.glsl"
#include "surfaces/appearance.glsl"

PUSH_CONSTANTS(NoPush)

layout(location = 0) out vec4 light;

// The fraction of the sun that reaches the pixel's solid surface, and its liquid one. The shader that
// includes this file defines them.
float sunlight_at(vec3 position, vec3 normal, float bias_blocks);
float sunlight_on_liquid(vec3 position);
// How much of a single block's shadow those would show, where a pixel is `pixel_blocks` wide.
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
    bool may_be_lit = surface.depth > 0.0 && (has_texel(look) || dot(normal, frame.sun) > 0.0);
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
    light = vec4(leaving, log_depth_of(surface.depth) * (has_texel(look) ? -1.0 : 1.0));
    if (may_glint(surface.position)) {
        Surface liquid = liquid_at(ivec2(gl_FragCoord.xy));
        if (liquid.depth > surface.depth && sunlight_on_liquid(liquid.position) < 0.5) light.a = SHADED_LIQUID;
    }
}
