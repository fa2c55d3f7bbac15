//! The player against brute-force collision, and the promises of the controls.

use farfield_game::*;
use farfield_storage::{BlockPos, Class};
use fastrand::Rng;
use glam::{DVec3, I64Vec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

fn solid_where(is_solid: impl Fn(I64Vec3) -> bool) -> impl Blocks {
    move |block: BlockPos| is_solid(block.0).then_some(Class::Opaque)
}

/// Scattered blocks of every class, the same around any `origin`.
fn scatter(origin: I64Vec3, seed: u64, percent: u64) -> impl Blocks {
    move |block: BlockPos| {
        let place = (block.0 - origin).dot(I64Vec3::new(1, 1 << 20, 1 << 40)) as u64;
        let mut rng = Rng::with_seed(place.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ seed);
        (rng.u64(..100) < percent).then(|| Class::ALL[rng.usize(..4)])
    }
}

/// Whether any solid block near the box overlaps it by more than `f64` can misplace it.
fn is_inside(feet: DVec3, blocks: &mut impl Blocks) -> bool {
    let base = feet.floor();
    let [low, high] = [[-0.3, 0.0, -0.3], [0.3, 1.8, 0.3]].map(|c| feet - base + DVec3::from(c));
    (0..125).map(|n| I64Vec3::new(n % 5, n / 5 % 5, n / 25) - 2).any(|step| {
        let overlap = high.min(step.as_dvec3() + 1.0) - low.max(step.as_dvec3());
        let class = blocks(BlockPos(base.as_i64vec3() + step));
        overlap.min_element() > 4e-7 && class.is_some_and(|class| class != Class::Liquid)
    })
}

/// Every step of a random game around `origin`, relative to it.
fn wander(origin: I64Vec3, seed: u64) -> Vec<I64Vec3> {
    let (mut rng, blocks) =
        (Rng::with_seed(seed), &mut scatter(origin, seed, [2, 10, 25][seed as usize % 3]));
    let mut player = Player::new(origin.as_dvec3() + 0.5, blocks).unwrap();
    let mut path = Vec::new();
    for _ in 0..40 {
        let mut signed = || rng.f64() * 2.0 - 1.0;
        let (forward, ahead, right) =
            (DVec3::new(signed(), signed(), signed()), signed(), signed());
        let intent = Intent { ahead, right, jump: rng.bool(), shift: rng.bool() };
        player.flying = rng.bool();
        player.set_flight_speed(2_f64.powf(14.0 * rng.f64()));
        for _ in 0..rng.usize(1..30) {
            player.step(intent, forward.normalize(), blocks);
            assert!(!is_inside(player.feet(), blocks), "seed {seed} at {origin}: {player:?}");
            path.push(((player.feet() - origin.as_dvec3()) * 1e6).round().as_i64vec3());
        }
    }
    path
}

#[test]
fn the_player_never_ends_inside_a_block_and_moves_alike_in_every_octant_and_at_1e9() {
    for seed in 0..24 {
        let path = wander(I64Vec3::ZERO, seed);
        assert!(path.iter().any(|at| at.abs().max_element() > 3_000_000), "seed {seed} sat still");
        for octant in 0..8 {
            let signs = I64Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { -1 } else { 1 }));
            for reach in [1_000, 1_000_000_000] {
                assert!(wander(signs * reach, seed) == path, "seed {seed} at {}", signs * reach);
            }
        }
    }
}

#[test]
fn the_fastest_flight_does_not_tunnel_through_a_thin_shell() {
    let (mut rng, blocks) =
        (Rng::with_seed(1), &mut solid_where(|at| at.abs().max_element() == 200));
    for _ in 0..50 {
        let mut player = Player::new(DVec3::ZERO, blocks).unwrap();
        player.flying = true;
        player.set_flight_speed(f64::INFINITY);
        let forward = (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5).normalize();
        (0..4)
            .for_each(|_| player.step(Intent { ahead: 1.0, ..Intent::default() }, forward, blocks));
        assert!((196.0..200.0).contains(&player.feet().abs().max_element()), "{player:?}");
    }
}

fn game_at(feet: [f64; 3], forward: DVec3, blocks: &mut impl Blocks) -> Game {
    Game::new(Player::new(feet.into(), blocks).unwrap(), forward)
}

