//! The scenes whose bytes farfield parses itself, wholly or in part. An input's first byte chooses
//! the format.

use crate::fixtures::options;
use crate::fixtures::scenes::{cuboid, npy, obj};

const NAMES: [&str; 4] = ["a.npy", "a.obj", "a.stl", "a.csv"];

pub fn run(input: &[u8]) {
    if let Some((format, bytes)) = input.split_first() {
        let name = NAMES[usize::from(*format) % NAMES.len()];
        crate::import(name, bytes, &options(|o| o.resolution = Some(64)));
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 2\nendloop";
    let files = [
        (0, npy("|u1", false, &[2, 1, 3, 4], &[7; 24])),
        (0, npy(">f4", true, &[2, 1, 3], &[63; 24])),
        (0, npy("<i2", false, &[4, 3], &[1; 24])),
        (1, (obj(&cuboid([0.0; 3], [3.0, 2.0, 1.0])) + "f 1 2 3 9 20\n").into()),
        (2, format!("solid a\n{facet}\nendfacet\nendsolid a\n").into()),
        (3, "x,y,z,r,g,b,class\n0,1,2,3,4,5,6\n9,8,7,6,5,4,3\n".into()),
    ];
    files.into_iter().map(|(format, bytes)| [vec![format], bytes].concat()).collect()
}
