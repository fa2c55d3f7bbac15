//! Building meshes and arrays to open.

pub(crate) type Triangle = [[f64; 3]; 3];

/// The twelve triangles of a box, facing outwards.
pub(crate) fn cuboid(min: [f64; 3], max: [f64; 3]) -> Vec<Triangle> {
    let corner =
        |n: usize| [0, 1, 2].map(|axis| if n >> axis & 1 == 0 { min[axis] } else { max[axis] });
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    quads
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)])
        .collect()
}

pub(crate) fn obj(triangles: &[Triangle]) -> String {
    let vertex = |[x, y, z]: [f64; 3]| format!("v {x} {y} {z}\n");
    triangles.iter().map(|triangle| triangle.map(vertex).concat() + "f -3 -2 -1\n").collect()
}

pub(crate) fn npy(dtype: &str, is_fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let shape = String::from_iter(shape.iter().map(|side| format!("{side}, ")));
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}
