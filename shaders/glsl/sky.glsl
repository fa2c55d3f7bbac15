// The sky, and the haze that distance adds. Directions are unit vectors, and colours linear.

const vec3 SUNLIGHT = vec3(1.0, 0.93, 0.80);

// The air alone. Haze tends to this too, so the world's edge has nothing to stand out against.
vec3 air(vec3 direction) {
    const vec3 ZENITH = vec3(0.10, 0.26, 0.68);
    const vec3 HORIZON = vec3(0.56, 0.70, 0.88);
    float height = 1.0 - exp(-3.5 * max(direction.y, 0.0));
    float depth = 1.0 - exp(2.0 * min(direction.y, 0.0));
    vec3 colour = mix(HORIZON, ZENITH, height) * mix(vec3(1.0), vec3(0.62, 0.70, 0.82), depth);
    float towards = max(dot(direction, frame.sun), 0.0);
    return colour + SUNLIGHT * (0.16 * pow(towards, 6.0) + 0.4 * pow(towards, 120.0));
}

vec3 sky(vec3 direction) {
    return air(direction) + SUNLIGHT * 8.0 * smoothstep(0.99985, 0.99993, dot(direction, frame.sun));
}

// A longer view gets clearer air. Blue scatters first, and the last third fades out fully.
vec3 through_haze(vec3 colour, vec3 position) {
    if (!has_flag(FLAG_FOG)) return colour;
    float distance = length(position);
    float clear_blocks = 270.0 * sqrt(frame.distance_blocks);
    vec3 kept = exp(-vec3(0.75, 1.0, 1.45) * pow(distance / clear_blocks, 0.85));
    kept *= 1.0 - smoothstep(0.67, 1.0, distance / frame.distance_blocks);
    return mix(air(position / distance), colour, kept);
}
