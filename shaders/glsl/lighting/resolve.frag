// The resolve pass, which turns the composed colours into the picture. Temporal antialiasing (TAA)
// blends each jittered frame with the history, reprojected by depth and clamped to the pixel's
// neighbourhood.
//
// Under a render scale the history has the picture's size, and a frame has fewer samples than that. Each pixel
// takes the nearest sample, weighted by how near it is.

#include "shared/colour.glsl"
#include "shared/frame.glsl"
#include "shared/log_depth.glsl"
#include "lighting/edits.glsl"

layout(constant_id = ANTIALIAS_ID) const bool ANTIALIAS = true;
layout(constant_id = UPSCALE_ID) const bool UPSCALE = false;

PUSH_CONSTANTS(NoPush)

layout(binding = BINDING_COMPOSED) uniform sampler2D composed;
layout(binding = BINDING_GLASS) uniform sampler2D glass_passed;
layout(binding = BINDING_HISTORY) uniform sampler2D history;

layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 kept;

// The history is rejected if its log depth lies further than this outside the neighbourhood's
// range.
const float SAME_SURFACE = 0.1;
// The standard deviation of the Gaussian that weights a sample, in the picture's pixels.
const float SAMPLE_SPREAD = 0.36;
// The weights of a coarse pixel's neighbours along x and y, in the filter that reconstructs it. Cells and texels
// are a pixel or two wide, and their edges would otherwise flicker in motion. Terraces lie above one another.
const vec2 COARSE_WEIGHTS = vec2(0.09, 0.27);

vec4 fetch(sampler2D image, ivec2 pixel) {
    return texelFetch(image, clamp(pixel, ivec2(0), ivec2(frame.size) - 1), 0);
}

// Resamples the history with a sharp bicubic filter, without its four corners. A bilinear filter, or even
// Catmull-Rom, would blur a little more in every frame. The two middle texels of each row and column share a
// bilinear tap. Alpha is the nearest texel's log depth.
vec4 history_at(vec2 place) {
    vec2 t = fract(place), u = 1.0 - t, per_pixel = 1.0 / vec2(frame.picture_size);
    vec2 before = -0.75 * t * u * u, after = -0.75 * u * t * t, middle = 1.0 - before - after;
    vec2 first = (floor(place) + 0.5) * per_pixel, centre = first + (1.0 + u * u * (1.25 * u - 2.25)) / middle * per_pixel;
    vec3 taps[] = {
        vec3(centre, middle.x * middle.y),
        vec3(first.x - per_pixel.x, centre.y, before.x * middle.y), vec3(first.x + 2.0 * per_pixel.x, centre.y, after.x * middle.y),
        vec3(centre.x, first.y - per_pixel.y, middle.x * before.y), vec3(centre.x, first.y + 2.0 * per_pixel.y, middle.x * after.y),
    };
    vec4 sum = vec4(0.0);
    [[unroll]] for (int n = 0; n < taps.length(); n++) sum += taps[n].z * vec4(textureLod(history, taps[n].xy, 0.0).rgb, 1.0);
    return vec4(sum.rgb / sum.a, texelFetch(history, clamp(ivec2(place + 0.5), ivec2(0), ivec2(frame.picture_size) - 1), 0).a);
}

// Whether the pixel is near a mark on a pane, while the eye moves. The history follows the surface behind the
// pane, so it would smear the mark.
bool is_on_sliding_mark(ivec2 pixel) {
    if (!has_flag(FLAG_GLASS) || vec3(frame.to_history[0].w, frame.to_history[1].w, frame.to_history[2].w) == vec3(0.0)) return false;
    vec2 range = vec2(1.0, 0.0);
    [[dont_unroll]] for (int n = 0; n < 9; n += 2) {
        float passed = fetch(glass_passed, pixel + ivec2(n % 3, n / 3) - 1).a;
        if (passed < 1.0) range = vec2(min(range.x, passed), max(range.y, passed));
    }
    return range.y - range.x > 0.02;
}

