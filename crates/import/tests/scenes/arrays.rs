//! NumPy arrays.

use crate::cells;
use crate::common::elevation::zip;
use crate::common::scenes::npy;
use crate::common::{
    assert_refused, assert_warns, figures, ground_at, material_at, open_bytes, options,
};

const SHAPE: [usize; 3] = [35, 3, 34];

fn label([x, y, z]: [usize; 3]) -> u8 {
    ((7 * x + 2 * y + z * z) % 3) as u8
}

/// Every index, in the order of the file.
fn indices(is_fortran: bool) -> impl Iterator<Item = [usize; 3]> + Clone {
    let [a, b, c] = SHAPE;
    (0..a * b * c).map(move |n| {
        if is_fortran { [n % a, n / a % b, n / a / b] } else { [n / c / b, n / c % b, n % c] }
    })
}

/// Arrays that have blocks wherever [`label`] is not 0.
pub(crate) fn of_every_layout() -> Vec<(&'static str, Vec<u8>)> {
    let array = |dtype, is_fortran, bytes: fn(u8) -> Vec<u8>| {
        npy(
            dtype,
            is_fortran,
            &SHAPE,
            &Vec::from_iter(indices(is_fortran).map(label).flat_map(bytes)),
        )
    };
    let colours = |is_fortran, data: Vec<u8>| npy("|u1", is_fortran, &[35, 3, 34, 4], &data);
    let colour = |index| [9, 100 * label(index), 77, label(index)];
    vec![
        ("bool.npy", array("|b1", false, |it| vec![it.min(1)])),
        ("short.npy", array(">i2", true, |it| (-300 * i16::from(it)).to_be_bytes().into())),
        (
            "long.npz",
            zip(&[(
                "arr_0.npy",
                &array("<u8", false, |it| (u64::from(it) << 40).to_le_bytes().into()),
            )]),
        ),
        ("float.npy", array(">f4", true, |it| f32::from(it).to_be_bytes().into())),
        ("colour.npy", colours(false, indices(false).flat_map(colour).collect())),
        (
            "colour-f.npy",
            colours(
                true,
                (0..4).flat_map(|n| indices(true).map(move |it| colour(it)[n])).collect(),
            ),
        ),
    ]
}

#[test]
fn every_layout_gives_the_same_blocks() {
    let wanted =
        Vec::from_iter(indices(false).filter(|it| label(*it) > 0).map(|it| it.map(|c| c as i64)));
    for (name, bytes) in of_every_layout() {
        let world = open_bytes(name, &bytes, &options(|_| {})).unwrap();
        assert!(cells(&world, 0).keys().eq(&wanted), "{name}");
        let is_plain = ["bool.npy", "float.npy"].contains(&name);
        assert_eq!(figures(&world).materials.len(), if is_plain { 1 } else { 2 }, "{name}");
        assert!(
            !name.starts_with("colour")
                || material_at(&world, [2, 0, 0]).unwrap().colour.0 == [9, 200, 77]
        );
    }
}

#[test]
fn the_threshold_is_the_least_value_of_a_block() {
    let bytes = npy(
        "<f4",
        false,
        &[4, 1, 1],
        [0.6, 0.7, f32::NAN, 0.9].map(f32::to_le_bytes).as_flattened(),
    );
    let world = open_bytes("a.npy", &bytes, &options(|o| o.threshold = Some(0.7))).unwrap();
    assert_eq!(Vec::from_iter(cells(&world, 0).into_keys()), [[1, 0, 0], [3, 0, 0]]);
    assert_warns(&world, &["1 NaN"]);
}

#[test]
fn two_dimensions_are_a_heightmap() {
    for (is_fortran, heights) in [(false, [1, 2, 3, 4, 5, 70_000]), (true, [1, 4, 2, 5, 3, 70_000])]
    {
        let bytes = npy("<i4", is_fortran, &[2, 3], heights.map(i32::to_le_bytes).as_flattened());
        let world = open_bytes("a.npy", &bytes, &options(|_| {})).unwrap();
        assert_eq!(
            [[2, 0], [0, 1], [2, 1]].map(|[x, z]| ground_at(&world, x, z)),
            [3, 4, 70_000].map(Some)
        );
    }
}

#[test]
fn faults_are_named() {
    let one = npy("|u1", false, &[1, 1, 1], &[1]);
    for (name, bytes, cause) in [
        ("a.npz", zip(&[("a.npy", &one), ("b.npy", &one)]), "2 arrays (a, b)"),
        ("a.npy", npy("|O", false, &[1, 1, 1], &[0; 8]), "dtype is |O"),
        ("a.npy", npy("|u1", false, &[8], &[0; 8]), "shape [8]"),
        ("a.npy", npy("|u1", false, &[9, 9, 9], &[0; 8]), "cut short"),
        ("a.npy", npy("|u1", false, &[99_999; 3], &[0; 8]), "too large"),
    ] {
        assert_refused(open_bytes(name, &bytes, &options(|_| {})), &[name, cause]);
    }
}
