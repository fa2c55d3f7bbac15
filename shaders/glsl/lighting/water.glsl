// A liquid's surface: waves, refraction and reflection.

// The linear colour of sand.
const vec3 LOST_BED = vec3(0.66, 0.58, 0.33);

const uint MIRROR_STEPS = 44;

// The slope of the waves. They repeat every 512 blocks, so they are as exact far from the origin.
// Waves finer than a pixel are left out.
vec2 wave_slope(vec3 position) {
    // Whole cycles in 512 blocks along x and z, and in the waves' period.
    const vec3 WAVES[] = {
        vec3(9, 4, 51), vec3(-7, 19, 77), vec3(37, 11, 103), vec3(23, -59, 131), vec3(-97, 41, 167),
        vec3(131, 89, 211), vec3(-61, 227, 257), vec3(337, -151, 311), vec3(-419, -353, 389),
    };
    vec2 place = (vec2(frame.eye_block.xz & 511) + frame.eye_fraction.xz + position.xz) / 512.0;
    float distance = length(position);
    float pixel_blocks = distance * frame.pixel_size * distance / max(abs(position.y), 0.02 * distance);
    vec2 slope = vec2(0.0);
    float bend = 0.0;
    for (uint n = 0; n < WAVES.length(); n++) {
        float cycles = dot(WAVES[n], vec3(place, frame.seconds / float(WAVE_PERIOD_SECONDS)));
        float phase = 6.2831853 * fract(cycles) + bend;
        float shown = 1.0 - smoothstep(0.08, 0.4, pixel_blocks * length(WAVES[n].xy) / 512.0);
        // The longest are the faintest, or far water, which has only those, would be striped.
        slope += min(0.004 * float(n + 1), 0.018) * shown * cos(phase) * normalize(WAVES[n].xy);
        // Each wave bends the next, so that no lattice shows.
        bend = 1.3 * sin(phase);
    }
    return slope;
}

// The pixel in which a position shows, unless that is above or below the picture. Beside it, the
// nearest column stands in, which is a better guess than the sky.
bool find_pixel(vec3 position, out ivec2 pixel) {
    vec4 clip = clip_of(position);
    vec2 size = vec2(frame.size);
    pixel = ivec2(clamp((clip.xy / max(clip.w, frame.near_blocks) * 0.5 + 0.5) * size, vec2(0.0), size - 1.0));
    return clip.w > frame.near_blocks && abs(clip.y) < clip.w;
}

// The pixel whose solid surface shows through the liquid here.
ivec2 refracted_pixel(ivec2 pixel, Surface liquid, Surface solid, vec3 tilt) {
    float thickness = min(distance(liquid.position, solid.position), 6.0);
    // The bed looks shallower than it is, and sways with the waves.
    vec3 shift = thickness * (3.0 * tilt - 0.06 * faceforward(normal_of(liquid.facing), liquid.position, normal_of(liquid.facing)));
    ivec2 moved;
    if (!has_flag(FLAG_REFRACTION) || !find_pixel(liquid.position + shift, moved)) return pixel;
    // Whatever stands in front of the liquid must not show in it.
    return texelFetch(liquid_depth, moved, 0).r > texelFetch(solid_depth, moved, 0).r ? moved : pixel;
}

// How far behind the solid surface on screen a position is, as a part of its depth.
float behind_by(vec3 position, ivec2 pixel) {
    return texelFetch(solid_depth, pixel, 0).r * dot(position, frame.forward) / frame.near_blocks - 1.0;
}

