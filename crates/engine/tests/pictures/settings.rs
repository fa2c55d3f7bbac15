//! What a program may ask of an engine through its typed settings.

use farfield_engine::{Camera, Engine, Error, Settings};

use crate::rig::*;

#[test]
fn a_new_atlas_gives_the_picture_of_an_engine_that_began_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = folder.path().join("blocks.toml");
    std::fs::write(&blocks, "white = { all = 1 }").unwrap();
    let source = bricks(0, &[([-4; 3], [4; 3], WHITE)]);
    let (mut plain, camera) = engine(&source, "view=albedo");
    let (mut tiled, _) = engine(&source, &format!("view=albedo blocks={}", blocks.display()));
    let wanted = shoot(&mut tiled, &camera).0;
    assert!(shoot(&mut plain, &camera).0 != wanted);
    plain.set_settings(tiled.settings().clone()).unwrap();
    assert!(shoot(&mut plain, &camera).0 == wanted);
}

#[test]
fn typed_settings_and_cameras_have_limits_and_a_refusal_changes_nothing() {
    let (source, gpu) = (bricks(0, &[([-4; 3], [4; 3], WHITE)]), gpu());
    let (mut engine, camera) = engine_on(&gpu, &source, "view=albedo").unwrap();
    let (pool, before) =
        (farfield_engine::Pool::new(1.try_into().unwrap()).unwrap(), shoot(&mut engine, &camera).0);
    let changes: [fn(&mut Settings); 6] = [
        |settings| settings.size[0] = 0,
        |settings| settings.size[1] = 1 << 20,
        |settings| settings.distance_blocks = f64::NAN,
        |settings| settings.lod_pixels = -1.0,
        |settings| settings.sun *= 0.0,
        |settings| settings.fog_blocks = Some([9.0, 3.0]),
    ];
    for change in changes {
        let mut settings = engine.settings().clone();
        change(&mut settings);
        let new = Engine::new(&gpu, &pool, source.clone(), settings.clone());
        assert!(matches!(new, Err(Error::Usage(_))));
        assert!(matches!(engine.set_settings(settings), Err(Error::Usage(_))));
    }
    for wrong in [Camera { fov_degrees: 0.0, ..camera }, Camera { eye: camera.eye / 0.0, ..camera }]
    {
        assert!(matches!(engine.draw(&wrong), Err(Error::Usage(_))));
    }
    assert!(shoot(&mut engine, &camera).0 == before);
}

#[test]
fn frames_that_nobody_takes_do_not_pile_up() {
    let gpu = gpu();
    let source = bricks(0, &[([0; 3], [1; 3], WHITE)]);
    let (mut engine, camera) =
        engine_on(&gpu, &source, "view=albedo size=1x1 off=occlusion").unwrap();
    (0..1100).for_each(|_| engine.draw(&camera).unwrap());
    assert_eq!(std::iter::from_fn(|| engine.take_finished()).count(), 1024);
}
