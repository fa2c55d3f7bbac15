// The software rasteriser's frame buffer. A fragment is 64 bits, so that an atomic maximum is the
// depth test: 24 bits of depth, and then the 40 bits of the G-buffer's shape and albedo. A
// visibility buffer of quad numbers would depend on the order in which nodes arrived, so ties would
// not repeat.

// Depths lie between 2^-31 and 1, so 5 bits of the exponent are enough, and 19 of the fraction remain.
const uint LEAST_DEPTH_BITS = 127 - 31 << 23;

uvec2 pack_fragment(float depth, uint shape, vec4 albedo) {
    uint bits = max(floatBitsToUint(depth), LEAST_DEPTH_BITS + 16) - LEAST_DEPTH_BITS >> 4;
    return uvec2(packUnorm4x8(albedo), bits << 8 | shape);
}

float fragment_depth(uvec2 fragment) {
    return uintBitsToFloat((fragment.y >> 8 << 4) + LEAST_DEPTH_BITS);
}
