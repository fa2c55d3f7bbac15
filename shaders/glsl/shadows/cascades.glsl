// Which shadow cascade serves a position, and where in that cascade the position falls.
//
// A "place" is a point in a cascade's light space: two coordinates in texels, and a depth from 0 to
// 1 that grows towards the sun. Places are fixed in the world. The cascade's layer of the shadow
// map holds a window of places that follows the view, with toroidal addressing.

// Beyond this fraction of its reach, a cascade blends into the next.
const float CASCADE_BLEND = 0.8;

// Scales a light-space vector from blocks to the units of places.
vec3 scaled_to_places(uint cascade, vec3 blocks) {
    return blocks / vec3(vec2(frame.cascades[cascade].texel_blocks), frame.cascades[cascade].depth_blocks);
}

mat3 shadow_axes() {
    return mat3(frame.shadow_x, frame.shadow_y, frame.sun);
}

vec3 place_of_position(uint cascade, vec3 position) {
    return frame.cascades[cascade].eye_place + scaled_to_places(cascade, position * shadow_axes());
}

// The place of the point `block` + `beside`. It does not depend on the eye, even in its rounding.
vec3 place_of_block(uint cascade, ivec3 block, vec3 beside) {
    vec3 blocks = (vec3(block - frame.cascades[cascade].anchor) + beside) * shadow_axes();
    return vec3(frame.cascades[cascade].anchor_place, 0.5) + scaled_to_places(cascade, blocks);
}

float tile_texels() {
    return frame.shadow_texels / float(SHADOW_TILES);
}

float cascade_reach(uint cascade) {
    return float(FIRST_CASCADE_BLOCKS) * pow(float(CASCADE_RATIO), float(cascade));
}

uint cascade_at(float distance) {
    float steps = log(distance / float(FIRST_CASCADE_BLOCKS)) / log(float(CASCADE_RATIO));
    return min(uint(max(ceil(steps), 0.0)), frame.cascade_count - 1);
}
