//! Broken blocks.

use farfield_storage::BlockPos;

use crate::rig::*;

#[test]
fn fragments_scatter_fall_and_vanish_within_a_second() {
    let source = bricks(0, &[([-20, -20, -9], [20, 20, -8], WHITE)]);
    let view = "camera=0.5,-1,7 look-at=0.5,-1,0 size=120x120 view=albedo";
    let (mut engine, camera) = engine(&source, view);
    let before = shoot(&mut engine, &camera).0;
    engine.set_clock(50.0);
    engine.shatter(BlockPos::new(0, 0, 0), RED);

    // How many pixels are red, how wide they are spread, and their mean row.
    let [start, rising, falling, fading] = [0.0, 0.2, 0.6, 0.9].map(|age| {
        engine.set_clock(50.0 + age);
        let (picture, stats) = engine.snapshot(&camera).unwrap();
        assert_eq!(stats.passes.iter().filter(|pass| pass.name == "fragments").count(), 1);
        let reds =
            Vec::from_iter((0..120 * 120).filter(|&n| picture.colours[n] == [0xc8, 0x1e, 0x0a]));
        let columns = || reds.iter().map(|n| n % 120);
        let row = reds.iter().map(|n| n / 120).sum::<usize>() / reds.len();
        (reds.len(), columns().max().unwrap() - columns().min().unwrap(), row)
    });
    assert!(start.1 < rising.1 && rising.1 < falling.1, "they scatter");
    assert!(
        rising.2 < start.2 && start.2 < falling.2 && falling.2 < fading.2,
        "they rise and fall"
    );
    assert!(2 * fading.0 < falling.0, "they fade");
    engine.set_clock(51.0);
    assert!(engine.snapshot(&camera).unwrap().0 == before);
}
