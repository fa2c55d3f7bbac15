// One flat layer of clouds, and its shadow.

// The width of the largest cloud feature.
const float CLOUD_BLOCKS = 8192.0;

// Value noise from -1 to 1, which repeats after `period` lattice cells.
float lattice_noise(vec2 place, uint period) {
    uvec2 cell = uvec2(ivec2(floor(place)));
    uvec4 x = cell.x + uvec4(0, 1, 0, 1) & period - 1, y = cell.y + uvec4(0, 0, 1, 1) & period - 1;
    uvec4 bits = (x * 0x9e3779b1u ^ y * 0x85ebca6bu) + period;
    bits = (bits ^ bits >> 15) * 0xc2b2ae35u;
    vec4 corners = vec4(ivec4((bits ^ bits >> 13) * 0x27d4eb2fu)) / 2147483648.0;
    vec2 part = fract(place);
    part = part * part * (3.0 - 2.0 * part);
    vec2 rows = mix(corners.xz, corners.yw, part.x);
    return mix(rows.x, rows.y, part.y);
}

// The cloud layer's thickness above a position, at least 0. It sums `octaves` of noise, and fades
// out those finer than `blur_blocks`.
float cloud_thickness(vec2 position, float blur_blocks, const uint octaves) {
    vec2 place = (position + frame.cloud_offset) / CLOUD_BLOCKS;
    uint period = CLOUD_PERIOD_BLOCKS / uint(CLOUD_BLOCKS);
    // The first term has a low frequency. It gathers clouds in some regions, and leaves others clear.
    float sum = 0.0, weight = 0.55, next_weight = 0.6, width = CLOUD_BLOCKS;
    [[dont_unroll]] for (uint n = 0; n <= octaves && weight > 0.0; n++) {
        sum += weight * lattice_noise(n == 0 ? place / 8.0 : place, n == 0 ? period / 8 : period);
        // This rotation and scale hides the lattice, and keeps the noise periodic.
        if (n > 0) place = mat2(2.0, 1.0, -1.0, 2.0) * place;
        weight = next_weight * (1.0 - smoothstep(0.25, 1.0, blur_blocks / width));
        next_weight *= 0.56;
        width /= 2.236;
    }
    return max(sum + 1.7 * (frame.cloud_cover - 0.5), 0.0);
}

// The fraction of sunlight that passes the clouds to reach a position.
float cloud_shadow(vec3 position) {
    float below = frame.cloud_height - position.y;
    if (frame.cloud_cover == 0.0 || below <= 0.0) return 1.0;
    vec2 over = position.xz + frame.sun.xz * below / max(frame.sun.y, 0.1);
    return 1.0 - 0.7 * smoothstep(0.0, 0.3, cloud_thickness(over, 2.0 * frame.pixel_size * length(position), 3));
}

// Blends the cloud layer over `light`, which comes from a surface at `distance` along `direction`.
// `beyond` is the weight of a cloud that lies behind that surface.
vec3 through_clouds(vec3 light, vec3 direction, float distance, float beyond) {
    float along = frame.cloud_height / direction.y;
    if (frame.cloud_cover == 0.0 || !(along > 0.0 && along < 1e8)) return light;
    vec3 position = direction * along;
    // The layer is a plane, so it fades out where the eye or a surface comes near it.
    float shown = mix(beyond, 1.0, smoothstep(0.0, 0.1 * along, distance - along)) * smoothstep(0.0, 400.0, abs(frame.cloud_height));
    shown *= smoothstep(0.003, 0.04, abs(direction.y));
    if (shown == 0.0) return light;
    float thickness = cloud_thickness(position.xz, along * frame.pixel_size / sqrt(abs(direction.y)), 6);
    shown *= smoothstep(0.0, 0.3, thickness);

    // From above, clouds show their sunlit tops. From below, thin parts transmit sunlight, mostly
    // forwards.
    float ahead = pow(max(dot(direction, frame.sun), 0.0), 6.0);
    float passed = direction.y < 0.0 ? 0.45 + 0.35 * min(thickness, 1.0) : (0.62 + 0.9 * ahead) * mix(0.16, 1.15, exp(-3.0 * thickness));
    vec3 cloud = 0.9 * skylight() + sunlight() * passed;
    // Linear fog hides the clouds in the band above the horizon where it colours the sky.
    shown *= 1.0 - frame.fog_colour.a * (1.0 - smoothstep(0.02, 0.35, direction.y));
    return mix(light, cloud, shown * (uses(TECHNIQUE_FOG) ? passed_by_air(position).g : 1.0));
}
