// Decodes the two layers of the G-buffer: the nearest solid surface, and the nearest liquid
// surface.

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;
layout(binding = BINDING_SOLID_ALBEDO) uniform sampler2D solid_albedo;
layout(binding = BINDING_SOLID_SHAPE) uniform usampler2D solid_shape;
layout(binding = BINDING_LIQUID_DEPTH) uniform sampler2D liquid_depth;
layout(binding = BINDING_LIQUID_ALBEDO) uniform sampler2D liquid_albedo;
layout(binding = BINDING_LIQUID_SHAPE) uniform usampler2D liquid_shape;

struct Surface {
    float depth;    // as in the depth buffer: greater is nearer, and 0 is nothing
    vec3 position;
    vec3 srgb;
    // Of a solid: ambient occlusion, in a byte whose lowest bit marks foliage. Of a coarse liquid: its
    // true depth in blocks, divided by 255. Of any other liquid: its packed thickness.
    float ao;
    uint facing;
    uint level;
    bool is_debris;
};

Surface make_surface(ivec2 pixel, float depth, vec4 albedo, uint shape) {
    vec3 position = ray_through(pixel) * (frame.near_blocks / max(depth, 1e-12));
    bool is_debris = shape >> 3 == DEBRIS_LEVEL;
    return Surface(depth, position, albedo.rgb, albedo.a, shape & 7u, is_debris ? 0 : shape >> 3, is_debris);
}

Surface solid_at(ivec2 pixel) {
    float depth = texelFetch(solid_depth, pixel, 0).r;
    return make_surface(pixel, depth, texelFetch(solid_albedo, pixel, 0), texelFetch(solid_shape, pixel, 0).r);
}

Surface liquid_at(ivec2 pixel) {
    if (!has_flag(FLAG_LIQUID)) return make_surface(pixel, 0.0, vec4(0.0), 0);
    float depth = texelFetch(liquid_depth, pixel, 0).r;
    return make_surface(pixel, depth, texelFetch(liquid_albedo, pixel, 0), texelFetch(liquid_shape, pixel, 0).r);
}

bool is_foliage(Surface solid) {
    return uint(round(255.0 * solid.ao)) % 2 == 1;
}
