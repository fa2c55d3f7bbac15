// The layout of the sky's lookup table (LUT). Rows go from straight down to straight up, and are
// densest at the horizon. Columns go from the sun's azimuth to the opposite one. The last row holds
// the sunlight and the ambient skylight at the ground.

const float SKY_ROWS = float(SKY_TEXELS - 1);
const ivec2 SUNLIGHT_TEXEL = ivec2(0, SKY_TEXELS - 1), SKYLIGHT_TEXEL = ivec2(1, SKY_TEXELS - 1);

// The Earth's scattering coefficients per kilometre at sea level, and their scale heights. The
// values are those of Bruneton 2017 and Hillaire 2020.
const vec3 RAYLEIGH = vec3(5.802e-3, 13.558e-3, 33.1e-3);
const float RAYLEIGH_KM = 8.0;
const float MIE = 4.0e-3;
const float MIE_KM = 1.2;

// The table coordinates of a direction. The centres of texels are whole numbers.
vec2 table_place(vec3 direction) {
    float towards = dot(direction.xz, frame.sun.xz) * inversesqrt(max(dot(direction.xz, direction.xz) * dot(frame.sun.xz, frame.sun.xz), 1e-12));
    float height = 0.5 + 0.5 * sign(direction.y) * sqrt(abs(direction.y));
    return vec2(sqrt(max(0.5 - 0.5 * towards, 0.0)) * SKY_ROWS, height * (SKY_ROWS - 1.0));
}

// The inverse of `table_place`, for a sun above the x axis.
vec3 table_direction(vec2 place) {
    float height = 2.0 * place.y / (SKY_ROWS - 1.0) - 1.0, y = height * abs(height);
    float towards = 1.0 - 2.0 * place.x * place.x / (SKY_ROWS * SKY_ROWS), level = sqrt(max(1.0 - y * y, 0.0));
    return vec3(level * towards, y, level * sqrt(max(1.0 - towards * towards, 0.0)));
}
