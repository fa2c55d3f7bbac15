// The Hi-Z pyramid, which holds the farthest depth under each texel. Its levels lie one after
// another in a buffer, which needs neither filtering of depth formats nor a descriptor for each
// level.

layout(buffer_reference, std430) buffer Pyramid { float at[]; };

struct PyramidLevel {
    uint start;
    uvec2 size;
    uint texel_pixels;
};

PyramidLevel pyramid_level(uint level) {
    PyramidLevel found = PyramidLevel(0, uvec2(0), 1);
    for (uint n = 0; n <= level; n++) {
        found.start += found.size.x * found.size.y;
        found.texel_pixels *= PYRAMID_STEP;
        found.size = (frame.size + found.texel_pixels - 1) / found.texel_pixels;
    }
    return found;
}

uint pyramid_index(PyramidLevel level, uvec2 texel) {
    return level.start + texel.y * level.size.x + texel.x;
}
