// What a body of liquid does to light.

bool is_immersed() {
    return frame.immersion.a > 0.0;
}

// The light that crosses this many blocks of it. Its own hue goes furthest.
vec3 liquid_clearness(vec3 srgb, float blocks) {
    vec3 hue = srgb / max(max(srgb.r, srgb.g), max(srgb.b, 1e-3));
    return exp(-blocks * (0.045 + 0.3 * (1.0 - hue) * (1.0 - hue)));
}

// Deep liquid tends to one colour. Coarse levels have no shallows, so far and near sea agree.
vec3 through_liquid(vec3 light, vec3 srgb, float blocks) {
    vec3 deep = 0.45 * to_linear(srgb) * (skylight() + sunlight() * max(frame.sun.y, 0.0) * 0.6);
    return mix(deep, light, liquid_clearness(srgb, blocks));
}
