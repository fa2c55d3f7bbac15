// Whether one quad would write a pixel. A quad is an axis-aligned rectangle, so that is four
// linear functions of the pixel for its edges, and one for its depth.

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

// A quad with more samples than this in its bounds is tested against the pyramid.
const float MOST_SAMPLES = 32.0;

// The camera, in the (u, v, w) frame of an axis. Samples lie at whole pixel coordinates.
struct Lens {
    mat3 to_screen;     // from a position to its pixel times its depth, and its depth
    mat3 to_ray;        // from a pixel and 1 to its ray
};

Lens lens_of(uint axis) {
    vec3 right = to_uvw(axis, frame.right), down = -to_uvw(axis, frame.up), forward = to_uvw(axis, frame.forward);
    vec2 radius = vec2(frame.size) / 2.0, middle = (1.0 - frame.jitter) * radius - 0.5;
    vec3 x = right / dot(right, right) * radius.x + forward * middle.x;
    vec3 y = down / dot(down, down) * radius.y + forward * middle.y;
    right /= radius.x;
    down /= radius.y;
    return Lens(transpose(mat3(x, y, forward)), mat3(right, down, forward - right * middle.x - down * middle.y));
}

struct Verdict {
    bool is_drawn;      // it may write a pixel
    bool is_kept;       // that, or it lies at the surface between samples and may write one soon
};

float least(vec4 v) { return min(min(v.x, v.y), min(v.z, v.w)); }
float most(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }

// Each is at least 0 where `ray` passes on the inner side of one edge.
vec4 edges(vec3 ray, vec3 low, vec3 high) {
    vec2 reach = ray.xy * abs(low.z);
    float towards = low.z < 0.0 ? -ray.z : ray.z;
    return vec4(reach - low.xy * towards, high.xy * towards - reach);
}

// The quad spans `low` to `high`. Unless `by_depth`, it need only cover a sample.
Verdict test_quad(Lens lens, vec3 low, vec3 high, bool is_positive, bool by_depth) {
    bool edge_on = is_edge_on(low, high);
    vec3 forward = transpose(lens.to_screen)[2];
    float deepest = abs(dot(forward, low + high)) / 2.0 + dot(abs(forward), high - low) / 2.0;
    vec2 grown = growth(max(abs(low), abs(high)), deepest);
    low.xy -= grown;
    high.xy += grown;

    vec3 corner = lens.to_screen * low;
    vec3 along_u = lens.to_screen[0] * (high.x - low.x), along_v = lens.to_screen[1] * (high.y - low.y);
    mat3x4 corners = transpose(mat4x3(corner, corner + along_u, corner + along_v, corner + along_u + along_v));
    if (least(corners[2]) <= frame.near_blocks) {
        bool is_ahead = most(corners[2]) > 0.0 || !has_flag(FLAG_FRUSTUM);
        return Verdict(is_ahead, is_ahead);
    }
    vec4 inverse = 1.0 / corners[2], x = corners[0] * inverse, y = corners[1] * inverse;
    vec2 from = vec2(least(x), least(y)) - frame.snap_pixels, to = vec2(most(x), most(y)) + frame.snap_pixels;
    vec2 edge = vec2(frame.size - 1);
    if (any(lessThan(to, vec2(-1.0))) || any(greaterThan(from, edge + 1.0))) {
        return Verdict(!has_flag(FLAG_FRUSTUM), !has_flag(FLAG_FRUSTUM));
    }
    // Snapping its vertices can turn a sliver over.
    float area = abs((x.w - x.x) * (y.z - y.y) - (y.w - y.x) * (x.z - x.y)) / 2.0;
    bool is_sliver = area < 8.0 * frame.snap_pixels * (to.x - from.x + to.y - from.y);
    if (has_flag(FLAG_FACING) && is_positive == (low.z > 0.0) && !is_sliver) return Verdict(false, false);

    float nearest = frame.near_blocks * most(inverse) * (1.0 + DEPTH_SLACK);
    vec2 first = max(ceil(from), 0.0), count = max(min(floor(to), edge) - first + 1.0, 0.0);
    if (count.x * count.y > MOST_SAMPLES) {
        bool shows = !by_depth || !is_hidden(first, to, nearest);
        return Verdict(shows, shows);
    }

    vec3 ray = lens.to_ray * vec3(first, 1.0);
    vec4 by_x = edges(lens.to_ray[0], low, high), by_y = edges(lens.to_ray[1], low, high);
    vec4 inside = edges(ray, low, high) + frame.snap_pixels * (abs(by_x) + abs(by_y));
    vec3 depth = vec3(lens.to_ray[0].z, lens.to_ray[1].z, ray.z) * (frame.near_blocks / low.z);
    depth.z += frame.snap_pixels * (abs(depth.x) + abs(depth.y)) + nearest * (DEPTH_SLACK / 8.0);
    if (edge_on) depth = vec3(0.0, 0.0, nearest);

    bool covers = false;
    vec2 at = vec2(0.0);
    for (float left = count.x * count.y; left > 0.0; left--) {
        if (least(inside + at.x * by_x + at.y * by_y) >= 0.0) {
            covers = true;
            if (!by_depth || dot(depth, vec3(at, 1.0)) >= texelFetch(solid_depth, ivec2(first + at), 0).r) {
                return Verdict(true, true);
            }
        }
        at = at.x + 1.0 < count.x ? at + vec2(1.0, 0.0) : vec2(0.0, at.y + 1.0);
    }
    if (covers || !by_depth) return Verdict(false, false);
    vec4 around = textureGather(solid_depth, ((from + to) / 2.0 + 0.5) / vec2(frame.size));
    return Verdict(false, nearest >= least(around));
}
