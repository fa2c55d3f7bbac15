//! A quad as four vertices and two triangles.

use farfield_mesher::Quad;
use farfield_storage::{Axis, EDGE, Facing};
use glam::{I64Vec3, IVec3};

/// The sizes of a vertex's position, normal, texture coordinates and colour.
pub(crate) const ATTRIBUTE_BYTES: [usize; 4] = [12, 12, 8, 4];
/// The share of light that a fully occluded corner loses. It matches the renderer's default.
const AO_STRENGTH: f32 = 0.65;

/// The corners in the order of [`Occlusion`](farfield_mesher::Occlusion): `u` first, then `v`.
pub(crate) fn corners(node: IVec3, quad: Quad) -> [I64Vec3; 4] {
    let (facing, [width, height]) = (quad.facing(), quad.size().map(|cells| cells as i64));
    let cell = quad.cells().next().expect("a quad has at least one face").to_ivec3();
    let first = node.as_i64vec3() * EDGE as i64 + cell.as_i64vec3();
    let step = |u, v| I64Vec3::from(facing.axis().to_xyz([u, v, facing.is_positive().into()]));
    [(0, 0), (width, 0), (0, height), (width, height)].map(|(u, v)| first + step(u, v))
}

/// Appends the vertices, with positions relative to `origin`.
pub(crate) fn vertices(
    node: IVec3,
    quad: Quad,
    origin: I64Vec3,
    coloured: bool,
    out: &mut Vec<u8>,
) {
    for (n, corner) in (0..).zip(corners(node, quad)) {
        // The texture repeats once a block. On side faces it is upright, and unmirrored from
        // outside.
        let [x, y, z] = (corner - node.as_i64vec3() * EDGE as i64).as_vec3().to_array();
        let texture = match quad.facing() {
            Facing::NegX => [z, -y],
            Facing::PosX => [-z, -y],
            Facing::NegY => [x, -z],
            Facing::PosY => [x, z],
            Facing::NegZ => [-x, -y],
            Facing::PosZ => [x, -y],
        };
        let [position, normal] = [(corner - origin).as_vec3(), quad.facing().normal().as_vec3()];
        let numbers = position.to_array().into_iter().chain(normal.to_array()).chain(texture);
        out.extend(numbers.flat_map(f32::to_le_bytes));
        if coloured {
            let closed = f32::from(quad.occlusion().corner(n & 1, n >> 1)) / 3.0;
            let light = (255.0 * (1.0 - AO_STRENGTH * closed)).round() as u8;
            out.extend([light, light, light, 255]);
        }
    }
}

/// A quad's six indices, anticlockwise from outside. The diagonal joins the darker pair of corners,
/// so that AO does not depend on the quad's orientation.
pub(crate) fn triangles(quad: Quad) -> [u32; 6] {
    let dark = |u, v| quad.occlusion().corner(u, v);
    let rising = dark(0, 0) + dark(1, 1) >= dark(1, 0) + dark(0, 1);
    let mut indices = if rising { [0, 1, 3, 0, 3, 2] } else { [0, 1, 2, 1, 3, 2] };
    // u × v points along +X and +Z but along −Y, so the winding depends on the axis.
    if quad.facing().is_positive() == (quad.facing().axis() == Axis::Y) {
        indices.reverse();
    }
    indices
}
