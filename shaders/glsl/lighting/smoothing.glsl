// The lit solid surfaces. Where a cell is a pixel or two wide, the light of single faces draws the
// terraces as stripes. So there a pixel takes the mean of the light that arrives around it: each
// face still counts by its share of the view, with its shadow, and the brightness stays the blocks'.

layout(binding = BINDING_LIT) uniform sampler2D arriving_light;

// The light that leaves a pixel's surface, or the sky where it has none.
vec3 lit_at(ivec2 pixel) {
    vec3 arriving = texelFetch(arriving_light, pixel, 0).rgb;
    bool is_sky = texelFetch(solid_depth, pixel, 0).r == 0.0;
    return is_sky ? arriving : arriving * to_linear(texelFetch(solid_albedo, pixel, 0).rgb);
}

vec3 smoothly_lit(ivec2 pixel, Surface surface) {
    // It grows with distance and not by level, so that a change of level does not show as a ring.
    float amount = smoothstep(0.35, 1.6, length(surface.position) / frame.detail_blocks);
    if (!has_flag(FLAG_SMOOTHING) || surface.depth == 0.0 || amount == 0.0) return lit_at(pixel);

    // The width in pixels of a level-1 cell, at the distance where level 1 starts.
    float cell_pixels = clamp(2.0 / (frame.detail_blocks * frame.pixel_size), 1.0, 8.0);
    vec3 own = texelFetch(arriving_light, pixel, 0).rgb;
    vec4 sum = vec4(own, 1.0);
    for (uint n = 0; n < 12; n++) {
        // Opposite pairs on a spiral, out to a cell and a quarter.
        float angle = 2.4 * float(n / 2);
        vec2 offset = max(0.5 * cell_pixels * sqrt(float(n / 2 + 1)), 1.0) * vec2(cos(angle), sin(angle));
        ivec2 tap = clamp(pixel + ivec2(round(n % 2 == 0 ? offset : -offset)), ivec2(0), ivec2(frame.size) - 1);
        // What lies across a silhouette counts for little, and the sky for nothing.
        float depth = texelFetch(solid_depth, tap, 0).r;
        float apart = (depth / surface.depth - 1.0) / (length(offset) * frame.pixel_size * 8.0);
        float weight = depth > 0.0 ? 1.0 / (1.0 + apart * apart * apart * apart) : 0.0;
        sum += weight * vec4(texelFetch(arriving_light, tap, 0).rgb, 1.0);
    }
    // A little of the pixel's own face keeps cells looking like blocks.
    return mix(own, sum.rgb / sum.a, 0.85 * amount) * to_linear(surface.srgb);
}
