// Quads grow a little, to hide the cracks at T-junctions. Culling must allow for that.

// How far quads grow on screen, and the limit on the factor by which a slant enlarges that in
// space.
const float GROWTH_PIXELS = 1.0 / float(GROWTH_DIVISOR);
const float GROWTH_LIMIT = float(MAX_GROWTH_SLANT);
// The most that an edge moves, as a share of its distance from the eye.
const float GROWTH_SHARE = 1.0 / 16.0;

// How far to move an edge along u and along v, for it to move GROWTH_PIXELS on screen. A pixel's
// width follows depth and not distance, which is many times more at the sides of a wide view.
vec2 linear_growth(vec3 uvw, float depth) {
    vec2 slant = sqrt(uvw.xy * uvw.xy + uvw.z * uvw.z) / max(abs(uvw.z), 1e-6);
    return min(slant, GROWTH_LIMIT) * (GROWTH_PIXELS * frame.pixel_size * abs(depth));
}

// How far an edge is moved. The linear estimate holds only for a step that is short beside the edge's
// distance. Where pixels are wide, it would pull a far, nearly edge-on quad over the eye.
vec2 growth(vec3 uvw, float depth) {
    return min(linear_growth(uvw, depth), GROWTH_SHARE * sqrt(uvw.xy * uvw.xy + uvw.z * uvw.z));
}

// Whether a quad from `low` to `high` is so nearly edge-on that a rasteriser's depths may stray
// from its plane. At any lesser slant, the error is smaller than the quad's growth.
bool is_edge_on(vec3 low, vec3 high) {
    return abs(low.z) * GROWTH_LIMIT < length(max(abs(low), abs(high)));
}
