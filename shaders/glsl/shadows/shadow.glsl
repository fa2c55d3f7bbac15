// Shadow lookups. The cascades are the layers of one depth image, in which nearer the sun is
// greater.

layout(binding = BINDING_SHADOWS) uniform sampler2DArray shadow_map;

// Percentage-closer filtering (PCF) of the four nearest texels. The shader does its own
// comparisons, since the depth format need not be filterable.
float sunlight_in(uint cascade, vec3 position, vec3 normal, float bias_blocks) {
    float texel_blocks = frame.cascades[cascade].texel_blocks;
    // Normal-offset bias, which is larger where the sun grazes the surface, prevents shadow acne.
    // Unlike a depth bias, it opens no gap at a caster's foot.
    float towards = dot(normal, frame.sun);
    float offset = texel_blocks * (0.3 + 1.3 * sqrt(max(1.0 - towards * towards, 0.0)));
    // The place must not move away from the sun, where the tile may lack its casters.
    float lift = bias_blocks + offset * max(-towards, 0.0);
    vec3 place = place_of_position(cascade, position + normal * offset + frame.sun * lift);

    vec2 window = vec2(frame.cascades[cascade].window) * tile_texels();
    vec2 texel = clamp(place.xy, window + 2.0, window + frame.shadow_texels - 2.0) - 0.5;
    // The sampler repeats, as the window does.
    vec4 open = step(textureGather(shadow_map, vec3((floor(texel) + 1.0) / frame.shadow_texels, cascade)), vec4(place.z));
    vec2 rows = mix(open.wx, open.zy, fract(texel.x));
    return mix(rows.x, rows.y, fract(texel.y));
}

// The fraction of the sun that reaches a surface.
float sunlight_at(vec3 position, vec3 normal, float bias_blocks) {
    float distance = length(position);
    if (frame.cascade_count == 0 || distance >= frame.shadow_blocks) return 1.0;
    uint cascade = cascade_at(distance);
    float light = 0.0, within = distance / cascade_reach(cascade), onwards = smoothstep(CASCADE_BLEND, 1.0, within);
    // A node on the edge of the view may reach beyond the last cascade.
    if (within > 1.0 && cascade + 1 == frame.cascade_count) return 1.0;
    uint last = onwards > 0.0 ? min(cascade + 1, frame.cascade_count - 1) : cascade;
    [[dont_unroll]] for (uint n = cascade; n <= last; n++) light = mix(light, sunlight_in(n, position, normal, bias_blocks), n == cascade ? 1.0 : onwards);
    return mix(light, 1.0, smoothstep(0.8, 1.0, distance / frame.shadow_blocks));
}
