// The sun, the sky, and the fog that distance adds. Directions are unit vectors; light is linear.

// 0 at night, and 1 once the sun is up.
float daylight() {
    return smoothstep(-0.25, 0.12, frame.sun.y);
}

// 1 while the sun is low.
float lowness() {
    return 1.0 - smoothstep(0.02, 0.5, frame.sun.y);
}

// A low sun is redder, and as bright on what faces it.
vec3 sunlight() {
    return mix(vec3(1.3, 1.18, 0.98), vec3(2.5, 1.55, 0.75), lowness()) * smoothstep(-0.05, 0.03, frame.sun.y);
}

vec3 skylight() {
    return mix(vec3(0.29, 0.37, 0.53), vec3(0.31, 0.36, 0.5), lowness()) * mix(0.12, 1.0, daylight());
}

// The air alone. Fog tends to this too, so the world's edge has nothing to stand out against.
vec3 air(vec3 direction) {
    float towards = dot(direction, frame.sun);
    float warm = lowness() * (0.25 + 0.75 * smoothstep(-0.6, 1.0, towards));
    vec3 horizon = mix(vec3(0.54, 0.69, 0.92), vec3(1.15, 0.72, 0.42), warm);
    vec3 zenith = mix(vec3(0.085, 0.24, 0.66), vec3(0.08, 0.17, 0.42), lowness());
    float height = 1.0 - exp(-4.0 * max(direction.y, 0.0));
    // Looking down, the air is lit from behind, and bluer.
    float depth = 1.0 - exp(5.0 * min(direction.y, 0.0));
    vec3 colour = mix(mix(horizon, zenith, height), vec3(0.3, 0.44, 0.7), depth) * mix(0.04, 1.0, daylight());
    towards = max(towards, 0.0);
    colour += sunlight() * (0.07 * pow(towards, 8.0) + 0.25 * pow(towards, 150.0));
    vec3 chosen = before_shoulder(to_linear(frame.fog_colour.rgb));
    return mix(colour, chosen, frame.fog_colour.a * (1.0 - smoothstep(0.02, 0.35, direction.y)));
}

vec3 sky(vec3 direction) {
    float disc = smoothstep(0.99985, 0.99993, dot(direction, frame.sun));
    return air(direction) + 8.0 * sunlight() * disc;
}

// The part of a surface's light that reaches the eye.
vec3 clearness(vec3 position) {
    if (!has_flag(FLAG_FOG)) return vec3(1.0);
    float distance = length(position);
    if (frame.fog_blocks.y > 0.0) {
        return vec3(clamp((frame.fog_blocks.y - distance) / (frame.fog_blocks.y - frame.fog_blocks.x), 0.0, 1.0));
    }
    // A longer view gets clearer air, and so does a steeper one, since air thins with height.
    float clear_blocks = 300.0 * sqrt(frame.distance_blocks);
    float climb = max(abs(position.y) / (0.08 * clear_blocks), 1e-2);
    float thickness = pow(distance / clear_blocks, 0.8) * (1.0 - exp(-climb)) / climb;
    // Blue scatters first, and the edge of the view fades out fully.
    return exp(-vec3(0.8, 1.0, 1.35) * thickness) * (1.0 - smoothstep(0.8, 1.0, distance / frame.distance_blocks));
}

vec3 through_haze(vec3 light, vec3 position) {
    return mix(air(normalize(position)), light, clearness(position));
}
