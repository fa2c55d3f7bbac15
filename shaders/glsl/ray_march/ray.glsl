// A ray, and its exact walk from box to box of the world's grid.
//
// The ray's place is a block, and never a point. Coordinates are unsigned, and are mirrored so that
// the ray runs upwards on every axis. A step leaves an empty box through one face, into a block that
// shares that face. So the boxes of a walk are connected, and no rounding lets a ray slip between cells.

// Adding this makes the world's coordinates unsigned, in the same order.
const uint BIAS = 1u << 31;
const uint NO_AXIS = 3;

struct Ray {
    uvec3 mirror;       // all ones on each axis along which the ray runs downwards
    uvec3 start;        // the first block
    vec3 fraction;      // the origin within that block
    vec3 direction;
    vec3 slowness;      // 1 / direction
    float end;          // the time after which the ray can meet nothing
    uint threshold;     // the pixel's threshold in cross-fades

    uvec3 block;        // where the ray is now
    float time;         // when the ray came there, in multiples of `direction`
    uint axis;          // the axis along which it came, or NO_AXIS in the first block
    uint steps;
} ray;

float least_of(vec3 values) {
    return min(values.x, min(values.y, values.z));
}

// Starts a ray at a position. It ends at the time `end`, or where it leaves the dispatch's bounds.
void start_ray(vec3 position, vec3 direction, float end, uint threshold) {
    bvec3 falls = lessThan(direction, vec3(0.0));
    vec3 origin = frame.eye_fraction + position, whole = floor(origin);
    ray.mirror = -uvec3(falls);
    ray.start = uvec3(frame.eye_block + ivec3(whole)) + BIAS ^ ray.mirror;
    ray.fraction = mix(origin - whole, 1.0 - (origin - whole), falls);
    ray.direction = abs(direction);
    ray.slowness = 1.0 / max(ray.direction, 1e-20);
    ray.threshold = threshold;
    ray.block = ray.start;
    ray.time = 0.0;
    ray.axis = NO_AXIS;
    ray.steps = 0;

    vec3 to_low = push.low - position, to_high = push.high - position;
    float enters = -least_of(mix(-to_low, to_high, falls) * ray.slowness);
    ray.end = min(end, least_of(mix(to_high, -to_low, falls) * ray.slowness));
    if (enters > ray.end) ray.end = -1.0;
}

// Whether the ray may still meet something. If this holds after a walk that found nothing, the ray
// ran out of steps, or lavapipe ended its loops.
bool is_unfinished() {
    return ray.time <= ray.end;
}

bool may_step() {
    return is_unfinished() && ray.steps < MOST_RAY_STEPS;
}

// Steps out of the box whose last block is `last`.
void leave(uvec3 last) {
    vec3 exits = (vec3(last + 1 - ray.start) - ray.fraction) * ray.slowness;
    ray.axis = exits.x <= min(exits.y, exits.z) ? 0 : exits.y <= exits.z ? 1 : 2;
    ray.time = max(ray.time, least_of(exits));
    uvec3 reached = ray.start + uvec3(ivec3(min(ray.fraction + ray.direction * ray.time, 1e9)));
    ray.block = mix(clamp(reached, ray.block, last), last + 1, equal(uvec3(ray.axis), uvec3(0, 1, 2)));
    ray.steps++;
}

// The facing of the face through which the ray entered its block, or 6 in the first block.
uint facing_entered() {
    return 2 * ray.axis + uint(any(notEqual(ray.mirror & uvec3(equal(uvec3(ray.axis), uvec3(0, 1, 2))), uvec3(0))));
}

// The ray's block in the world's own coordinates.
ivec3 world_block() {
    return ivec3((ray.block ^ ray.mirror) - BIAS);
}
