// The projection of one quad onto the screen. A quad is an axis-aligned rectangle, so its four edge
// functions and its depth are linear in the pixel. Samples lie at whole pixel coordinates.

// The camera, in the (u, v, w) frame of one facing of a node.
struct Projection {
    mat3 to_screen;     // from a position to its pixel times its depth, and its depth
    mat3 to_ray;        // from a pixel and 1 to its ray
    ivec3 origin;       // the node's origin, relative to the eye's block
    vec3 eye_fraction;
    uint level;
    bool is_positive;
};

Projection projection_of(uint facing, ivec3 origin, uint level) {
    uint axis = facing >> 1;
    vec3 right = to_uvw(axis, frame.right), down = -to_uvw(axis, frame.up), forward = to_uvw(axis, frame.forward);
    vec2 radius = vec2(frame.size) / 2.0, middle = (1.0 - frame.jitter) * radius - 0.5;
    vec3 x = right / dot(right, right) * radius.x + forward * middle.x;
    vec3 y = down / dot(down, down) * radius.y + forward * middle.y;
    right /= radius.x;
    down /= radius.y;
    return Projection(transpose(mat3(x, y, forward)), mat3(right, down, forward - right * middle.x - down * middle.y),
        to_uvw(axis, origin - frame.eye_block), to_uvw(axis, frame.eye_fraction), level, (facing & 1u) == 1);
}

float least(vec4 v) { return min(min(v.x, v.y), min(v.z, v.w)); }
float most(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }

struct Outline {
    bool is_known;      // false for a quad that is near, off screen or facing away; the members from `from` on are then invalid
    bool is_culled;     // whether a quad that is not known can be skipped
    bool is_edge_on;
    vec3 low;           // the quad's corners, after growth
    vec3 high;
    vec2 from;          // the bounds on screen, with room for vertex snapping
    vec2 to;
    vec2 first;         // the first sample within the bounds, and the number of samples
    vec2 count;
    float nearest;      // a bound on the quad's depth
};

Outline outline_of(Projection projection, uint shape) {
    ivec3 block = projection.origin + ivec3(unpack_cell(shape) + uvec3(0, 0, projection.is_positive) << projection.level);
    vec3 low = vec3(block) - projection.eye_fraction;
    vec3 high = vec3(block + ivec3(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1 << projection.level, 0)) - projection.eye_fraction;
    bool edge_on = is_edge_on(low, high);
    vec3 forward = transpose(projection.to_screen)[2];
    float deepest = abs(dot(forward, low + high)) / 2.0 + dot(abs(forward), high - low) / 2.0;
    vec2 grown = growth(max(abs(low), abs(high)), deepest);
    low.xy -= grown;
    high.xy += grown;

    vec3 corner = projection.to_screen * low;
    vec3 along_u = projection.to_screen[0] * (high.x - low.x), along_v = projection.to_screen[1] * (high.y - low.y);
    mat3x4 corners = transpose(mat4x3(corner, corner + along_u, corner + along_v, corner + along_u + along_v));
    vec4 inverse = 1.0 / corners[2], x = corners[0] * inverse, y = corners[1] * inverse;
    vec2 from = vec2(least(x), least(y)) - frame.snap_pixels, to = vec2(most(x), most(y)) + frame.snap_pixels;
    vec2 edge = vec2(frame.size - 1), first = max(ceil(from), 0.0);
    // A rasteriser's vertex snapping can flip a sliver's winding, so slivers are never back-face
    // culled.
    float area = abs((x.w - x.x) * (y.z - y.y) - (y.w - y.x) * (x.z - x.y)) / 2.0;
    bool is_sliver = area < 8.0 * frame.snap_pixels * (to.x - from.x + to.y - from.y);

    bool is_near = least(corners[2]) <= frame.near_blocks;
    bool is_outside = is_near ? most(corners[2]) <= 0.0 : any(lessThan(to, vec2(-1.0))) || any(greaterThan(from, edge + 1.0));
    bool faces_away = uses(TECHNIQUE_FACING) && projection.is_positive == (low.z > 0.0) && !is_sliver;
    bool is_culled = is_near || is_outside ? is_outside && uses(TECHNIQUE_FRUSTUM) : faces_away;
    return Outline(!(is_near || is_outside || faces_away), is_culled, edge_on, low, high, from, to, first,
        max(min(floor(to), edge) - first + 1.0, 0.0), frame.near_blocks * most(inverse));
}

// The four edge functions. Each is at least 0 where `ray` passes on the inner side of its edge.
vec4 edges(vec3 ray, Outline quad) {
    vec2 reach = ray.xy * abs(quad.low.z);
    float towards = quad.low.z < 0.0 ? -ray.z : ray.z;
    return vec4(reach - quad.low.xy * towards, quad.high.xy * towards - reach);
}

// A matrix from (a sample's offset from `quad.first`, 1) to the edge functions, which are widened
// to allow for vertex snapping.
mat3x4 snapped_edges(Projection projection, Outline quad) {
    vec4 by_x = edges(projection.to_ray[0], quad), by_y = edges(projection.to_ray[1], quad);
    return mat3x4(by_x, by_y, edges(projection.to_ray * vec3(quad.first, 1.0), quad) + frame.snap_pixels * (abs(by_x) + abs(by_y)));
}

vec2 next_sample(vec2 at, Outline quad) {
    return at.x + 1.0 < quad.count.x ? at + vec2(1.0, 0.0) : vec2(0.0, at.y + 1.0);
}

// A quad with more samples than this in its bounds is not tested sample by sample.
const float MOST_SAMPLES = 32.0;
