//! Which ground is under water, and which voids are filled.

use farfield_import::Imported;
use farfield_storage::BlockPos;

use crate::common::elevation::Tiff;
use crate::common::{assert_warns, ground_at, material_at, open_bytes, options};
use crate::{ALPS, open_tiff};

/// A map of several pages, with cells of 10 m.
fn map(height: impl Fn(f32, f32) -> f32) -> Tiff {
    Tiff::new([300, 300], |x, z| height(x as f32, z as f32)).placed(ALPS, 10.0)
}

fn radius(x: f32, z: f32) -> f32 {
    (x - 150.0).hypot(z - 150.0)
}

/// The height of the water on a cell, if there is any.
fn water(world: &Imported, x: i64, z: i64) -> Option<i64> {
    let (x, z) = (10 * x + 5, 10 * z + 5);
    let ground = ground_at(world, x, z).unwrap();
    (ground..).find(|y| material_at(world, [x, *y, z]).is_none()).filter(|y| *y > ground)
}

#[test]
fn the_sea_is_what_is_connected_to_the_sea() {
    for (sea, behind) in [(0.0, -3.0), (-30.0, -3.0), (f32::NAN, -3.0), (0.0, -80.0)] {
        let land = |x: f32, z: f32| if x < 64.0 { 6.0 } else { behind + (x + z) / 1000.0 };
        let coast = |is_breached: bool| {
            let is_gap = |z: f32| is_breached && z == 200.0;
            map(|x, z| {
                if x < 60.0 {
                    sea
                } else if x < 64.0 && is_gap(z) {
                    -1.0
                } else {
                    land(x, z)
                }
            })
        };
        let [dry, breached] = [false, true].map(|it| open_tiff(&coast(it)));
        assert_eq!([water(&dry, 30, 9), water(&dry, 290, 9)], [Some(0), None], "{sea} {behind}");
        assert_eq!(water(&breached, 290, 9), Some(0), "{sea} {behind}");
    }
    let basin = map(|x, z| radius(x, z) - 80.0);
    assert_eq!(water(&open_tiff(&basin), 140, 140), None);
    let flooded = open_bytes("a.tif", &basin.bytes(), &options(|o| o.sea_level = Some(0.0)));
    assert_eq!(water(&flooded.unwrap(), 140, 140), Some(0));
}

#[test]
fn a_basin_that_the_edge_cuts_is_dry_where_the_earth_has_one() {
    let slope = Tiff::new([32, 32], |x, _| 10.0 * x as f32 - 80.0);
    let is_wet = |corner| {
        let world =
            open_tiff(&slope.clone().placed(corner, 0.001).keys(&[[1024, 2], [2048, 4326]]));
        material_at(&world, [9, -1, 9]).is_some()
    };
    assert_eq!([is_wet([-116.8, 36.2]), is_wet([-122.0, 36.2])], [false, true]);
}

#[test]
fn a_level_patch_is_a_lake_only_within_a_shore() {
    let lake = open_tiff(&map(|x, z| (330.0 + radius(x, z)).max(400.0)));
    assert_eq!(
        [water(&lake, 150, 150), water(&lake, 90, 150), water(&lake, 70, 150)],
        [Some(400), Some(400), None]
    );
    for level in 1..9 {
        let (key, cell) = BlockPos::new(1500, 399, 1500).locate(level);
        let material = lake.source.materials().get(lake.source.node(key).chunk.material(cell));
        assert_eq!(material.unwrap().surface.unwrap().y, 400, "{level}");
    }
    let cut_by_the_edge = open_tiff(&map(|x, z| (330.0 + radius(x + 150.0, z)).max(400.0)));
    assert_eq!(water(&cut_by_the_edge, 9, 150), Some(400));
    let dry: [fn(f32, f32) -> f32; 4] = [
        |_, _| 400.0,
        |x, z| (500.0 - radius(x, z)).max(400.0),
        |x, z| (600.0 - radius(x, z)).min(500.0),
        |x, _| 400.0 + (x / 30.0).floor(),
    ];
    for (n, world) in dry.map(|height| open_tiff(&map(height))).iter().enumerate() {
        assert_eq!([water(world, 9, 9), water(world, 140, 140)], [None; 2], "{n}");
    }
}

#[test]
fn a_void_that_land_surrounds_is_filled_whatever_its_size() {
    let plane = |x: f32, z: f32| 500.0 + x + z / 2.0;
    let world = open_tiff(&map(|x, z| {
        if (x - 190.0).abs().max((z - 190.0).abs()) < 90.0 { f32::NAN } else { plane(x, z) }
    }));
    assert_warns(&world, &["32041 cells: filled"]);
    for x in (101..280).step_by(9) {
        let off = ground_at(&world, 10 * x + 5, 1905).unwrap() as f32 - plane(x as f32, 190.0);
        assert!(off.abs() < 15.0, "{off} at {x}");
    }
    let in_the_sea =
        map(|x, z| if radius(x, z) < 90.0 { f32::NAN } else { (radius(x, z) - 95.0).max(0.0) });
    assert_eq!(water(&open_tiff(&in_the_sea), 150, 150), Some(0));
}
