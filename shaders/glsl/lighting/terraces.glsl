// Lights coarse ground as the terraces of blocks that it stands for.
//
// This is a microfacet model whose facets are block faces. A unit of ground has one unit of tops, and its
// slope along each axis gives it risers. A facet counts by its projected area, less what the risers that
// face away hide of it. The constants are fitted to pictures of much finer cells.

// The part of what a riser hides that is tops. The rest is other risers.
const float TOPS_MASKING = 0.4;
// The mean ambient occlusion (AO) of tops that are one block wide, and of risers that are one block high.
const float TOPS_AO = 0.25, RISERS_AO = 0.53;
// The crests of rough ground are both seen and lit, so partly shadowed ground looks brighter than its mean.
const float HEIGHT_CORRELATION = 0.375;

// The area of the risers that face towards +x and +z, and of those that face towards -x and -z.
vec4 riser_areas(Appearance look) {
    vec2 both = sqrt(look.slope * look.slope + look.roughness * look.roughness);
    return 0.5 * vec4(both - look.slope, both + look.slope);
}

// The shares of a pixel that show risers along x, risers along z, and tops.
vec3 facet_shares(vec4 areas, float roughness, vec3 to_eye) {
    bvec2 is_positive = greaterThan(to_eye.xz, vec2(0.0));
    vec2 front = mix(areas.zw, areas.xy, is_positive) * abs(to_eye.xz);
    float back = dot(mix(areas.xy, areas.zw, is_positive), abs(to_eye.xz));
    float tops = max(to_eye.y - TOPS_MASKING * back, 0.0);
    float risers = clamp(1.0 + (to_eye.y - tops - back) / max(front.x + front.y, 1e-6), 0.0, 1.0);
    // Silhouettes and the crests of rough ground show even where the ground faces away. Nothing hides their facets.
    vec3 shares = vec3(front * risers, tops) + (0.02 + 1.5 * roughness) * vec3(front, max(to_eye.y, 1e-4));
    return shares / (shares.x + shares.y + shares.z);
}

// The shares of the visible risers and tops that other risers leave in the sun.
vec2 unshadowed_shares(vec4 areas, vec3 to_eye) {
    bvec2 is_positive = greaterThan(frame.sun.xz, vec2(0.0));
    vec2 front = mix(areas.zw, areas.xy, is_positive) * abs(frame.sun.xz), behind = mix(areas.xy, areas.zw, is_positive);
    // The lengths of the risers' shadows. An eye on the sun's side sees only what lies beyond the risers.
    vec2 shadows = behind * abs(frame.sun.xz) / max(frame.sun.y, 1e-3);
    vec2 hidden = behind * max(to_eye.xz * sign(frame.sun.xz), 0.0) / max(to_eye.y, 1e-3);
    float tops = exp(-dot(max(shadows - hidden, 0.0), vec2(1.0)));
    float spilled = dot(behind, abs(frame.sun.xz)) - frame.sun.y * (1.0 - exp(-(shadows.x + shadows.y)));
    float risers = 1.0 - clamp(spilled / max(front.x + front.y, 1e-6), 0.0, 1.0) * (1.0 - max(dot(to_eye, frame.sun), 0.0));
    return vec2(risers, tops);
}

// The linear colours of two materials: of their tops if `face` is 0, and of their sides if it is 1.
mat2x3 colours_of(uvec2 materials, uint face) {
    vec3 first = vec3(uvec3(frame.materials.at[materials.x].root_colours[face]) >> uvec3(0, 10, 20) & 1023u) / 1023.0;
    vec3 second = vec3(uvec3(frame.materials.at[materials.y].root_colours[face]) >> uvec3(0, 10, 20) & 1023u) / 1023.0;
    return mat2x3(first * first, second * second);
}

// The mean of two colours under one light, after the tone curve.
vec3 toned_mean(vec3 light, mat2x3 colours, float second_share) {
    return mix(shoulder(light * colours[0]), shoulder(light * colours[1]), second_share);
}

// The light that leaves towards the eye. `sunlit` is the share of the sun that the land around lets by.
// `block_shadows` is the strength of the shadows that the terraces cast on each other.
vec3 terraces_light(Appearance look, vec3 to_eye, float sunlit, float block_shadows) {
    vec4 areas = riser_areas(look);
    vec3 shares = facet_shares(areas, look.roughness, to_eye);
    vec2 steps = areas.xy + areas.zw, signs = 2.0 * step(0.0, to_eye.xz) - 1.0;
    vec2 ao = vec2(TOPS_AO * min(steps.x + steps.y, 1.0), RISERS_AO / max(length(steps), 1.0)) * float(uses(TECHNIQUE_AO));

    vec2 lit = vec2(sunlit);
    if (block_shadows > 0.0) lit *= mix(vec2(1.0), unshadowed_shares(areas, to_eye), block_shadows);
    lit *= 1.0 + HEIGHT_CORRELATION * (1.0 - lit);

    mat2x3 tops = colours_of(look.materials, 0), sides = colours_of(look.materials, 1);
    // The facets are averaged as pixels would be, after the tone curve. Otherwise sunlit snow would outshine
    // the rock and the shade beside it.
    vec3 mean = shares.x * toned_mean(arriving(vec3(signs.x, 0.0, 0.0), lit.x, ao.y), sides, look.gentle_share)
        + shares.y * toned_mean(arriving(vec3(0.0, 0.0, signs.y), lit.x, ao.y), sides, look.gentle_share)
        + shares.z * toned_mean(arriving(vec3(0.0, 1.0, 0.0), lit.y, ao.x), tops, look.gentle_share);
    return before_shoulder(mean);
}
