//! The ray marcher, against the CPU's ray cast and against the rasteriser.

use std::sync::Arc;

use farfield_engine::*;
use farfield_storage::{
    BlockBox, BlockPos, Class, Material, MaterialId, MaterialTable, Srgb, WorldBuilder,
};
use farfield_view::RayCaster;
use fastrand::Rng;
use glam::DVec3;

use crate::rig::*;

const RAYS: &str = "draw=ray-march size=96x72";
const AT_THE_LIMIT: i64 = BlockPos::LIMIT - 100;

/// Clumps of 3,000 opaque materials, at random.
fn confetti(shift: i64) -> Source {
    let (mut materials, mut rng) = (MaterialTable::default(), Rng::with_seed(5));
    for n in 0..3000 {
        materials
            .add(Material::new(n.to_string(), Class::Opaque, Srgb::hex(rng.u32(1..1 << 24))))
            .unwrap();
    }
    let mut builder = WorldBuilder::default();
    for _ in 0..400 {
        let low = BlockPos::new(rng.i64(-40..40), rng.i64(-40..40), rng.i64(-40..40));
        let (clump, kinds) = (BlockBox::new(low, low).grown(rng.i64(1..6)), rng.u16(1..=3000));
        let [min, max] = [clump.min, clump.max].map(|corner| BlockPos(corner.0 + shift));
        builder.fill(BlockBox::new(min, max), |_| MaterialId(rng.u16(1..=kinds)));
    }
    Arc::new(builder.finish(materials))
}

#[test]
fn every_ray_meets_the_block_that_the_cpu_finds_at_the_origin_and_at_the_limits() {
    for shift in [0, AT_THE_LIMIT, -AT_THE_LIMIT] {
        let (world, mut rng) = (confetti(shift), Rng::with_seed(1));
        let (mut engine, _) = engine(&world, &format!("{RAYS} view=albedo"));
        let mut caster = RayCaster::new(&*world);
        let mut agree = Vec::new();
        for _ in 0..8 {
            let outwards = random_direction(&mut rng);
            let camera = aim(shift as f64 + 80.0 * outwards, -outwards, 60.0);
            let (picture, stats) = shoot(&mut engine, &camera);
            assert_eq!((stats.residency.quads_resident, stats.exhausted_rays), (0, 0));
            for (n, ray) in rays(&camera, picture.size).into_iter().enumerate() {
                agree.push(match caster.cast(camera.eye, ray, 1e3) {
                    None => picture.distances[n].is_infinite(),
                    Some(hit) => {
                        let colour = world.materials().get(hit.material).unwrap().colour;
                        (f64::from(picture.distances[n]) / hit.distance_blocks - 1.0).abs() < 1e-5
                            && picture.colours[n] == colour.0
                    }
                });
            }
        }
        let share = share(agree);
        assert!(share > 0.9999, "{share} at {shift}");
    }
}

#[test]
fn no_ray_slips_through_a_shell_whose_blocks_meet_only_at_their_edges() {
    let mut builder = WorldBuilder::default();
    let origin = BlockPos::new(0, 0, 0);
    let on_shell = |block: BlockPos| if block.0.abs().element_sum() == 40 { RED } else { AIR };
    builder.fill(BlockBox::new(origin, origin).grown(41), on_shell);
    let world: Source = Arc::new(builder.finish(materials()));
    let (mut engine, _) = engine(&world, "draw=ray-march size=65x65 view=albedo");
    // From these eyes, whole rows of rays pass exactly through edges and corners.
    for eye in [DVec3::ZERO, DVec3::splat(0.5), DVec3::new(1.0, 0.5, -3.0)] {
        for direction in [DVec3::X, DVec3::NEG_Y, DVec3::ONE, DVec3::new(-1.0, 0.0, -1.0)] {
            let (picture, _) = shoot(&mut engine, &aim(eye, direction, 90.0));
            assert!(picture.distances.iter().all(|blocks| blocks.is_finite()), "{eye} {direction}");
        }
    }
}

#[test]
fn a_ray_that_runs_out_of_steps_is_counted_and_shown() {
    let tube = bricks(0, &[([0, 0, 0], [20_000, 3, 3], WHITE), ([0, 1, 1], [20_000, 2, 2], AIR)]);
    let (mut engine, _) = engine(&tube, "draw=ray-march size=9x9 view=albedo distance=30000");
    let (picture, stats) = shoot(&mut engine, &aim(DVec3::new(0.5, 1.5, 1.5), DVec3::X, 20.0));
    assert_eq!((stats.exhausted_rays, centre_colour(&picture)), (1, [255, 0, 255]));
    assert!((4096.0 / 81.0..100.0).contains(&stats.ray_steps), "{}", stats.ray_steps);
}

