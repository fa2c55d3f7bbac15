// The dither of cross-fades.

// A pixel's Bayer threshold, from 0 up to FADE_FRAMES.
uint fade_threshold(uvec2 pixel) {
    uint mixed = pixel.x ^ pixel.y, bayer = (mixed & 1u) << 3 | (pixel.y & 1u) << 2 | mixed & 2u | pixel.y >> 1 & 1u;
    return uint(fract(float(bayer) / 16.0 + frame.dither_phase) * float(FADE_FRAMES));
}
