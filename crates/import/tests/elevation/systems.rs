//! The size of a cell on the ground, and the unit of height, in many coordinate systems.

use fastrand::Rng;

use crate::common::elevation::Tiff;
use crate::common::{assert_warns, ground_at, material_at};
use crate::{ALPS, colour_at, open_tiff, ramp, size};

/// An EPSG code, a point, and the metres on the ground in a unit of easting and of northing there.
/// Those are geodesics on WGS 84, from pyproj.
const SYSTEMS: &[(u16, [f64; 2], [f64; 2])] = &[
    (4326, [8.0, 47.0], [76056.0, 111170.8]),
    (4269, [-120.0, 65.0], [47175.5, 111492.6]),
    (4167, [172.0, -43.0], [81541.0, 111092.7]),
    (3857, [1113195.0, 8399738.0], [0.50126, 0.50042]),
    (3857, [11131949.0, 557305.0], [0.99622, 0.9896]),
    (3395, [2226390.0, -7326838.0], [0.57487, 0.57487]),
    (3832, [2226390.0, -4838471.0], [0.76711, 0.76711]),
    (4087, [1113195.0, 5565975.0], [0.64405, 0.99919]),
    (6933, [964863.0, 6648981.0], [0.48894, 2.0453]),
    (8857, [410902.0, 5466868.0], [0.95944, 1.0426]),
    (3031, [447507.0, -1229516.0], [1.0168, 1.0168]),
    (3031, [0.0, 0.0], [1.028, 1.028]),
    (3413, [47236.0, -539904.0], [1.0291, 1.0291]),
    (3995, [3054726.0, 538631.0], [0.96787, 0.96787]),
    (32661, [2222134.0, 1615252.0], [1.0048, 1.0048]),
    (3035, [2898012.0, 4856050.0], [0.99778, 1.0027]),
    (6931, [759056.0, -4304820.0], [0.94374, 1.0606]),
    (5070, [-300891.0, 2784495.0], [0.99179, 1.0083]),
    (3577, [299362.0, -2706086.0], [1.0115, 0.98859]),
    (3978, [-253919.0, 1430674.0], [1.0307, 1.0307]),
    (2154, [624016.0, 6656012.0], [1.0009, 1.0009]),
    (9794, [624016.0, 6656012.0], [1.0009, 1.0009]),
    (27700, [336129.0, 567727.0], [1.0003, 1.0003]),
    (28992, [128410.0, 445807.0], [1.0001, 1.0001]),
    (2056, [2642695.0, 1205591.0], [0.99999, 0.99999]),
    (5514, [-703012.0, -1058147.0], [1.0001, 1.0001]),
    (2193, [1518491.0, 5238700.0], [1.0003, 1.0003]),
    (27200, [2428475.0, 5800331.0], [1.0001, 1.0001]),
    (3375, [445072.0, 442509.0], [1.0002, 1.0002]),
    (2046, [0.0, 2544538.0], [1.0, 1.0]),
    (32632, [500000.0, 5094047.0], [1.0004, 1.0004]),
    (32758, [500000.0, 1341630.0], [1.0004, 1.0004]),
    (32633, [1682109.0, 5093638.0], [0.98345, 0.98345]),
    (2232, [3142094.0, 1425286.0], [0.30482, 0.30482]),
    (2263, [984250.0, 303607.0], [0.3048, 0.3048]),
    (2913, [7555562.0, 496097.0], [0.30483, 0.30483]),
    (6539, [984250.0, 303607.0], [0.3048, 0.3048]),
    (2314, [295501.0, 234320.0], [0.3048, 0.3048]),
    (22812, [500000.0, 5983522.0], [1.0004, 1.0004]),
    (27572, [574408.0, 2222292.0], [1.0001, 1.0001]),
];

/// 16 × 16 cells around a point.
fn around([x, y]: [f64; 2], step: f64, height: f32) -> Tiff {
    Tiff::new([16, 16], |_, _| height).placed([x - 8.0 * step, y + 8.0 * step], step)
}

/// Sets the keys: these codes, and these numbers.
fn with_keys(tiff: Tiff, codes: &[[u16; 2]], numbers: &[(u16, f64)]) -> Tiff {
    let stored = (0..).zip(numbers).flat_map(|(n, (key, _))| [*key, 34_736, 1, n]);
    let keys = codes.iter().flat_map(|&[key, code]| [key, 0, 1, code]).chain(stored);
    let keys = [1, 1, 0, (codes.len() + numbers.len()) as u16].into_iter().chain(keys);
    let doubles = Vec::from_iter(numbers.iter().map(|it| it.1).chain([0.0; 2]));
    tiff.shorts(34_735, &Vec::from_iter(keys)).doubles(34_736, &doubles)
}

