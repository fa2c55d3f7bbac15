// Finds what the blocks of a distant surface look like. The storage crate's appearance.rs describes the
// maps.

struct Appearance {
    vec2 slope;         // the mean rise over run, along x and z
    float roughness;    // the standard deviation of the blocks' slopes
    uvec2 materials;    // of the steeper and of the gentler ground
    float gentle_share;
    float weight;       // how much of the surface's light comes from the texel, and not from its face
};

uint texel_at(Surface surface) {
    // A cap is lit as a top, so the step into the cell also follows the ray.
    vec3 inwards = 0.002 * normalize(surface.position) - 0.01 * normal_of(surface.facing);
    ivec3 block = frame.eye_block + ivec3(floor(frame.eye_fraction + surface.position + inwards * float(4u << surface.level)));
    uvec2 hashes = appearance_hashes(block, surface.level, frame.appearance_entries);
    uint entry = hashes.x;
    // The result is carried by the loop's own variables. When it was read from the last probe instead,
    // pictures on lavapipe 22.3 varied with the order of the table.
    bool is_found = false;
    for (bool is_free = false; !is_found && !is_free;) {
        uint fingerprint = frame.appearances.at[entry].fingerprint;
        is_found = fingerprint == hashes.y;
        is_free = fingerprint == 0;
        entry = is_found ? entry : next_entry(entry, frame.appearance_entries);
    }
    if (!is_found) return 0;
    MapWords map = frame.appearances.at[entry].map;
    uvec2 column = uvec2(block.xz >> surface.level) & (1u << CELL_BITS) - 1;
    uint row = map.at[column.y], along = column.x - (row & 255u);
    return along < (row >> 8 & 255u) ? map.at[(row >> 16) + along] : 0;
}

Appearance appearance_of(Surface surface) {
    const float LEVEL = float(1u << TEXEL_SLOPE_BITS - 1);
    // At full detail, the texels take over as blocks shrink to a pixel, where their terraces would alias.
    float weight = surface.level > 0 ? 1.0 : smoothstep(0.65, 1.0, length(surface.position) * frame.pixel_size);
    // The faces of a canopy's cells are its crowns, so they keep a part.
    if (is_foliage(surface)) weight *= 0.65;
    bool may_have = frame.appearance_entries != 0 && weight > 0.0 && surface.facing != FACING_DOWN && !surface.is_debris && surface.depth > 0.0;
    uint texel = may_have ? texel_at(surface) : 0;
    uint quarters = texel >> TEXEL_QUARTERS_SHIFT & 3u, material = texel >> TEXEL_MATERIAL_SHIFT;
    vec2 squeezed = (vec2(uvec2(texel, texel >> TEXEL_SLOPE_BITS) & (1u << TEXEL_SLOPE_BITS) - 1) - LEVEL) / (LEVEL - 1.0);
    float root = float(texel >> TEXEL_ROUGHNESS_SHIFT & TEXEL_ROUGHEST) / float(TEXEL_ROUGHEST);
    uvec2 materials = quarters == 0 ? uvec2(material) : uvec2(material & (1u << TEXEL_PAIR_BITS) - 1, material >> TEXEL_PAIR_BITS);
    return Appearance(squeezed / max(1.0 - abs(squeezed), 0.01), 2.0 * root * root, materials, float(quarters) / 4.0, material != 0 ? weight : 0.0);
}

bool has_texel(Appearance look) {
    return look.weight > 0.0;
}

vec3 mean_normal(Appearance look) {
    return normalize(vec3(-look.slope.x, 1.0, -look.slope.y));
}

// How far towards the sun a surface tests for shadow, in blocks. This slope-scaled bias clears the steps
// between coarse cells, which are not in the blocks.
float shadow_bias(Surface surface, Appearance look) {
    return look.weight * float(1u << surface.level) / max(dot(mean_normal(look), frame.sun), 0.12);
}

// The share of the sun that ground lets reach its own terraces. It falls as the ground turns from the sun,
// where the bias hides the ground's own shadow.
float self_shadow(Appearance look) {
    float width = 0.17 + 0.35 * look.roughness;
    return mix(1.0, smoothstep(-width, width, dot(mean_normal(look), frame.sun) + 0.12), look.weight);
}
