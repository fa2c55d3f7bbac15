// A liquid surface over whatever lies behind it.

vec3 through_liquid(Surface liquid, vec3 behind, vec3 behind_position) {
    vec3 direction = normalize(liquid.position);
    vec3 normal = normal_of(liquid.facing);
    vec3 body = to_linear(liquid.srgb);
    // Seen from within, the liquid lies before the surface instead of behind it.
    bool within = dot(direction, normal) > 0.0;
    float thickness = within ? length(liquid.position) : distance(liquid.position, behind_position);
    vec3 clear = 0.8 * exp(-thickness * 0.16 * (1.0 - 0.8 * body / max(body.b, max(body.r, body.g) + 1e-4)));
    vec3 colour = mix(0.6 * body, behind, clear);
    float mirrored = 0.02 + 0.7 * pow(1.0 - abs(dot(direction, normal)), 5.0);
    return within ? colour : mix(colour, air(reflect(direction, normal)), mirrored);
}
