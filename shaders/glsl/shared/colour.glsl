// sRGB and linear colour. Targets hold sRGB values in UNORM formats, so bytes pass through exactly.

vec3 to_linear(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

vec3 to_srgb(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

// The tone curve compresses light above this value, so that sunlit snow does not clip.
const float KNEE = float(KNEE_PERCENT) / 100.0;

vec3 shoulder(vec3 light) {
    return mix(light, 1.0 - (1.0 - KNEE) * exp((KNEE - light) / (1.0 - KNEE)), step(KNEE, light));
}

// The inverse of `shoulder`.
vec3 before_shoulder(vec3 colour) {
    return mix(colour, KNEE - (1.0 - KNEE) * log(max(1.0 - colour, 1e-5) / (1.0 - KNEE)), step(KNEE, colour));
}

// A well-mixed hash (the finaliser of MurmurHash3).
uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}