#[test]
fn leaves_water_and_glass_look_as_their_quads_do_from_air_water_and_rock() {
    let mut town = town(3);
    town.extend([
        ([-20, -4, -20], [20, 2, 20], WATER),
        ([-30, 0, 8], [-6, 9, 10], YELLOW_GLASS),
        ([-30, 0, 12], [-10, 12, 13], PINK_GLASS),
        ([4, 3, -9], [12, 8, 9], LEAVES),
        ([40, -4, 40], [50, 20, 50], RED),
    ]);
    let (world, gpu) = (bricks(0, &town), gpu());
    let options = "size=96x72 off=shadows,reflection,refraction draw=";
    let [(mut marcher, _), (mut rasteriser, _)] = ["ray-march", "indirect"]
        .map(|draw| engine_on(&gpu, &world, &format!("{options}{draw}")).unwrap());
    for eye in [[-9.3, 21.2, 33.1], [-12.4, -0.7, 3.3], [7.5, 5.4, 0.3], [45.2, 12.1, 44.7]] {
        let camera = aim(eye.into(), DVec3::new(0.0, 3.0, 0.0) - DVec3::from(eye), 70.0);
        let [got, right] = [&mut marcher, &mut rasteriser].map(|engine| shoot(engine, &camera).0);
        let share = alike(&got, &right, 4);
        assert!(share > 0.99, "{share} from {eye:?}");
    }
}

/// Frames in the middle of cross-fades, which overlap.
#[test]
fn each_pixel_of_a_cross_fade_shows_the_level_that_quads_show() {
    let fading = |draw: &str| {
        let options = format!(
            "size=96x54 lod-pixels=8 distance=4096 off=shadows,ao,visibility,smoothing draw={draw}"
        );
        let (mut engine, camera) = engine(&builtin("terrain"), &options);
        let before = shoot(&mut engine, &camera).0;
        for lod_pixels in [4.0, 2.0, 4.0] {
            let mut settings = engine.settings().clone();
            settings.lod_pixels = lod_pixels;
            engine.set_settings(settings).unwrap();
            engine.settle_between_frames(&camera).unwrap();
            (0..2).for_each(|_| engine.draw(&camera).unwrap());
        }
        let picture = engine.last_picture().unwrap().unwrap();
        let after = engine.snapshot(&camera).unwrap().0;
        assert!(alike(&picture, &before, 4) < 0.9 && alike(&picture, &after, 4) < 0.9);
        picture
    };
    let share = alike(&fading("ray-march"), &fading("indirect"), 4);
    assert!(share > 0.98, "{share}");
}

#[test]
fn an_engine_that_switches_to_rays_and_is_edited_draws_what_a_new_one_does() {
    let mut town = town(4);
    let (mut engine, camera) = engine(&bricks(0, &town), "size=96x72");
    let (rasterised, stats) = shoot(&mut engine, &camera);
    let (quads, mut rays) = (engine.settings().clone(), engine.settings().clone());
    rays.draw = DrawMode::RayMarch;
    engine.set_settings(rays).unwrap();
    let marched = shoot(&mut engine, &camera).1;
    assert!(stats.residency.shadow_bytes > 0 && stats.ray_steps == 0.0);
    assert!(marched.residency.shadow_bytes == 0 && marched.ray_steps > 1.0);

    engine.set_settings(quads.clone()).unwrap();
    assert_same(&shoot(&mut engine, &camera).0, &rasterised, "back to quads");
    let mut rays = quads;
    rays.draw = DrawMode::RayMarch;
    engine.set_settings(rays).unwrap();
    let unedited = shoot(&mut engine, &camera).0;
    town.push(([-9, -4, -9], [9, 9, 9], GREEN));
    let (edited, origin) = (bricks(0, &town), BlockPos::new(0, 0, 0));
    engine.set_source(Arc::clone(&edited), BlockBox::new(origin, origin).grown(9));
    let next_frame = engine.snapshot(&camera).unwrap().0;
    let fresh = shoot(&mut self::engine(&edited, RAYS).0, &camera).0;
    assert!(next_frame == fresh && next_frame != unedited);
}
