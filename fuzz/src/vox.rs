//! .vox files and their scenes.
//!
//! An input is a whole file if it starts as one. Otherwise it is chunks without their lengths,
//! each ended by [`END`], so that a mutation may grow one and still be parsed.

use crate::fixtures::options;
use crate::fixtures::vox::*;

const END: u8 = 0xa5;

pub fn run(input: &[u8]) {
    let framed = |part: &[u8]| {
        let (tag, content) = part.split_at_checked(4)?;
        Some(chunk(str::from_utf8(tag).ok()?, &[content.to_vec()]))
    };
    let bytes = match input {
        [b'V', b'O', b'X', ..] => input.to_vec(),
        _ => file(&Vec::from_iter(input.split(|byte| *byte == END).filter_map(framed))),
    };
    crate::import("a.vox", &bytes, &options(|_| {}));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let cube = model([3, 3, 3], &[[0, 1, 2, 3], [2, 2, 2, 255], [1, 1, 1, 0]]);
    let (size, voxels) = cube.split_at(24);
    let plain = vec![size.to_vec(), voxels.to_vec()];
    let scene = vec![
        transform(0, &[], 1, !0, &[&[]]),
        group(1, &[2, 4]),
        transform(2, &[("_name", "a")], 3, 0, &[&[("_r", "17"), ("_t", "1 -2 30")]]),
        shape(3, 0),
        transform(4, &[("_hidden", "0")], 3, 1, &[&[("_t", "-1073741820 0 1073741820")], &[]]),
        layer(0, &[("_hidden", "0")]),
        layer(1, &[("_hidden", "1")]),
        material(3, "_glass"),
    ];
    let colours = vec![
        chunk("PACK", &[words(&[1])]),
        chunk("RGBA", &[vec![7; 1024]]),
        chunk("IMAP", &[vec![1; 256]]),
        chunk("MATT", &[words(&[3, 2, 0, 0])]),
    ];
    let unframed = |chunk: &Vec<u8>| [&chunk[..4], &chunk[12..], &[END]].concat();
    let files = [Vec::new(), scene, colours].map(|more| [plain.clone(), more].concat());
    files.iter().flat_map(|all| [file(all), all.iter().flat_map(unframed).collect()]).collect()
}
