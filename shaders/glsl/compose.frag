// Turns the layers into the picture. Each pixel is lit once, however many quads fought for it.

#include "colour.glsl"
#include "facing.glsl"
#include "frame.glsl"
#include "gbuffer.glsl"
#include "sky.glsl"
#include "light.glsl"
#include "water.glsl"

layout(constant_id = 0) const uint VIEW = VIEW_SHADED;

layout(location = 0) out vec4 picture;

vec3 shaded(ivec2 pixel, Surface solid, Surface liquid) {
    vec3 direction = normalize(solid.position);
    vec3 colour = solid.depth > 0.0 ? lit(solid) : sky(direction);
    if (liquid.depth > solid.depth) colour = through_liquid(liquid, colour, solid.position);
    if (max(solid.depth, liquid.depth) > 0.0) {
        colour = through_haze(colour, liquid.depth > solid.depth ? liquid.position : solid.position);
    }
    if (has_flag(FLAG_GLASS)) {
        vec4 passed = texelFetch(glass_passed, pixel, 0);
        colour = mix(air(direction), colour, passed.a) * passed.rgb;
    }
    // A soft shoulder keeps sunlit snow from clipping, and a little noise keeps the sky from banding.
    colour = mix(colour, 1.0 - 0.4 * exp((0.6 - colour) / 0.4), step(0.6, colour));
    float noise = float(scramble(pixel.x + (pixel.y << 16)) >> 8) / 16777216.0 - 0.5;
    return to_srgb(colour) + noise / 256.0;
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
        return hue * ambient_on(normal);
    }
    return nearest.srgb;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface solid = solid_at(pixel);
    Surface liquid = liquid_at(pixel);
    picture = vec4(VIEW == VIEW_SHADED ? shaded(pixel, solid, liquid) : diagnostic(solid, liquid), 1.0);
}
