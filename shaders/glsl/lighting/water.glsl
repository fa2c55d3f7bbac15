// A liquid's surface: waves, refraction and screen-space reflection (SSR).

#include "lighting/compose.glsl"
#include "lighting/glint.glsl"
#include "surfaces/thickness.glsl"

layout(binding = BINDING_LIT) uniform sampler2D leaving_light;

// The fraction of the sun that reaches the pixel's liquid surface. The including shader defines this.
float sunlight_on_liquid(vec3 position);

vec3 lit_at(ivec2 pixel) {
    return texelFetch(leaving_light, pixel, 0).rgb;
}

// The linear colour of sand, which stands in for a bed that a coarse level has lost.
const vec3 LOST_BED = vec3(0.66, 0.58, 0.33);

const uint MIRROR_STEPS = 44;

// The slope of the waves. They repeat every 512 blocks, so they keep their precision far from the
// origin. Waves finer than a pixel are faded out.
vec2 wave_slope(vec3 position) {
    // Each wave's whole cycles in 512 blocks along x and z, and in WAVE_PERIOD_SECONDS.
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
        // The longest waves are the faintest. Far water has only those, and would otherwise be
        // striped.
        slope += min(0.004 * float(n + 1), 0.018) * shown * cos(phase) * normalize(WAVES[n].xy);
        // Each wave shifts the phase of the next, so that no lattice shows.
        bend = 1.3 * sin(phase);
    }
    return slope;
}

// Projects a position to its pixel. Returns false if it is behind the eye, or above or below the
// picture. Beside the picture, the nearest column stands in, which is a better guess than the sky.
bool find_pixel(vec3 position, out ivec2 pixel) {
    vec4 clip = clip_of(position);
    vec2 size = vec2(frame.size);
    pixel = ivec2(clamp((clip.xy / max(clip.w, frame.near_blocks) * 0.5 + 0.5) * size, vec2(0.0), size - 1.0));
    return clip.w > frame.near_blocks && abs(clip.y) < clip.w;
}

// Screen-space refraction: the pixel whose solid surface shows through the liquid at `pixel`.
ivec2 refracted_pixel(ivec2 pixel, Surface liquid, Surface solid, vec3 tilt) {
    // The shift is applied at the surface, so it must stay short beside the surface's distance from the eye.
    float thickness = min(distance(liquid.position, solid.position), min(length(liquid.position), 6.0));
    // The bed looks shallower than it is, and sways with the waves.
    vec3 shift = thickness * (3.0 * tilt - 0.06 * faceforward(normal_of(liquid.facing), liquid.position, normal_of(liquid.facing)));
    ivec2 moved;
    if (!uses(TECHNIQUE_REFRACTION) || !find_pixel(liquid.position + shift, moved)) return pixel;
    // A solid surface in front of the liquid must not show in the refraction.
    return texelFetch(liquid_depth, moved, 0).r > texelFetch(solid_depth, moved, 0).r ? moved : pixel;
}

// How far a position lies behind the solid surface in `pixel`, as a fraction of that surface's
// depth.
float behind_by(vec3 position, ivec2 pixel) {
    return texelFetch(solid_depth, pixel, 0).r * dot(position, frame.forward) / frame.near_blocks - 1.0;
}

// Marches a reflected ray through the depth buffer, in growing steps. A ray that hits nothing on
// screen sees the sky, to which `sun` is added.
vec3 mirrored(vec3 from, vec3 direction, vec3 sun) {
    vec3 above = through_clouds(air(direction), direction, 0.0, 1.0) + sun;
    if (!uses(TECHNIQUE_REFLECTION)) return above;
    float near = 0.0, far = 0.01 * max(length(from), 2.0), was_behind = -1.0;
    ivec2 pixel;
    bool has_hit = false;
    // The march has a tight inner loop, without the bisection that only a crossing needs.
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
        // A ray that ends far behind the surface has passed behind it, and has not hit it.
        has_hit = span.y > 0.0 && behind_by(from + direction * span.y, pixel) < 0.25;
        // A rising ray cannot hit the bed, although one row of pixels near the horizon spans so much
        // depth that it may seem to.
        if (has_hit && direction.y > 0.0) has_hit = solid_at(pixel).position.y > from.y - 0.5;
        if (has_hit) far = span.y;
    }
    if (!has_hit) return above;
    float edge = abs(float(pixel.y) / float(frame.size.y) * 2.0 - 1.0);
    return mix(through_haze(lit_at(pixel), direction * far), above, smoothstep(0.9, 1.0, edge));
}

