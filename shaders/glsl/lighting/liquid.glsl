// Absorption and in-scattering within a liquid.

bool is_immersed() {
    return frame.immersion.a > 0.0;
}

// The transmittance of `blocks` of liquid, by the Beer-Lambert law. The liquid's own hue is
// absorbed least.
vec3 liquid_clearness(vec3 srgb, float blocks) {
    vec3 hue = srgb / max(max(srgb.r, srgb.g), max(srgb.b, 1e-3));
    return exp(-blocks * (0.045 + 0.3 * (1.0 - hue) * (1.0 - hue)));
}

// `light` as seen through `blocks` of liquid. Deep liquid tends to one colour, so near sea matches
// far sea, whose coarse levels have no shallows.
vec3 through_liquid(vec3 light, vec3 srgb, float blocks) {
    vec3 deep = 0.45 * to_linear(srgb) * (skylight() + sunlight() * max(frame.sun.y, 0.0) * 0.6);
    return mix(deep, light, liquid_clearness(srgb, blocks));
}
