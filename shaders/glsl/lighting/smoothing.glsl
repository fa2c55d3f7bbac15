// Reads the lit solid surfaces, and blurs the light on coarse cells.
//
// A coarse cell stands for many terraces, but has only one top and its sides, whose light would
// draw stripes as wide as the cell. So its pixels take the mean light within about one cell. Each
// face still counts by its area on screen, with its own normal and shadow, so the brightness
// matches that of full detail. Terraces lie above one another and gullies side by side, so the blur
// is mostly vertical.

layout(binding = BINDING_LIT) uniform sampler2D leaving_light;

vec3 lit_at(ivec2 pixel) {
    return texelFetch(leaving_light, pixel, 0).rgb;
}

vec3 smoothly_lit(ivec2 pixel, Surface surface) {
    vec4 own = texelFetch(leaving_light, pixel, 0);
    if (!uses(TECHNIQUE_SMOOTHING) || surface.level == 0) return own.rgb;

    float cell_pixels = float(1u << surface.level) * surface.depth / (frame.near_blocks * frame.pixel_size);
    int radius = int(clamp(0.5 * cell_pixels + 0.25, 1.0, 6.0));
    // Foliage has no terraces to hide, and an appearance map needs only the edges of its texels softened.
    float amount = min(0.6 * cell_pixels, 1.0) * (is_foliage(surface) ? 0.2 : own.a < 0.0 ? 0.35 : 1.0);
    vec4 sum = vec4(own.rgb, 1.0);
    [[unroll]] for (uint n = 0; n < 4; n++) {
        ivec2 offset = (n < 2 ? ivec2(0, radius) : ivec2(radius, 0)) * (n % 2 == 0 ? 1 : -1);
        vec4 tap = texelFetch(leaving_light, clamp(pixel + offset, ivec2(0), ivec2(frame.size) - 1), 0);
        // A bilateral weight: taps across a silhouette count for little, and the sky for nothing.
        float apart = (abs(tap.a) - abs(own.a)) / (0.03 + 24.0 * float(radius) * frame.pixel_size);
        sum += amount * (n < 2 ? 0.9 : 0.3) * max(1.0 - apart * apart, 0.0) * vec4(tap.rgb, 1.0);
    }
    return sum.rgb / sum.a;
}
