//! The check of coarse levels passes the default rule, and fails `majority` for each of its faults.

mod common;

use std::sync::Arc;

use farfield_engine::{Pool, ViewOptions};
use farfield_storage::*;
use farfield_verify::{Check, Verifier};

const GREY: MaterialId = MaterialId(1);
const RED: MaterialId = MaterialId(2);
const WATER: MaterialId = MaterialId(3);

fn assert_only_majority_fails(why: &str, block: fn([i64; 3]) -> Option<MaterialId>) {
    let (gpu, pool) = (common::gpu(), Pool::new(Pool::default_threads()).unwrap());
    let mut options = ViewOptions::default();
    for (name, text) in [("size", "240x136"), ("camera", "150,110,210"), ("look-at", "96,40,96")] {
        options.set(name, text).unwrap();
    }
    let [right, wrong] = [Downsample::Coverage, Downsample::Majority].map(|rule| {
        let (mut materials, mut builder) = (MaterialTable::default(), WorldBuilder::default());
        for (rgb, class) in
            [(0x808080, Class::Opaque), (0xff0000, Class::Opaque), (0x35699a, Class::Liquid)]
        {
            materials.add(Material::new(format!("{rgb:x}"), class, Srgb::hex(rgb))).unwrap();
        }
        let bounds = BlockBox::new(BlockPos::new(0, 0, 0), BlockPos::new(192, 96, 192));
        builder.fill(bounds, |at| block(at.0.into()).unwrap_or(MaterialId::AIR));
        builder.rule = rule;
        let source = Arc::new(builder.finish(materials));
        Verifier::new(&gpu, &pool, source, &options).unwrap().check(Check::Levels).unwrap()
    });
    assert!(right.passed() && right.compared > 3000, "{right}");
    assert!(!wrong.passed() && wrong.to_string().contains(why), "{wrong}");
}

#[test]
fn a_wall_that_vanishes_is_found() {
    assert_only_majority_fails("sees past", |[x, y, z]| {
        if y < 16 { Some(GREY) } else { (x + z == 192).then_some(RED) }
    });
}

#[test]
fn a_gap_in_the_sea_is_found() {
    assert_only_majority_fails("is dry", |[_, y, _]| {
        (y < 61).then_some(if y < 40 { GREY } else { WATER })
    });
}

#[test]
fn a_front_that_loses_its_colour_is_found() {
    assert_only_majority_fails("colours", |[_, _, z]| {
        (z < 104).then_some(if z == 103 { GREY } else { RED })
    });
}
