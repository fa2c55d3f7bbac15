// Lights the nearest solid surface in linear colour, once a pixel. Where there is none, the sky.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "lighting/gbuffer.glsl"
#include "shadows/shadow.glsl"
#include "lighting/sky.glsl"
#include "lighting/slope.glsl"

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
    // Smoothing grows with distance and not by level, so that a change of level does not show as a ring.
    float detail = length(surface.position) / frame.detail_blocks;
    float smoothed = has_flag(FLAG_SMOOTHING) ? smoothstep(0.35, 1.6, detail) : 0.0;
    vec3 face = normal_of(surface.facing);
    vec3 slope = smoothed > 0.0 ? slope_normal(pixel, surface.depth, face) : face;
    // A little of the face keeps cells looking like blocks, unless they are so small that it would alias.
    float blended = smoothed * (1.0 - 0.2 * smoothstep(1.0, 3.5, widest_cell_pixels()));
    vec3 normal = normalize(mix(face, slope, blended) + 1e-6);

    // The sun just reaches ground that it grazes, as it does the rough ground that it stands for.
    float towards = mix(max(dot(face, frame.sun), 0.0), max(dot(slope, frame.sun) + 0.08, 0.0), blended);
    float sunlit = towards > 0.0 ? sunlight_at(surface.position, normal, smoothed * terrace_blocks(length(surface.position))) : 0.0;
    float open = 1.0 - frame.ao_strength * surface.ao;
    // The sky is brighter around the sun, which gives shaded slopes some form.
    float ambient = face_dimming(normal) * (1.0 + 0.35 * dot(normal.xz, frame.sun.xz));
    vec3 arriving = skylight() * ambient * open + sunlight() * towards * sunlit * sqrt(open);
    light = vec4(to_linear(surface.srgb) * arriving, 1.0);
}
