// Fills the sky's lookup table (LUT) by ray marching the Earth's atmosphere, with Rayleigh and Mie
// scattering and absorption by ozone. Lengths are in kilometres.

#include "shared/frame.glsl"
#include "air/table.glsl"

PUSH_CONSTANTS(NoPush)

layout(location = 0) out vec4 light;

const float EARTH_KM = 6360.0, AIR_KM = 80.0;
const vec3 OZONE = vec3(0.65e-3, 1.881e-3, 0.085e-3);
const float OZONE_HEIGHT_KM = 25.0, OZONE_KM = 15.0;
const uint STEPS = 24;
// The sky is made brighter than it physically is, as the eye perceives it beside sunlit snow.
const float SKY_GAIN = 2.3;
const vec3 NIGHT = vec3(0.012, 0.018, 0.034);

// The optical depth of a ray out to space, in kilometres of sea-level air, for the scale height
// `scale`. This is Schüler's approximation of the Chapman function.
float air_mass(float height, float rise, float scale) {
    float x = (EARTH_KM + height) / scale, level = sqrt(1.5708 * x);
    float upwards = scale * exp(-height / scale) * level / ((level - 1.0) * abs(rise) + 1.0);
    float lowest = (EARTH_KM + height) * sqrt(max(1.0 - rise * rise, 0.0)) - EARTH_KM;
    return rise >= 0.0 ? upwards : 2.0 * scale * level * exp(min(-lowest / scale, 20.0)) - upwards;
}

// The transmittance of sunlight down to `height`. `rise` is the sine of the sun's elevation.
vec3 sun_passed(float height, float rise) {
    float ratio = (EARTH_KM + min(height, 0.8 * OZONE_HEIGHT_KM)) / (EARTH_KM + OZONE_HEIGHT_KM);
    float ozone = OZONE_KM * inversesqrt(1.0 - ratio * ratio * (1.0 - rise * rise));
    return exp(-RAYLEIGH * air_mass(height, rise, RAYLEIGH_KM) - 1.1 * MIE * air_mass(height, rise, MIE_KM) - OZONE * ozone);
}

// The in-scattered light from a direction. Directions below the horizon use a horizontal ray, which
// is the colour that haze tends to.
vec3 scattered(vec3 direction, vec3 sun, float altitude) {
    const float G = 0.72;
    float cosine = dot(direction, sun);
    float rayleigh = 0.1875 * (1.0 + cosine * cosine);
    float mie = 0.25 * (1.0 - G * G) * pow(1.0 + G * G - 2.0 * G * cosine, -1.5);
    direction = normalize(vec3(direction.x + 1e-4, max(direction.y, 0.0), direction.z));

    float start = EARTH_KM + altitude, top = EARTH_KM + AIR_KM;
    float far = sqrt(top * top - start * start * (1.0 - direction.y * direction.y)) - start * direction.y;
    vec3 sum = vec3(0.0), passed = vec3(1.0);
    for (uint n = 0; n < STEPS; n++) {
        float along = (float(n) + 0.5) / float(STEPS), step_km = 2.0 * along * far / float(STEPS);
        vec3 point = vec3(0.0, start, 0.0) + direction * along * along * far;
        float height = length(point) - EARTH_KM, rise = dot(normalize(point), sun);
        vec3 molecules = RAYLEIGH * exp(-height / RAYLEIGH_KM);
        float dust = MIE * exp(-height / MIE_KM);
        vec3 extinction = molecules + 1.1 * dust + OZONE * max(1.0 - abs(height - OZONE_HEIGHT_KM) / OZONE_KM, 0.0) + 1e-9;
        // An estimate of multiple scattering, which is isotropic and comes mostly from higher air.
        vec3 again = vec3(0.075, 0.115, 0.19) * sun_passed(height + 12.0, rise) * (0.35 + max(rise, 0.0));
        vec3 source = (molecules * rayleigh + dust * mie) * sun_passed(height, rise) + (molecules + dust) * again;
        vec3 kept = exp(-extinction * step_km);
        sum += passed * source * (1.0 - kept) / extinction;
        passed *= kept;
    }
    return SKY_GAIN * sum;
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec3 sun = vec3(length(frame.sun.xz), frame.sun.y, 0.0), sunlight = sun_passed(1.0, sun.y);
    // Exposure adapts to a low sun, but not to the night.
    float exposure = 1.3 * pow(max(dot(sunlight, vec3(0.3, 0.6, 0.1)), 0.3), -0.9);

    // The ambient skylight is the mean of eight directions. All other rays start at half the eye's
    // altitude, because the haze in front of the ground lies lower than the eye.
    bool is_whole = texel == SKYLIGHT_TEXEL;
    uint rays = is_whole ? 8 : 1;
    vec3 sum = vec3(0.0);
    for (uint n = 0; n < rays; n++) {
        float y = sqrt((float(n) + 0.5) / 8.0), angle = 2.4 * float(n);
        vec3 spread = vec3(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0);
        sum += scattered(is_whole ? spread : table_direction(vec2(texel)), sun, is_whole ? 0.0 : 0.5 * frame.altitude_km) / float(rays);
    }
    vec3 sky = exposure * sum + NIGHT;
    // A downward ray is darkened, since the ground lies behind its air.
    float down = 1.0 - exp(4.0 * min(table_direction(vec2(texel)).y, 0.0));
    sky *= mix(vec3(1.0), vec3(0.42, 0.56, 0.8), down);
    // Ground and clouds reflect light of the sun's colour into the ambient skylight.
    if (is_whole) sky = 0.8 * sky + 2.0 * NIGHT + 0.17 * exposure * sun_passed(4.0, sun.y + 0.08) * smoothstep(-0.2, 0.55, sun.y);
    light = vec4(texel == SUNLIGHT_TEXEL ? exposure * sunlight * smoothstep(-0.02, 0.01, sun.y) : sky, 1.0);
}
