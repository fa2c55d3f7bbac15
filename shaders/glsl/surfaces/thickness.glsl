// How far a ray runs through a liquid at full detail before it comes out into the air again. The
// liquid's albedo has this in alpha, where the nearest exit has the greatest value, and 0 is none.

float pack_thickness(float blocks) {
    return max(2.0 / (2.0 + blocks), 1.0 / 255.0);
}

float unpack_thickness(float alpha) {
    return alpha > 0.0 ? 2.0 / alpha - 2.0 : 1e30;
}
