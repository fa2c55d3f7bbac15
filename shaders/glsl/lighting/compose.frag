// Composes liquid, haze, clouds and glass over the lit surfaces, or shows a diagnostic view. The
// shaded view writes linear colour, and in alpha the log depth, which is negated on moving
// surfaces.

#include "shared/colour.glsl"
#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "lighting/gbuffer.glsl"
#include "shared/log_depth.glsl"
#include "air/haze.glsl"
#include "air/clouds.glsl"
#include "lighting/glint.glsl"
#include "lighting/liquid.glsl"
#include "lighting/smoothing.glsl"
#include "lighting/water.glsl"

layout(constant_id = VIEW_ID) const uint VIEW = VIEW_SHADED;
layout(constant_id = PIXELS_ID) const uint PIXELS = PIXELS_SKY;

PUSH_CONSTANTS(NoPush)

layout(binding = BINDING_GLASS) uniform sampler2D glass_passed;

layout(location = 0) out vec4 picture;

vec4 shaded(ivec2 pixel, Surface solid, Surface liquid) {
    vec3 direction = normalize(solid.position);
    bool wet = PIXELS == PIXELS_WET;
    vec3 nearest = wet ? liquid.position : solid.position;
    vec3 colour = wet ? water(pixel, liquid, solid) : PIXELS == PIXELS_DRY ? smoothly_lit(pixel, solid) : sky(direction);
    if (is_immersed()) {
        colour = through_liquid(colour, frame.immersion.rgb, length(nearest));
    } else if (PIXELS == PIXELS_SKY) {
        colour = through_clouds(colour, direction, 0.0, 1.0);
    } else {
        colour = through_clouds(through_haze(colour, nearest), direction, length(nearest), fogginess(nearest));
    }
    if (has_flag(FLAG_GLASS)) {
        vec4 passed = texelFetch(glass_passed, pixel, 0);
        colour = mix(air(direction), colour, passed.a) * passed.rgb;
    }
    // Far waves are too small to be drawn, so far water does not count as moving.
    bool moves = wet ? length(nearest) * frame.pixel_size < 0.25 : solid.is_debris;
    return vec4(min(shoulder(colour), 1.0), log_depth_of(wet ? liquid.depth : solid.depth) * (moves ? -1.0 : 1.0));
}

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
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface solid = solid_at(pixel);
    Surface liquid = liquid_at(pixel);
    picture = VIEW == VIEW_SHADED ? shaded(pixel, solid, liquid) : vec4(diagnostic(solid, liquid), 1.0);
}
