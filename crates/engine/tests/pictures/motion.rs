//! Antialiasing and fades: a moving picture is steady, and shows nothing that has gone.

use farfield_engine::{Camera, Engine, Picture};
use farfield_storage::{BlockBox, BlockPos, Class, Material, Srgb, WorldBuilder};
use glam::DVec3;

use crate::rig::*;

const TOWN: &str = "off=none camera=40,25,52 look-at=0,0,0";

fn next_frame(engine: &mut Engine, camera: &Camera) -> Picture {
    engine.draw(camera).unwrap();
    engine.last_picture().unwrap().unwrap()
}

/// The share of the pixels whose colour none of the nine around them comes near, in any of `right`.
fn ghostly(got: &Picture, right: &[Picture]) -> f64 {
    let [width, height] = got.size.map(|side| side as usize);
    share((0..width * height).map(|n| {
        let rows = (n / width).saturating_sub(1)..(n / width + 2).min(height);
        let columns = (n % width).saturating_sub(1)..(n % width + 2).min(width);
        let around = || {
            let row = |y: usize| right.iter().map(move |one| &one.colours[y * width..]);
            rows.clone().flat_map(row).flat_map(|row| &row[columns.clone()])
        };
        (0..3).any(|channel| {
            let own = i32::from(got.colours[n][channel]);
            let apart = || around().map(|colour| i32::from(colour[channel]) - own);
            apart().all(|by| by > 12) || apart().all(|by| by < -12)
        })
    }))
}

#[test]
fn a_still_and_a_moving_picture_are_near_the_mean_of_many_samples_and_keep_their_depths() {
    let (mut engine, end) = engine(&bricks(0, &town(2)), TOWN);
    let still = shoot(&mut engine, &end).0;
    assert!(still == engine.picture(&end).unwrap().0, "it does not repeat");
    let (truth, plain) =
        (engine.sampled_picture(&end, 32).unwrap().0, engine.snapshot(&end).unwrap().0);
    for left in (1..12).rev() {
        engine.draw(&Camera { eye: end.eye + 0.11 * f64::from(left) * DVec3::X, ..end }).unwrap();
    }
    let moving = next_frame(&mut engine, &end);
    let [plain_gap, still_gap, moving_gap] =
        [&plain, &still, &moving].map(|one| mean_gap(one, &truth));
    assert!(
        still_gap < 0.4 * plain_gap && moving_gap < 0.7 * plain_gap,
        "{plain_gap} {still_gap} {moving_gap}"
    );
    assert!(still.distances == plain.distances && moving.distances == plain.distances);
}

#[test]
fn no_ghost_is_left_by_an_edit_a_turn_a_teleport_or_debris() {
    let tower = ([8, -4, 14], [16, 14, 22], RED);
    let [with, without] = [vec![tower], vec![]].map(|more| bricks(0, &[town(2), more].concat()));
    let (mut engine, start) = engine(&with, TOWN);
    let turned = aim(start.eye, start.forward + DVec3::new(0.4, 0.0, -0.3), 70.0);
    let moved = Camera { eye: start.eye + DVec3::new(-31.0, 6.0, 9.0), ..start };
    for (change, camera) in [start, turned, moved, start].into_iter().enumerate() {
        shoot(&mut engine, &start);
        if change == 0 {
            let [min, max] = [tower.0, tower.1].map(|[x, y, z]| BlockPos::new(x, y, z));
            engine.set_source(without.clone(), BlockBox::new(min, max));
        } else if change == 3 {
            engine.shatter(BlockPos::containing(start.eye + 5.0 * start.forward), GREEN);
            engine.set_clock(0.2);
            assert!(ghostly(&next_frame(&mut engine, &camera), &[render(&without, TOWN)]) > 0.004);
            engine.set_clock(5.0);
        }
        let first = next_frame(&mut engine, &camera);
        // Where history is dropped, a pixel is as it would be without antialiasing.
        let right = [engine.picture(&camera), engine.snapshot(&camera)].map(|one| one.unwrap().0);
        let ghostly = ghostly(&first, &right);
        assert!(ghostly < 0.002, "change {change}: {ghostly}");
    }
}

/// Whether the points `from` + t `along`, for t from 0 to `end`, pass through `blocks`.
fn passes_through(blocks: BlockBox, from: DVec3, along: DVec3, end: f64) -> bool {
    let [low, high] = [blocks.min, blocks.max].map(|corner| (corner.0.as_dvec3() - from) / along);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(end)
}

#[test]
fn any_number_of_edits_drop_the_history_of_their_own_pixels_and_shadows_alone() {
    let town = bricks(0, &town(2));
    let (mut engine, camera) = engine(&town, &format!("{TOWN} size=240x180 sun=1,2,1"));
    // The blocks stay as they are, so these frames differ only in the history that they keep.
    let mut frame_after = |edits: &[BlockBox]| {
        shoot(&mut engine, &camera);
        edits.iter().for_each(|&edit| engine.set_source(town.clone(), edit));
        next_frame(&mut engine, &camera)
    };
    let block = |x, z| BlockBox::new(BlockPos::new(x, -4, z), BlockPos::new(x + 1, -3, z + 1));
    let (kept, dropped) = (frame_after(&[]), frame_after(&[block(0, 0).grown(200)]));
    let rays = rays(&camera, kept.size);

    let pair = vec![block(-30, 30).grown(4), block(30, -10).grown(4)];
    let rows = (-50..50).flat_map(|n| [block(n, -20), block(n, 35), block(-25, n), block(30, n)]);
    for edits in [pair, rows.collect()] {
        let got = frame_after(&edits);
        let is_reached = |n: usize, margin_blocks| {
            let blocks = f64::from(kept.distances[n]).min(1e6);
            let surface = camera.eye + rays[n] * blocks;
            edits.iter().map(|edit| edit.grown(margin_blocks)).any(|edit| {
                passes_through(edit, camera.eye, rays[n], blocks)
                    || passes_through(edit, surface, DVec3::new(1.0, 2.0, 1.0), 1e6)
            })
        };
        let telling = || (0..rays.len()).filter(|&n| gap(kept.colours[n], dropped.colours[n]) > 2);
        let shows = |right: &Picture, n: usize| gap(got.colours[n], right.colours[n]) <= 1;
        let near = share(telling().filter(|&n| is_reached(n, 0)).map(|n| shows(&dropped, n)));
        let far = share(telling().filter(|&n| !is_reached(n, 4)).map(|n| shows(&kept, n)));
        assert!(near > 0.99 && far > 0.99, "{} edits: {near}, {far}", edits.len());
    }
}

