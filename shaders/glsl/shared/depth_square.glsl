// Reads a depth image four pixels at a time.

// The depths of the 2 x 2 pixels from `corner`, row by row. Beyond the image's edge they wrap around.
vec4 depths_from(sampler2D depths, uvec2 corner) {
    return textureGather(depths, vec2(corner + 1) / vec2(textureSize(depths, 0))).wzxy;
}

// The farthest depth in a square of pixels whose `side` is even. A part outside the picture is moved inside.
float farthest_in_square(sampler2D depths, uvec2 corner, uint side) {
    vec4 farthest = vec4(1.0);
    for (uint y = 0; y < side; y += 2) {
        for (uint x = 0; x < side; x += 2) farthest = min(farthest, depths_from(depths, min(corner + uvec2(x, y), max(frame.size, 2) - 2)));
    }
    return min(min(farthest.x, farthest.y), min(farthest.z, farthest.w));
}