fn run(
    game: &mut Game,
    keys: &[KeyCode],
    seconds: u32,
    rate: u32,
    blocks: &mut impl Blocks,
) -> DVec3 {
    keys.iter().for_each(|key| assert_eq!(game.key(*key, true), None));
    (0..seconds * rate).for_each(|_| game.advance(1.0 / f64::from(rate), blocks));
    game.release_keys();
    game.player.feet()
}

#[test]
fn a_jump_clears_one_block_and_never_two_at_any_frame_rate() {
    for rate in [1, 7, 30, 60, 144, 1000] {
        for (wall, reached) in [(1, 1.0), (2, 0.0)] {
            let blocks = &mut solid_where(|at| at.y < if at.x >= 3 { wall } else { 0 });
            let mut game = game_at([0.5, 0.0, 0.5], DVec3::X, blocks);
            run(&mut game, &[KeyCode::KeyW, KeyCode::Space], 4, rate, blocks);
            let feet = run(&mut game, &[], 1, rate, blocks);
            assert_eq!((feet.y, feet.x > 3.0), (reached, wall == 1), "{rate} frames a second");
        }
    }
}

#[test]
fn a_fall_lands_flush_and_a_wall_is_slid_along() {
    let blocks = &mut solid_where(|at| at.y < -7 || at.x < -2);
    let mut game = game_at([0.5, 300.123, 0.5], DVec3::new(-1.0, 0.0, -1.0), blocks);
    assert_eq!(run(&mut game, &[], 8, 50, blocks), DVec3::new(0.5, -7.0, 0.5));
    assert!(game.player.is_on_ground());
    let walked = run(&mut game, &[KeyCode::KeyW], 2, 50, blocks);
    assert!(walked.x == -1.7 && (walked.z - 0.5 + 8.6 / 2_f64.sqrt()).abs() < 0.1, "{walked}");
    let sprinted = run(&mut game, &[KeyCode::KeyW, KeyCode::ShiftLeft], 2, 50, blocks);
    assert!((walked.z - sprinted.z - 14.0 / 2_f64.sqrt()).abs() < 0.1, "{sprinted}");
}

#[test]
fn the_camera_glides_between_steps() {
    let blocks = &mut solid_where(|at| at.y < 0);
    let mut game = game_at([0.0; 3], DVec3::X, blocks);
    game.key(KeyCode::KeyW, true);
    game.advance(0.1, blocks);
    for _ in 0..100 {
        let before = game.pose().eye;
        game.advance(0.001, blocks);
        assert!((game.pose().eye - before).abs_diff_eq(DVec3::X * 0.0043, 1e-5));
        assert_eq!(before.y, 1.62);
    }
}

#[test]
fn a_swimmer_sinks_slowly_rises_and_climbs_out() {
    let blocks = &mut |BlockPos(at)| match (at.x, at.y) {
        (5.., ..1) => Some(Class::Opaque),
        (_, ..0) => Some(Class::Liquid),
        _ => None,
    };
    let mut game = game_at([0.5, -2.0, 0.5], DVec3::X, blocks);
    assert!((-5.1..-4.5).contains(&run(&mut game, &[], 3, 60, blocks).y));
    assert!(run(&mut game, &[KeyCode::Space], 3, 60, blocks).y > -1.0);
    run(&mut game, &[KeyCode::Space, KeyCode::KeyW], 4, 60, blocks);
    assert_eq!(run(&mut game, &[], 1, 60, blocks).y, 1.0);
}

#[test]
fn a_player_who_falls_out_of_the_world_is_put_back() {
    let blocks = &mut solid_where(|at| at == I64Vec3::ZERO);
    let mut game = game_at([9.0, 0.0, 9.0], DVec3::X, blocks);
    game.set_respawn(DVec3::new(0.5, 0.25, 0.5), -64.0);
    assert_eq!(run(&mut game, &[], 4, 60, blocks), DVec3::new(0.5, 1.0, 0.5));
}

