// The six facings, -X, +X, -Y, +Y, -Z and +Z, and the (u, v, w) frame of each axis.

const uint FACING_DOWN = 2;
const uint FACING_UP = 3;

vec3 to_xyz(uint axis, vec3 uvw) {
    return axis == 0 ? uvw.zxy : axis == 1 ? uvw.xzy : uvw;
}

vec3 to_uvw(uint axis, vec3 xyz) {
    return axis == 0 ? xyz.yzx : axis == 1 ? xyz.xzy : xyz;
}

ivec3 to_uvw(uint axis, ivec3 xyz) {
    return axis == 0 ? xyz.yzx : axis == 1 ? xyz.xzy : xyz;
}

// The texture coordinates of a point on a face, in cells. Tiles stand upright on side faces.
vec2 on_tile(uint axis, vec3 cell) {
    return axis == 1 ? cell.xz : vec2(axis == 0 ? cell.z : cell.x, -cell.y);
}

vec3 normal_of(uint facing) {
    return to_xyz(facing >> 1, vec3(0.0, 0.0, (facing & 1u) == 1 ? 1.0 : -1.0));
}