#[track_caller]
fn assert_cells(tiff: &Tiff, metres: [f64; 2], name: &str) {
    let world = open_tiff(tiff);
    let is_near =
        |axis: usize| (size(&world)[axis] as f64 / 16.0 / metres[axis] - 1.0).abs() < 0.01;
    assert!(is_near(0) && is_near(1), "{name}: {:?} for 16 x {metres:?}", size(&world));
    assert!(world.warnings.iter().all(|it| it.contains("unit of height")), "{name}: {world:?}");
}

#[test]
fn a_cell_has_its_size_on_the_ground_in_every_registered_system() {
    let mut rng = Rng::with_seed(27);
    for &(code, point, metres) in SYSTEMS {
        let step = (40.0 + 200.0 * rng.f64()) / metres[0];
        let keys =
            if metres[0] > 1000.0 { [[1024, 2], [2048, code]] } else { [[1024, 1], [3072, code]] };
        let tiff = with_keys(around(point, step, 50.0), &keys, &[]);
        assert_cells(&tiff, metres.map(|metres| metres * step), &code.to_string());
    }
}

#[test]
fn a_system_of_the_files_own_keys_is_measured_on_its_own_body() {
    const MOON: f64 = 1_737_400.0;
    const MARS: f64 = 3_396_190.0;
    let (degree, sixty) = (MOON.to_radians(), 60.0_f64.to_radians());
    let moon = with_keys(
        around([20.0, 60.0], 0.01, -900.0),
        &[[1024, 2], [2048, 32_767]],
        &[(2057, MOON)],
    );
    assert_cells(&moon, [0.005 * degree, 0.01 * degree], "the Moon in degrees");
    // At 60°, a parallel is half as long as the equator, and 30° from a pole is 2 tan 15° on its plane.
    let polar = 100.0 * (sixty / 4.0).cos().powi(2);
    for (method, radius, y, origin, metres) in [
        (17, MARS, sixty, 0.0, [50.0, 100.0]),
        (7, 6_371_000.0, sixty.tan().asinh(), 0.0, [50.0; 2]),
        (15, MOON, 2.0 * (sixty / 4.0).tan(), -90.0, [polar; 2]),
    ] {
        let codes = [[1024, 1], [3072, 32_767], [3075, method]];
        let tiff = with_keys(
            around([0.0, y * radius], 100.0, 50.0),
            &codes,
            &[(2057, radius), (3081, origin)],
        );
        assert_cells(&tiff, metres, &format!("method {method}"));
    }
    let world = open_tiff(&moon);
    let [red, green, _] = colour_at(&world, 900, 900).0;
    assert!(material_at(&world, [900, -900, 900]).is_none() && red > green, "sea or woods");
}

#[test]
fn the_cover_of_a_polar_grid_goes_by_its_latitude() {
    let world = open_tiff(&around([3e5, -13e5], 30.0, 900.0).keys(&[[3072, 3031]]));
    assert!(colour_at(&world, 200, 200).0[2] > 200);
}

#[test]
fn heights_have_the_unit_and_the_direction_of_their_vertical_system() {
    let tiff = |unit: f32| Tiff::new([16, 16], move |_, _| 300.0 / unit).placed(ALPS, 5.0);
    let item = |band, role, text| format!("<Item sample=\"{band}\" role=\"{role}\">{text}</Item>");
    let third_axis = tiff(3.0)
        .doubles(33_550, &[5.0, 5.0, 0.5])
        .doubles(33_922, &[0.0, 0.0, 0.0, ALPS[0], ALPS[1], 250.0]);
    let systems =
        [(8050, 0.3048), (6360, 0.3048), (5715, -1.0), (8051, -0.3048), (5773, 1.0), (4979, 1.0)];
    let others = [
        third_axis.keys(&[[4096, 5773]]),
        tiff(1.0).text(42_112, &item(1, "scale", "0.01")),
        tiff(1.0).shorts(262, &[0]),
    ];
    for (n, tiff) in systems
        .map(|(code, unit)| tiff(unit).keys(&[[4096, code]]))
        .iter()
        .chain(&others)
        .enumerate()
    {
        let world = open_tiff(tiff);
        assert_eq!((ground_at(&world, 9, 9), world.warnings.len()), (Some(300), 0), "{n}");
    }
    assert_warns(&open_tiff(&tiff(1.0).keys(&[[4096, 1]])), &["unknown vertical system 1"]);
    assert_warns(&open_tiff(&tiff(1.0).text(42_112, &item(0, "unittype", "ell"))), &["\"ell\""]);
    assert_warns(&open_tiff(&tiff(1.0).keys(&[[3072, 1]])), &["EPSG:1,", "taken as metres"]);
}

#[test]
fn a_grid_without_a_system_is_taken_for_degrees_if_it_can_be() {
    let world =
        open_tiff(&with_keys(Tiff::new([64, 64], ramp).placed([8.0, 47.0], 1.0 / 60.0), &[], &[]));
    assert_warns(&world, &["no coordinate system", "degrees"]);
    assert_eq!(size(&world), [81_930, 118_571]);
}