#[test]
fn a_block_is_placed_against_the_face_unless_the_player_is_there() {
    let blocks = &mut solid_where(|at| at.y < 0);
    let ahead = game_at([0.5, 0.0, 0.5], DVec3::new(-2.0, -1.62, 0.0), blocks);
    let clicks = [MouseButton::Left, MouseButton::Right];
    let wanted =
        [EditRequest::Break(BlockPos::new(-2, -1, 0)), EditRequest::Place(BlockPos::new(-2, 0, 0))];
    assert_eq!(clicks.map(|button| ahead.click(button, blocks)), wanted.map(Some));
    let down = game_at([0.5, 0.0, 0.5], DVec3::NEG_Y, blocks);
    let wanted = [Some(EditRequest::Break(BlockPos::new(0, -1, 0))), None];
    assert_eq!(clicks.map(|button| down.click(button, blocks)), wanted);
}

#[test]
fn keys_count_once_even_when_tapped_between_steps() {
    let blocks = &mut solid_where(|at| at.y < 0);
    let mut game = game_at([0.0; 3], DVec3::X, blocks);
    game.advance(0.1, blocks);
    assert_eq!([true, false].map(|down| game.key(KeyCode::Space, down)), [None; 2]);
    game.advance(0.2, blocks);
    assert!(game.player.feet().y > 1.0);
    let repeats = [true, true].map(|down| game.key(KeyCode::F3, down));
    assert_eq!(repeats, [Some(Command::ToggleOverlay), None]);
    assert_eq!([true, false].map(|down| game.key(KeyCode::KeyQ, down)), [None; 2]);
    game.key(KeyCode::ControlLeft, true);
    assert_eq!(game.key(KeyCode::KeyQ, true), Some(Command::Quit));
}

/// The nearest solid block in which the ray has any length, by trying them all.
fn brute_pick(
    eye: DVec3,
    direction: DVec3,
    blocks: &mut impl Blocks,
) -> Option<(f64, BlockPos, DVec3)> {
    let (base, direction) = (eye.floor(), direction.normalize());
    let steps = (0..19 * 19 * 19).map(|n| I64Vec3::new(n % 19, n / 19 % 19, n / 361) - 9);
    let hits = steps.filter(|step| *step != I64Vec3::ZERO).filter_map(|step| {
        let (mut enter, mut leave) = (DVec3::NEG_INFINITY, DVec3::INFINITY);
        for axis in 0..3 {
            let [a, b] = [0, 1]
                .map(|side| ((step[axis] + side) as f64 - (eye - base)[axis]) / direction[axis]);
            if direction[axis] != 0.0 {
                (enter[axis], leave[axis]) = (a.min(b), a.max(b));
            } else if step[axis] != 0 {
                return None;
            }
        }
        let (block, distance) = (BlockPos(base.as_i64vec3() + step), enter.max_element());
        let is_hit = leave.min_element() > distance && (0.0..=REACH_BLOCKS).contains(&distance);
        (is_hit && blocks(block).is_some_and(|c| c != Class::Liquid))
            .then_some((distance, block, enter))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn random_axis_aligned_and_on_boundary_rays_equal_brute_force() {
    let (mut rng, mut hits) = (Rng::with_seed(18), 0);
    for n in 0..6000 {
        let origin = I64Vec3::from(
            [0; 3].map(|_| rng.choice([0, -1, -33, 1_000_000_000, -1_000_000_000]).unwrap()),
        );
        let within = [0; 3].map(|_| [0.0, 0.5, rng.f64()][rng.usize(..3)]);
        let way =
            [0; 3].map(|_| if n % 2 == 0 { rng.f64() - 0.5 } else { f64::from(rng.i8(-1..=1)) });
        let (eye, direction) = (origin.as_dvec3() + DVec3::from(within), DVec3::from(way));
        let blocks = &mut scatter(origin, n, 12);
        let found = pick(eye, direction, blocks);
        let wanted = direction.try_normalize().and_then(|_| brute_pick(eye, direction, blocks));
        assert_eq!(found.map(|p| p.block), wanted.map(|w| w.1), "from {eye} along {direction}");
        if let (Some(found), Some((distance, _, enter))) = (found, wanted) {
            assert!((found.distance_blocks - distance).abs() < 1e-9);
            assert_eq!(enter[found.facing.axis() as usize], distance);
            assert!(found.facing.normal().as_dvec3().dot(direction) < 0.0);
            hits += 1;
        }
    }
    assert!((2000..5000).contains(&hits), "{hits}");
}