// Blends the sample `own`, from `pixel`, with the history. `weight` is 1 on average over the jitter. Where there
// is no history, the result is `fresh`.
vec3 antialiased(ivec2 pixel, vec4 own, float weight, vec3 fresh) {
    vec3 darkest = own.rgb, brightest = own.rgb;
    vec2 log_depth = vec2(abs(own.a));
    float moving = float(own.a < 0.0);
    vec4 beside = vec4(0.0);
    [[unroll]] for (int n = 0; n < 9; n++) {
        if (n == 4) continue;
        vec4 other = fetch(composed, pixel + ivec2(n % 3, n / 3) - 1);
        darkest = min(darkest, other.rgb);
        brightest = max(brightest, other.rgb);
        log_depth = vec2(min(log_depth.x, abs(other.a)), max(log_depth.y, abs(other.a)));
        moving += float(other.a < 0.0);
        if (n % 2 == 1 && abs(other.a - own.a) < SAME_SURFACE) beside += COARSE_WEIGHTS[n / 3 == 1 ? 0 : 1] * vec4(other.rgb, 1.0);
    }

    // At a silhouette, the pixel is reprojected with the nearer surface.
    vec2 half_size = vec2(frame.picture_size) / 2.0, across = gl_FragCoord.xy / half_size - 1.0;
    vec3 ray = frame.forward + across.x * frame.right - across.y * frame.up;
    float depth = frame.near_blocks * exp2((log_depth.y - log_depth.x > 0.5 ? log_depth.x : abs(own.a)) - 1.0);
    vec4 position = vec4(ray, 1.0 / depth);
    vec3 before = vec3(dot(frame.to_history[0], position), dot(frame.to_history[1], position), dot(frame.to_history[2], position));
    vec2 place = before.xy / max(before.z, 1e-6);
    bool was_seen = before.z > 0.0 && all(lessThanEqual(abs(place + 0.5 - half_size), half_size));
    vec4 old = history_at(was_seen ? place : vec2(0.0));

    float old_log_depth = abs(old.a) - (abs(old.a) < SKY_LOG_DEPTH ? log2(max(before.z, 1e-6)) : 0.0);
    bool is_same = old_log_depth >= log_depth.x - SAME_SURFACE && old_log_depth <= log_depth.y + SAME_SURFACE;
    bool is_trail = old.a < 0.0 && moving == 0.0;
    float own_depth = frame.near_blocks * exp2(abs(own.a) - 1.0);
    if (!was_seen || !is_same || is_trail || is_on_sliding_mark(pixel) || is_edited(ray, own_depth)) return fresh;
    // The new frame weighs more where the history has to be resampled, and much more on waves.
    float share = max(frame.new_share, moving == 9.0 ? 0.5 : min(distance(place + 0.5, gl_FragCoord.xy), 0.17));
    if (UPSCALE) share = share * weight / (share * weight + 1.0 - share);
    bool is_filtered = uses(TECHNIQUE_SMOOTHING) && own.a < SKY_LOG_DEPTH;
    beside *= is_filtered ? smoothstep(1.0, 1.25, own_depth * length(ray) / frame.detail_blocks) * (UPSCALE ? render_scale() * render_scale() : 1.0) : 0.0;
    return mix(clamp(old.rgb, darkest, brightest), (own.rgb + beside.rgb) / (1.0 + beside.a), share);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    // The pixel's centre, on the grid of this frame's jittered samples.
    vec2 scale = vec2(frame.size) / vec2(frame.picture_size), place = gl_FragCoord.xy * scale - frame.jitter * vec2(frame.size) / 2.0;
    // Without TAA the offset is the caller's, who averages several.
    if (!ANTIALIAS) place = gl_FragCoord.xy * scale;
    ivec2 nearest = UPSCALE ? clamp(ivec2(place), ivec2(0), ivec2(frame.size) - 1) : pixel;
    vec4 own = texelFetch(composed, nearest, 0), colour = own;
    if (UPSCALE) colour.rgb = textureLod(composed, place / vec2(frame.size), 0.0).rgb;
    if (ANTIALIAS) {
        vec2 apart = (place - vec2(nearest) - 0.5) / (scale * SAMPLE_SPREAD);
        float weight = exp(-0.5 * dot(apart, apart)) / (6.2831853 * SAMPLE_SPREAD * SAMPLE_SPREAD * scale.x * scale.y);
        colour.rgb = antialiased(nearest, own, weight, colour.rgb);
    }
    kept = colour;
    // Dithering keeps the sky from banding.
    float noise = float(scramble(pixel.x + (pixel.y << 16)) >> 8) / 16777216.0 - 0.5;
    picture = vec4(to_srgb(colour.rgb) + noise / 256.0, 1.0);
}
