// The sun, the sky and aerial perspective (haze). Directions are unit vectors, and light is linear.

#include "air/table.glsl"

layout(binding = BINDING_SKY) uniform sampler2D sky_table;

vec3 sunlight() {
    return texelFetch(sky_table, SUNLIGHT_TEXEL, 0).rgb;
}

vec3 skylight() {
    return texelFetch(sky_table, SKYLIGHT_TEXEL, 0).rgb;
}

// The sky's colour without the sun's disc. Fog tends to this colour too, which hides the world's
// edge.
vec3 air(vec3 direction) {
    vec3 colour = textureLod(sky_table, (table_place(direction) + 0.5) / float(SKY_TEXELS), 0.0).rgb;
    return mix(colour, frame.fog_colour.rgb, frame.fog_colour.a * (1.0 - smoothstep(0.02, 0.35, direction.y)));
}

vec3 sky(vec3 direction) {
    float towards = max(dot(direction, frame.sun), 0.0);
    float sun = 8.0 * smoothstep(0.99985, 0.99993, towards) + 0.12 * pow(towards, 400.0);
    return air(direction) + sunlight() * sun;
}

// The mean density of an exponential atmosphere of scale height `scale_km`, along a ray from the
// eye that climbs by `rise_km`.
float mean_density(float rise_km, float scale_km) {
    float span = max(abs(rise_km) / scale_km, 1e-2), lowest = max(frame.altitude_km + min(rise_km, 0.0), 0.0);
    return exp(-lowest / scale_km) * (1.0 - exp(-span)) / span;
}

// The transmittance of the air between a position and the eye.
vec3 passed_by_air(vec3 position) {
    float rise_km = position.y / frame.air_blocks, km = length(position) / frame.air_blocks;
    // Air that is thin enough to show the farthest ridges would not separate the nearest ones, so
    // short distances are exaggerated.
    km = min(3.6 * pow(max(km, 1e-6), 0.6), 4.0 * km);
    return exp(-km * (RAYLEIGH * mean_density(rise_km, RAYLEIGH_KM) + MIE * mean_density(rise_km, MIE_KM)));
}

// How far a surface has faded into the sky, from 0 to 1, by linear fog or at the edge of the view.
float fogginess(vec3 position) {
    if (!uses(TECHNIQUE_FOG)) return 0.0;
    if (frame.fog_blocks.y == 0.0) return smoothstep(0.8, 1.0, length(position) / frame.distance_blocks);
    return clamp((length(position) - frame.fog_blocks.x) / (frame.fog_blocks.y - frame.fog_blocks.x), 0.0, 1.0);
}

// The fraction of a surface's light that reaches the eye.
vec3 clearness(vec3 position) {
    bool is_hazy = uses(TECHNIQUE_FOG) && frame.fog_blocks.y == 0.0;
    return (is_hazy ? passed_by_air(position) : vec3(1.0)) * (1.0 - fogginess(position));
}

// Aerial perspective: extinction along the ray, plus the in-scattering of a horizontal ray. That is
// a good estimate because the sun lights all the air over flat ground alike.
vec3 through_haze(vec3 light, vec3 position) {
    vec3 direction = normalize(position);
    direction.y = min(direction.y, 0.0) + max(direction.y, 0.0) * fogginess(position);
    return mix(air(direction), light, clearness(position));
}
