// Small-primitive and occlusion culling of a single quad.

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

struct Verdict {
    bool is_drawn;      // the quad may write a pixel
    bool is_kept;       // the quad is drawn, or lies at the visible surface between samples
};

// Tests whether a quad covers a sample and, if `by_depth`, whether it passes the depth test there.
Verdict test_quad(Projection projection, Outline quad, bool by_depth) {
    if (!quad.is_known) return Verdict(!quad.is_culled, !quad.is_culled);
    float nearest = quad.nearest * (1.0 + DEPTH_SLACK);
    if (quad.count.x * quad.count.y > MOST_SAMPLES) {
        bool shows = !by_depth || !is_hidden(quad.first, quad.to, nearest);
        return Verdict(shows, shows);
    }

    mat3x4 inside = snapped_edges(projection, quad);
    vec3 depth = vec3(projection.to_ray[0].z, projection.to_ray[1].z, (projection.to_ray * vec3(quad.first, 1.0)).z) * (frame.near_blocks / quad.low.z);
    depth.z += frame.snap_pixels * (abs(depth.x) + abs(depth.y)) + nearest * (DEPTH_SLACK / 8.0);
    if (quad.is_edge_on) depth = vec3(0.0, 0.0, nearest);

    bool covers = false;
    vec2 at = vec2(0.0);
    for (float left = quad.count.x * quad.count.y; left > 0.0; left--) {
        if (least(inside * vec3(at, 1.0)) >= 0.0) {
            covers = true;
            if (!by_depth || dot(depth, vec3(at, 1.0)) >= texelFetch(solid_depth, ivec2(quad.first + at), 0).r) {
                return Verdict(true, true);
            }
        }
        at = next_sample(at, quad);
    }
    if (covers || !by_depth) return Verdict(false, false);
    vec4 around = textureGather(solid_depth, ((quad.from + quad.to) / 2.0 + 0.5) / vec2(frame.size));
    return Verdict(false, nearest >= least(around));
}