// Follows a mirrored ray through the depth buffer, in growing steps. What is not on screen is sky,
// and only that has the `sun` in it.
vec3 mirrored(vec3 from, vec3 direction, vec3 sun) {
    vec3 above = through_clouds(air(direction), direction, 0.0, 1.0) + sun;
    if (!has_flag(FLAG_REFLECTION)) return above;
    float near = 0.0, far = 0.01 * length(from), was_behind = -1.0;
    ivec2 pixel;
    bool has_hit = false;
    // The steps have a loop of their own, which holds nothing that only a crossing needs.
    for (uint steps = 0; steps < MIRROR_STEPS && !has_hit;) {
        vec2 span = vec2(0.0);
        for (; steps < MIRROR_STEPS && span.y == 0.0; steps++, near = far, far *= 1.35) {
            bool on_screen = find_pixel(from + direction * far, pixel);
            float behind = behind_by(from + direction * far, pixel);
            if (on_screen && behind > 0.0 && was_behind <= 0.0) span = vec2(near, far);
            if (!on_screen) steps = MIRROR_STEPS;
            was_behind = behind;
        }
        for (uint k = 0; k < 6 && span.y > 0.0; k++) {
            float middle = 0.5 * (span.x + span.y);
            ivec2 nearer;
            bool hit = find_pixel(from + direction * middle, nearer) && behind_by(from + direction * middle, nearer) > 0.0;
            span = hit ? vec2(span.x, middle) : vec2(middle, span.y);
            pixel = hit ? nearer : pixel;
        }
        // A ray that is far behind the surface has only passed behind it.
        has_hit = span.y > 0.0 && behind_by(from + direction * span.y, pixel) < 0.25;
        if (has_hit) far = span.y;
    }
    if (!has_hit) return above;
    float edge = abs(float(pixel.y) / float(frame.size.y) * 2.0 - 1.0);
    return mix(through_haze(lit_at(pixel), direction * far), above, smoothstep(0.9, 1.0, edge));
}

// What shows of the bed in the pixel `behind`, through the liquid.
vec3 seen_through(ivec2 behind, Surface liquid, vec3 direction) {
    Surface bed = solid_at(behind);
    vec3 level = normal_of(liquid.facing), light = bed.depth > 0.0 ? smoothly_lit(behind, bed) : vec3(0.0);
    float depth = abs(dot(liquid_at(behind).position - bed.position, level));
    float along = distance(liquid.position, bed.position);

    // A coarse bed may be a whole cell too low, so the liquid straight above it says how deep it is.
    if (liquid.facing == FACING_UP && (bed.level > 0 || bed.depth == 0.0)) {
        float known = liquid.ao;
        ivec2 above;
        if (bed.depth > 0.0 && find_pixel(vec3(bed.position.x, liquid.position.y, bed.position.z), above)) {
            // Where the levels meet, that pixel may be the last at full detail. The next is further.
            float over = liquid_at(above).ao;
            if (over == 0.0) over = liquid_at(ivec2(above.x, max(above.y - 2, 0))).ao;
            if (over > 0.0) known = over;
        }
        known *= 255.0;
        if (known > 0.0) {
            depth = known;
            along = known / max(-direction.y, 1e-3);
        }
        // Where one cell is the whole of a thin world, the liquid has taken the bed's place.
        if (bed.depth == 0.0 && liquid.ao > 0.0) light = LOST_BED * (skylight() + sunlight() * max(frame.sun.y, 0.0));
    }
    // Light goes down to the bed, and comes back along the ray, which the surface bends steeper.
    float path = min(along, 2.0 * depth + 1.0) + depth;
    return through_liquid(0.85 * light, liquid.srgb, 1.5 + path);
}

vec3 water(ivec2 pixel, Surface liquid, Surface solid) {
    vec3 direction = normalize(liquid.position);
    vec3 level = normal_of(liquid.facing);
    vec2 slope = liquid.facing == FACING_UP ? wave_slope(liquid.position) : vec2(0.0);
    vec3 tilt = vec3(-slope.x, 0.0, -slope.y);
    vec3 normal = normalize(level + tilt);
    ivec2 behind = refracted_pixel(pixel, liquid, solid, tilt);

    if (dot(direction, level) > 0.0) {
        // From below, the world above shows in a window, and beyond it the depths are mirrored.
        vec3 behind_light = solid_at(behind).depth > 0.0 ? lit_at(behind) : sky(direction);
        float window = smoothstep(0.5, 0.7, dot(direction, normal));
        return mix(through_liquid(vec3(0.0), liquid.srgb, 1e3) * 1.5, behind_light, 0.1 + 0.9 * window);
    }
    vec3 body = seen_through(behind, liquid, direction);

    // Calmer than the glints, or the land's image would break into specks.
    vec3 outwards = reflect(direction, normalize(level + 0.3 * tilt));
    outwards += level * max(0.002 - dot(outwards, level), 0.0);
    float fresnel = 0.03 + 0.72 * pow(1.0 - clamp(dot(-direction, normal), 0.0, 1.0), 4.5);
    float glint = pow(clamp(dot(reflect(direction, normal), frame.sun), 0.0, 1.0), 900.0);
    return mix(body, mirrored(liquid.position, outwards, 14.0 * glint * sunlight()), fresnel);
}
