// The lit solid surfaces. A coarse cell stands for many terraces, but has only one top and its
// sides, whose light would draw stripes as wide as itself. So its pixels take the mean of the light
// that arrives within about a cell. Each face still counts by its share of the view, with its own
// normal and shadow, so the brightness stays the blocks'.

layout(binding = BINDING_LIT) uniform sampler2D arriving_light;

// The light that leaves a pixel's surface.
vec3 lit_at(ivec2 pixel) {
    return texelFetch(arriving_light, pixel, 0).rgb * to_linear(texelFetch(solid_albedo, pixel, 0).rgb);
}

vec3 smoothly_lit(ivec2 pixel, Surface surface) {
    vec4 own = texelFetch(arriving_light, pixel, 0);
    if (!has_flag(FLAG_SMOOTHING) || surface.level == 0) return own.rgb * to_linear(surface.srgb);

    float cell_pixels = float(1u << surface.level) * surface.depth / (frame.near_blocks * frame.pixel_size);
    float radius = clamp(0.5 * cell_pixels, 1.0, 6.0), amount = min(0.6 * cell_pixels, 1.0);
    vec4 sum = vec4(own.rgb, 1.0);
    [[unroll]] for (uint n = 0; n < 8; n++) {
        const vec3 TAPS[] = { vec3(1, 0, 0.75), vec3(0, 1, 0.75), vec3(1, 1, 0.45), vec3(1, -1, 0.45) };
        ivec2 offset = ivec2(round(TAPS[n / 2].xy * radius)) * (n % 2 == 0 ? 1 : -1);
        vec4 tap = texelFetch(arriving_light, clamp(pixel + offset, ivec2(0), ivec2(frame.size) - 1), 0);
        // What lies across a silhouette counts for little, and the sky for nothing.
        float apart = (tap.a - own.a) / (0.03 + 24.0 * radius * frame.pixel_size);
        sum += amount * TAPS[n / 2].z * max(1.0 - apart * apart, 0.0) * vec4(tap.rgb, 1.0);
    }
    return sum.rgb / sum.a * to_linear(surface.srgb);
}
