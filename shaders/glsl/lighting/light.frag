// The linear light that arrives at the nearest solid surface, once a pixel. Where there is none, the sky.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "lighting/gbuffer.glsl"
#include "shadows/shadow.glsl"
#include "lighting/sky.glsl"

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
    if (surface.depth == 0.0) {
        light = vec4(sky(normalize(surface.position)), 0.0);
        return;
    }
    vec3 normal = normal_of(surface.facing);
    float towards = max(dot(normal, frame.sun), 0.0);
    float sunlit = towards > 0.0 ? sunlight_at(surface.position, normal) : 0.0;
    float open = 1.0 - frame.ao_strength * surface.ao;
    // The sky is brighter around the sun, which gives shaded slopes some form.
    float ambient = face_dimming(normal) * (1.0 + 0.35 * dot(normal.xz, frame.sun.xz));
    light = vec4(skylight() * ambient * open + sunlight() * towards * sunlit * sqrt(open), 1.0);
}
