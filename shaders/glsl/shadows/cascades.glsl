// Which shadow cascade serves a position, and where in it the position falls.

// From this part of its reach on, a cascade blends into the next.
const float CASCADE_BLEND = 0.8;

// Each axis from -1 to 1, with z towards the sun.
vec3 in_cascade(uint cascade, vec3 position) {
    vec4 box = frame.cascades[cascade];
    return (position * mat3(frame.shadow_x, frame.shadow_y, frame.sun) - box.xyz) / box.w;
}

float cascade_reach(uint cascade) {
    return float(FIRST_CASCADE_BLOCKS) * pow(float(CASCADE_RATIO), float(cascade));
}

uint cascade_at(float distance) {
    float steps = log(distance / float(FIRST_CASCADE_BLOCKS)) / log(float(CASCADE_RATIO));
    return min(uint(max(ceil(steps), 0.0)), frame.cascade_count - 1);
}

float cascade_texel_blocks(uint cascade) {
    return 2.0 * frame.cascades[cascade].w / frame.shadow_texels;
}