#[test]
fn a_change_of_level_is_spread_over_frames_without_a_hole_and_ends_as_it_would_have() {
    let view =
        "size=128x72 lod-pixels=12 distance=4096 hysteresis=0 fog-colour=ff00ff fog=4000,4096";
    let [faded, popped] = ["", "off=fade"].map(|off| {
        let (mut engine, camera) = engine(&builtin("terrain"), &format!("{view} {off}"));
        let mut frames = vec![shoot(&mut engine, &camera).0];
        let mut finer = engine.settings().clone();
        finer.lod_pixels = 8.0;
        engine.set_settings(finer).unwrap();
        let nodes = engine.settle_between_frames(&camera).unwrap().nodes_resident;
        frames.extend((0..10).map(|_| next_frame(&mut engine, &camera)));
        (frames, nodes, engine.residency().nodes_resident)
    });
    let worst = |frames: &[Picture]| {
        frames.windows(2).map(|two| mean_gap(&two[0], &two[1])).fold(0.0, f64::max)
    };
    assert!(worst(&faded.0) < 0.5 * worst(&popped.0), "{} {}", worst(&faded.0), worst(&popped.0));
    assert!(faded.1 > popped.1 && faded.2 == popped.2, "both meshes are held, and then one");
    assert_same(&faded.0[10], &popped.0[10], "at the end");

    let is_sky = |[red, green, _]: [u8; 3]| red > 200 && green < 40;
    for frame in &faded.0[1..] {
        assert!(frame.distances == popped.0[10].distances);
        let was_or_is_sky = |n: usize| [0, 10].iter().any(|&end| is_sky(popped.0[end].colours[n]));
        assert!((0..frame.colours.len()).all(|n| !is_sky(frame.colours[n]) || was_or_is_sky(n)));
    }
}

#[test]
fn after_a_rehearsal_a_flight_binds_no_new_pipeline_and_its_picture_is_the_same() {
    let source = farfield_terrain::builtin("terrain", 0, false).unwrap();
    let fly = |rehearses: bool| {
        let gpu = gpu();
        let (mut engine, mut camera) =
            engine_on(&gpu, &source, "size=64x36 distance=1024 off=none").unwrap();
        if rehearses {
            engine.rehearse(&pool()).unwrap();
        }
        engine.settle(&camera, |_| {}).unwrap();
        let (picture, before) = (engine.picture(&camera).unwrap().0, gpu.used_pipelines());
        for _ in 0..6 {
            camera.eye += 16.0 * camera.forward;
            engine.settle_between_frames(&camera).unwrap();
            engine.draw(&camera).unwrap();
        }
        engine.flush().unwrap();
        (picture, gpu.used_pipelines() - before)
    };
    let [(plain, late), (rehearsed, still_late)] = [false, true].map(fly);
    assert!(late > 0 && still_late == 0, "{late} and {still_late}");
    assert!(plain == rehearsed, "{} of the pixels are equal", alike(&plain, &rehearsed, 0));
}

#[test]
fn the_marks_on_a_pane_do_not_smear_in_a_sidestep() {
    let mut table = materials();
    let pane = Material::new("pane", Class::Glass, Srgb::hex(0xc0e0f0)).textured("glass");
    let (pane, mut builder) = (table.add(pane).unwrap(), WorldBuilder::default());
    for (z, reach, material) in [(-80, 70, RED), (-6, 8, pane)] {
        let (min, max) = (BlockPos::new(-reach, -reach, z), BlockPos::new(reach, reach, z + 1));
        builder.fill(BlockBox::new(min, max), |_| material);
    }
    let world: Source = std::sync::Arc::new(builder.finish(table));
    let (mut engine, end) =
        engine(&world, "off=none camera=0,0,0 look-at=0,0,-1 fov=40 distance=300");
    let still = shoot(&mut engine, &end).0;
    for left in (1..8).rev() {
        engine.draw(&Camera { eye: end.eye + 0.3 * f64::from(left) * DVec3::X, ..end }).unwrap();
    }
    let moving = next_frame(&mut engine, &end);
    let contrast = |picture: &Picture| -> f64 {
        picture.colours.windows(2).map(|pair| f64::from(gap(pair[0], pair[1]))).sum()
    };
    assert!(
        contrast(&moving) > 0.9 * contrast(&still),
        "{} {}",
        contrast(&moving),
        contrast(&still)
    );
    assert!(alike(&moving, &still, 12) > 0.85, "{}", alike(&moving, &still, 12));
}
