// Reads the shadows that sun_rays.comp found. Layer 0 is the solid surface, and layer 1 the liquid one.

float sunlight_in(uint layer, vec3 position) {
    float distance = length(position);
    if (distance >= frame.shadow_blocks) return 1.0;
    float light = float(frame.shadow_words.at[pixel_index(ivec2(gl_FragCoord.xy))][layer] == 1);
    return mix(light, 1.0, smoothstep(0.8, 1.0, distance / frame.shadow_blocks));
}
