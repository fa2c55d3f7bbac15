// The deferred lighting pass. It writes the linear light that leaves each pixel's nearest solid
// surface, and in alpha the surface's log depth.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"
#include "shared/log_depth.glsl"
#include "air/haze.glsl"
#include "air/clouds.glsl"

PUSH_CONSTANTS(NoPush)

layout(location = 0) out vec4 light;

// The fraction of the sun that reaches a surface. The shader that includes this file defines it.
float sunlight_at(vec3 position, vec3 normal);

// The ambient light by facing, which keeps a cube's faces distinct even in shade.
float face_dimming(vec3 normal) {
    vec3 share = normal * normal;
    return 0.78 * share.x + 0.64 * share.z + (normal.y > 0.0 ? 1.0 : 0.45) * share.y;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface surface = solid_at(pixel);
    vec3 normal = normal_of(surface.facing);
    float towards = max(dot(normal, frame.sun), 0.0);
    float sunlit = towards > 0.0 && surface.depth > 0.0 ? sunlight_at(surface.position, normal) : 0.0;
    if (frame.shadow_blocks > 0.0) sunlit *= cloud_shadow(surface.position);
    float open = 1.0 - frame.ao_strength * surface.ao;
    // The sky is brighter around the sun, which gives shaded slopes some form.
    float ambient = face_dimming(normal) * (1.0 + 0.35 * dot(normal.xz, frame.sun.xz));
    // Bounce light from sunlit ground, which reaches side faces and overhangs.
    vec3 bounced = vec3(0.07, 0.08, 0.045) * max(frame.sun.y, 0.0) * (1.2 - normal.y);
    vec3 arriving = skylight() * ambient * open + sunlight() * (towards * sunlit * sqrt(open) + bounced * open);
    light = vec4(arriving * to_linear(surface.srgb), log_depth_of(surface.depth));
}
