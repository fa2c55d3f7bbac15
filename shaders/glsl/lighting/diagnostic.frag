// Shows the G-buffer in one of the unlit views.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_ALBEDO;

PUSH_CONSTANTS(NoPush)

layout(location = 0) out vec4 picture;

// 1 is blue, then green, yellow, orange and red, and 8 or more white.
vec3 heat(float count) {
    const vec3 STEPS[] = {
        vec3(0.0), vec3(0.1, 0.2, 0.8), vec3(0.1, 0.7, 0.3), vec3(0.9, 0.9, 0.1), vec3(1.0, 0.6, 0.0),
        vec3(0.9, 0.1, 0.1), vec3(0.8, 0.1, 0.6), vec3(0.9, 0.6, 0.9), vec3(1.0),
    };
    return STEPS[int(min(count + 0.5, 8.0))];
}

vec3 diagnostic(Surface solid, Surface liquid) {
    if (VIEW == VIEW_OVERDRAW) return heat(255.0 * (solid.srgb.r + liquid.srgb.r));
    Surface nearest = liquid.depth > solid.depth ? liquid : solid;
    if (nearest.depth == 0.0) return vec3(0.0);
    vec3 normal = normal_of(nearest.facing);
    if (VIEW == VIEW_NORMALS) return 0.5 + 0.5 * normal;
    if (VIEW == VIEW_LOD) {
        vec3 hue = 0.6 + 0.4 * cos(2.4 * float(nearest.level) + vec3(0.0, 2.1, 4.2));
        return hue * dot(abs(normal), vec3(0.8, 1.0, 0.65));
    }
    return nearest.srgb;
}

void main() {
    ivec2 pixel = ivec2((2 * uvec2(gl_FragCoord.xy) + 1) * frame.size / (2 * frame.picture_size));
    picture = vec4(diagnostic(solid_at(pixel), liquid_at(pixel)), 1.0);
}
