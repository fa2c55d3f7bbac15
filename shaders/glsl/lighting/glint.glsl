// Where the sun may glint on water. Only there does a liquid's surface need to know its shadow.

// Whether level water along `ray` is near enough to the sun's mirror image for a wave to catch the sun.
bool may_glint(vec3 ray) {
    return has_flag(FLAG_LIQUID) && ray.y < 0.0 && dot(normalize(ray) * vec3(1.0, -1.0, 1.0), frame.sun) > 0.93;
}