// The true depth in blocks under a coarse liquid surface, or 0.
float true_depth(Surface liquid) {
    return liquid.level > 0 ? 255.0 * liquid.ao : 0.0;
}

// The light from the bed in the pixel `behind`, as seen through the liquid.
vec3 seen_through(ivec2 behind, Surface liquid, vec3 direction) {
    Surface bed = solid_at(behind);
    vec3 level = normal_of(liquid.facing), light = bed.depth > 0.0 ? lit_at(behind) : vec3(0.0);
    float depth = abs(dot(liquid_at(behind).position - bed.position, level));
    float along = distance(liquid.position, bed.position);

    // The ray may leave the liquid before it meets a solid, as it does through a waterfall.
    float thickness = liquid.level == 0 ? unpack_thickness(liquid.ao) : 1e30;
    if (thickness < along) {
        light = bed.depth > 0.0 ? through_haze(light, bed.position) : through_clouds(sky(direction), direction, 0.0, 1.0);
        return through_liquid(0.85 * light, liquid.srgb, 1.5 + thickness);
    }

    // A coarse bed may be a whole cell too low, so use the true depth that the liquid above it
    // records.
    if (liquid.facing == FACING_UP && (bed.level > 0 || bed.depth == 0.0)) {
        float known = true_depth(liquid);
        ivec2 above;
        if (bed.depth > 0.0 && find_pixel(vec3(bed.position.x, liquid.position.y, bed.position.z), above)) {
            // Where two levels meet, that pixel may be at full detail and record no depth. Try
            // further away.
            float over = true_depth(liquid_at(above));
            if (over == 0.0) over = true_depth(liquid_at(ivec2(above.x, max(above.y - 2, 0))));
            if (over > 0.0) known = over;
        }
        if (known > 0.0) {
            depth = known;
            along = known / max(-direction.y, 1e-3);
        }
        // Where a thin world is one cell high, the liquid has replaced the bed.
        if (bed.depth == 0.0 && true_depth(liquid) > 0.0) light = LOST_BED * (skylight() + sunlight() * max(frame.sun.y, 0.0));
    }
    // Light travels down to the bed, and back along the view ray, which refraction makes steeper.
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
        // From below, the world above shows in Snell's window. Outside it is total internal
        // reflection.
        vec3 behind_light = solid_at(behind).depth > 0.0 ? lit_at(behind) : sky(direction);
        float window = smoothstep(0.5, 0.7, dot(direction, normal));
        return mix(through_liquid(vec3(0.0), liquid.srgb, 1e3) * 1.5, behind_light, 0.1 + 0.9 * window);
    }
    vec3 body = seen_through(behind, liquid, direction);

    // The reflection uses a calmer normal than the glints do, or the land's image would break into
    // specks.
    vec3 outwards = reflect(direction, normalize(level + 0.3 * tilt));
    outwards += level * max(0.002 - dot(outwards, level), 0.0);
    float fresnel = 0.03 + 0.72 * pow(1.0 - clamp(dot(-direction, normal), 0.0, 1.0), 4.5);
    float glint = pow(clamp(dot(reflect(direction, normal), frame.sun), 0.0, 1.0), 900.0);
    if (liquid.facing != FACING_UP || !may_glint(direction) || sunlight_on_liquid(liquid.position) < 0.5) glint = 0.0;
    return mix(body, mirrored(liquid.position, outwards, 14.0 * glint * sunlight()), fresnel);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Surface liquid = liquid_at(pixel);
    // Far waves are too small to be drawn, so far water does not count as moving.
    compose(water(pixel, liquid, solid_at(pixel)), liquid, length(liquid.position) * frame.pixel_size < 0.25, false);
}
