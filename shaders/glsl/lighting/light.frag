// The linear light that leaves the nearest solid surface, once a pixel, and its farness.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "lighting/gbuffer.glsl"
#include "shadows/shadow.glsl"
#include "shared/farness.glsl"
#include "air/haze.glsl"
#include "air/clouds.glsl"

PUSH_CONSTANTS(NoPush,)

layout(location = 0) out vec4 light;

// The share of the sky's light by facing, which keeps a cube's faces apart even in shade.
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
    if (frame.cascade_count > 0) sunlit *= cloud_shadow(surface.position);
    float open = 1.0 - frame.ao_strength * surface.ao;
    // The sky is brighter around the sun, which gives shaded slopes some form.
    float ambient = face_dimming(normal) * (1.0 + 0.35 * dot(normal.xz, frame.sun.xz));
    // Sunlit ground throws some light back, at sides and at what is overhead.
    vec3 bounced = vec3(0.07, 0.08, 0.045) * max(frame.sun.y, 0.0) * (1.2 - normal.y);
    vec3 arriving = skylight() * ambient * open + sunlight() * (towards * sunlit * sqrt(open) + bounced * open);
    light = vec4(arriving * to_linear(surface.srgb), farness_of(surface.depth));
}
