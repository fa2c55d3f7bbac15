// The resolve pass, which turns the composed colours into the picture. Temporal antialiasing (TAA)
// blends each jittered frame with the history, reprojected by depth and clamped to the pixel's
// neighbourhood.

#include "shared/colour.glsl"
#include "shared/frame.glsl"
#include "shared/log_depth.glsl"
#include "lighting/edits.glsl"

layout(constant_id = ANTIALIAS_ID) const bool ANTIALIAS = true;

PUSH_CONSTANTS(NoPush)

layout(binding = BINDING_COMPOSED) uniform sampler2D composed;
layout(binding = BINDING_GLASS) uniform sampler2D glass_passed;
layout(binding = BINDING_HISTORY) uniform sampler2D history;

layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 kept;

// The history is rejected if its log depth lies further than this outside the neighbourhood's
// range.
const float SAME_SURFACE = 0.1;

vec4 fetch(sampler2D image, ivec2 pixel) {
    return texelFetch(image, clamp(pixel, ivec2(0), ivec2(frame.size) - 1), 0);
}

// Resamples the history with a sharp bicubic filter, without its four corner taps. A bilinear
// filter, or even Catmull-Rom, would blur a little more in every frame. Alpha is the nearest
// texel's log depth.
vec4 history_at(vec2 place) {
    ivec2 first = ivec2(floor(place));
    vec2 t = fract(place), u = 1.0 - t;
    vec2 weights[] = { -0.75 * t * u * u, 1.0 + t * t * (1.25 * t - 2.25), 1.0 + u * u * (1.25 * u - 2.25), -0.75 * u * t * t };
    vec4 sum = vec4(0.0);
    float log_depth = 0.0;
    [[unroll]] for (int n = 0; n < 16; n++) {
        ivec2 tap = ivec2(n % 4, n / 4);
        if (tap.x % 3 == 0 && tap.y % 3 == 0) continue;
        vec4 texel = fetch(history, first + tap - 1);
        sum += weights[tap.x].x * weights[tap.y].y * vec4(texel.rgb, 1.0);
        if (tap - 1 == ivec2(greaterThan(t, vec2(0.5)))) log_depth = texel.a;
    }
    return vec4(sum.rgb / sum.a, log_depth);
}

// Whether the pixel is near a mark on a pane, while the eye moves. The history follows the surface behind the
// pane, so it would smear the mark.
bool is_on_sliding_mark(ivec2 pixel) {
    if (!has_flag(FLAG_GLASS) || vec3(frame.to_history[0].w, frame.to_history[1].w, frame.to_history[2].w) == vec3(0.0)) return false;
    vec2 range = vec2(1.0, 0.0);
    [[unroll]] for (int n = 0; n < 9; n += 2) {
        float passed = fetch(glass_passed, pixel + ivec2(n % 3, n / 3) - 1).a;
        if (passed < 1.0) range = vec2(min(range.x, passed), max(range.y, passed));
    }
    return range.y - range.x > 0.02;
}

vec3 antialiased(ivec2 pixel, vec4 own) {
    vec3 darkest = own.rgb, brightest = own.rgb;
    vec2 log_depth = vec2(abs(own.a));
    float moving = float(own.a < 0.0);
    [[unroll]] for (int n = 0; n < 9; n++) {
        if (n == 4) continue;
        vec4 other = fetch(composed, pixel + ivec2(n % 3, n / 3) - 1);
        darkest = min(darkest, other.rgb);
        brightest = max(brightest, other.rgb);
        log_depth = vec2(min(log_depth.x, abs(other.a)), max(log_depth.y, abs(other.a)));
        moving += float(other.a < 0.0);
    }

    // At a silhouette, the pixel is reprojected with the nearer surface.
    vec3 ray = ray_through(pixel) - frame.jitter.x * frame.right + frame.jitter.y * frame.up;
    float depth = frame.near_blocks * exp2((log_depth.y - log_depth.x > 0.5 ? log_depth.x : abs(own.a)) - 1.0);
    vec4 position = vec4(ray, 1.0 / depth);
    vec3 before = vec3(dot(frame.to_history[0], position), dot(frame.to_history[1], position), dot(frame.to_history[2], position));
    vec2 place = before.xy / max(before.z, 1e-6);
    bool was_seen = before.z > 0.0 && all(lessThanEqual(abs(place + 0.5 - vec2(frame.size) / 2.0), vec2(frame.size) / 2.0));
    vec4 old = history_at(was_seen ? place : vec2(0.0));

    float old_log_depth = abs(old.a) - (abs(old.a) < SKY_LOG_DEPTH ? log2(max(before.z, 1e-6)) : 0.0);
    bool is_same = old_log_depth >= log_depth.x - SAME_SURFACE && old_log_depth <= log_depth.y + SAME_SURFACE;
    bool is_trail = old.a < 0.0 && moving == 0.0;
    float own_depth = frame.near_blocks * exp2(abs(own.a) - 1.0);
    if (!was_seen || !is_same || is_trail || is_on_sliding_mark(pixel) || is_edited(ray, own_depth)) return own.rgb;
    // The new frame weighs more where the history has to be resampled, and much more on waves.
    float least_share = moving == 9.0 ? 0.5 : min(distance(place, vec2(pixel)), 0.17);
    return mix(clamp(old.rgb, darkest, brightest), own.rgb, max(frame.new_share, least_share));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 colour = texelFetch(composed, pixel, 0);
    if (ANTIALIAS) colour.rgb = antialiased(pixel, colour);
    kept = colour;
    // Dithering keeps the sky from banding.
    float noise = float(scramble(pixel.x + (pixel.y << 16)) >> 8) / 16777216.0 - 0.5;
    picture = vec4(to_srgb(colour.rgb) + noise / 256.0, 1.0);
}
