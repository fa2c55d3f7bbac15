// The slope of far ground. Where a cell is a pixel or two wide, lighting each face by its own
// normal draws the terraces as stripes. The depths around a pixel give the shape beneath them.

// The width in pixels of a level-1 cell, at the distance where level 1 starts.
float widest_cell_pixels() {
    return 2.0 / (frame.detail_blocks * frame.pixel_size);
}

// On a plane, depth is linear on the screen. This fits that plane by weighted least squares.
vec3 slope_normal(ivec2 pixel, float depth, vec3 otherwise) {
    float spacing = clamp(widest_cell_pixels(), 1.0, 8.0);
    vec3 moments = vec3(0.0);
    vec2 sums = vec2(0.0);
    for (uint n = 0; n < 12; n++) {
        // Opposite pairs on a spiral, so that the centre's own step cancels.
        float angle = 2.4 * float(n);
        ivec2 step = ivec2(round(spacing * sqrt(1.0 + float(n)) * vec2(cos(angle), sin(angle))));
        vec2 offset = vec2(step);
        for (int side = -1; side <= 1; side += 2) {
            ivec2 tap = clamp(pixel + side * step, ivec2(0), ivec2(frame.size) - 1);
            float change = texelFetch(solid_depth, tap, 0).r / depth - 1.0;
            // What lies across a silhouette counts for little.
            float apart = change / (length(offset) * frame.pixel_size * 8.0);
            float weight = tap == pixel + side * step && change > -1.0 ? 1.0 / (1.0 + apart * apart * apart * apart) : 0.0;
            moments += weight * offset.xxy * offset.xyy;
            sums += weight * change * float(side) * offset;
        }
    }
    // The taps that count may be too few, or all in a line.
    if (determinant(mat2(moments.xyyz)) <= max(1e-4 * moments.x * moments.z, 1e-24)) return otherwise;
    vec2 gradient = inverse(mat2(moments.xyyz)) * sums / frame.pixel_size;
    vec3 across = gradient.x * normalize(frame.right) - gradient.y * normalize(frame.up);
    return -normalize(across + (1.0 - dot(across, ray_through(pixel))) * frame.forward);
}
