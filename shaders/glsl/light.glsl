// The light on a solid surface.

// Ambient light by facing, which keeps a cube's faces apart even in shade.
float ambient_on(vec3 normal) {
    vec3 share = normal * normal;
    return 0.74 * share.x + 0.62 * share.z + (normal.y > 0.0 ? 1.0 : 0.45) * share.y;
}

vec3 lit(Surface surface) {
    const vec3 SKYLIGHT = vec3(0.36, 0.44, 0.58);
    vec3 normal = normal_of(surface.facing);
    float open = 1.0 - frame.ao_strength * surface.occlusion;
    vec3 direct = 1.25 * SUNLIGHT * max(dot(normal, frame.sun), 0.0);
    return to_linear(surface.srgb) * (SKYLIGHT * ambient_on(normal) * open + direct * sqrt(open));
}
