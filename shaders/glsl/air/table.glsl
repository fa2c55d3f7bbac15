// The layout of the sky's table. Its rows go from straight down to straight up, and crowd at the
// horizon. Its columns go from the sun's side of the sky to the other. The last row has the light
// of the sun and of the whole sky, as they arrive at the ground.

const float SKY_ROWS = float(SKY_TEXELS - 1);
const ivec2 SUNLIGHT_TEXEL = ivec2(0, SKY_TEXELS - 1), SKYLIGHT_TEXEL = ivec2(1, SKY_TEXELS - 1);

// The Earth's air: what it scatters in a kilometre at sea level, and the heights over which it
// thins by e. These are the values of Bruneton 2017 and Hillaire 2020.
const vec3 RAYLEIGH = vec3(5.802e-3, 13.558e-3, 33.1e-3);
const float RAYLEIGH_KM = 8.0;
const float MIE = 4.0e-3;
const float MIE_KM = 1.2;

// A place in the table, where the centres of texels are whole numbers.
vec2 table_place(vec3 direction) {
    float towards = dot(direction.xz, frame.sun.xz) * inversesqrt(max(dot(direction.xz, direction.xz) * dot(frame.sun.xz, frame.sun.xz), 1e-12));
    float height = 0.5 + 0.5 * sign(direction.y) * sqrt(abs(direction.y));
    return vec2(sqrt(max(0.5 - 0.5 * towards, 0.0)) * SKY_ROWS, height * (SKY_ROWS - 1.0));
}

// The other way, with the sun over the x axis.
vec3 table_direction(vec2 place) {
    float height = 2.0 * place.y / (SKY_ROWS - 1.0) - 1.0, y = height * abs(height);
    float towards = 1.0 - 2.0 * place.x * place.x / (SKY_ROWS * SKY_ROWS), level = sqrt(max(1.0 - y * y, 0.0));
    return vec3(level * towards, y, level * sqrt(max(1.0 - towards * towards, 0.0)));
}
