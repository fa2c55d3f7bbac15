// Quads grow a little, to hide the cracks at T-junctions. Culling must allow for that.

// How far quads grow on screen, and the most that slant multiplies that in space.
const float GROWTH_PIXELS = 1.0 / float(GROWTH_DIVISOR);
const float GROWTH_LIMIT = float(MAX_GROWTH_SLANT);

// How far to move an edge along u and along v, for it to move GROWTH_PIXELS on screen. A pixel's
// width follows depth and not distance, which is many times more at the sides of a wide view.
vec2 growth(vec3 uvw, float depth) {
    vec2 slant = sqrt(uvw.xy * uvw.xy + uvw.z * uvw.z) / max(abs(uvw.z), 1e-6);
    return min(slant, GROWTH_LIMIT) * (GROWTH_PIXELS * frame.pixel_size * abs(depth));
}

// Whether a rasteriser's depths may stray from the plane of a quad, which spans `low` to `high`.
// At any lesser slant, the error is less than the quad's growth.
bool is_edge_on(vec3 low, vec3 high) {
    return abs(low.z) * GROWTH_LIMIT < length(max(abs(low), abs(high)));
}
