//! What the default rule promises of coarse levels, on random shapes, and the tiling of a world.

use std::collections::HashMap;
use std::sync::Arc;

use farfield_storage::*;
use fastrand::Rng;
use glam::{DVec3, I64Vec3, IVec3, Vec3};

const RED: MaterialId = MaterialId(1);
const BLUE: MaterialId = MaterialId(2);
const GREY: MaterialId = MaterialId(3);
const WATER: MaterialId = MaterialId(4);
const AIR: MaterialId = MaterialId::AIR;

fn world_by(
    rule: Downsample,
    [min, max]: [[i64; 3]; 2],
    block: impl Fn(I64Vec3) -> MaterialId,
) -> MemoryWorld {
    let (mut materials, mut builder) = (MaterialTable::default(), WorldBuilder::default());
    for (rgb, class) in [
        (0xff0000, Class::Opaque),
        (0x0000ff, Class::Opaque),
        (0x808080, Class::Opaque),
        (0x35699a, Class::Liquid),
    ] {
        materials.add(Material::new(format!("{rgb:x}"), class, Srgb::hex(rgb))).unwrap();
    }
    builder.fill(BlockBox::new(BlockPos(min.into()), BlockPos(max.into())), |at| block(at.0));
    builder.rule = rule;
    builder.finish(materials)
}

fn world(bounds: [[i64; 3]; 2], block: impl Fn(I64Vec3) -> MaterialId) -> MemoryWorld {
    world_by(Downsample::Coverage, bounds, block)
}

/// One level of a source, by cell.
fn level(source: &dyn VoxelSource, level: u8) -> impl FnMut(I64Vec3) -> MaterialId {
    let mut known = HashMap::new();
    move |cell| {
        let (key, cell) = BlockPos(cell << level).locate(level);
        known.entry(key).or_insert_with(|| source.node(key).chunk.cells())[cell]
    }
}

/// The first cell that is not air, from `start` in steps, within 200 of them.
fn first(
    cells: &mut impl FnMut(I64Vec3) -> MaterialId,
    start: I64Vec3,
    step: I64Vec3,
) -> Option<(I64Vec3, MaterialId)> {
    (0..200).map(|n| start + n * step).map(|at| (at, cells(at))).find(|(_, id)| *id != AIR)
}

fn direction(rng: &mut Rng) -> DVec3 {
    DVec3::from([0; 3].map(|_| rng.f64() - 0.5)).normalize()
}

/// The share of rays that get through a random thin shell or plate, at each of levels 1 to 4.
fn leaks(rule: Downsample, seed: u64) -> [f64; 4] {
    const RADIUS: f64 = 72.0;
    let mut rng = Rng::with_seed(seed);
    let (centre, is_shell) = (40.0 * direction(&mut rng), seed.is_multiple_of(3));
    let exact = DVec3::from([0; 3].map(|_| f64::from(rng.i8(-2..=2)))).normalize_or(DVec3::Y);
    let normal = if seed % 3 == 1 { exact } else { direction(&mut rng) };
    let blocks = *rng.choice(&[1.0, 1.0, 1.5, 2.0, 3.0]).unwrap();
    let is_in = |at: DVec3| match is_shell {
        // The thinnest that is closed: a block along the axis that it is most across.
        true => (0.0..blocks * at.normalize_or(DVec3::X).abs().max_element())
            .contains(&(RADIUS - at.length())),
        false => {
            (0.0..blocks * normal.abs().max_element()).contains(&at.dot(normal))
                && at.length() < RADIUS
        }
    };
    let bounds = [-RADIUS - 1.0, RADIUS + 1.0].map(|side| (centre + side).as_i64vec3().to_array());
    let world =
        world_by(rule, bounds, |at| if is_in(at.as_dvec3() + 0.5 - centre) { RED } else { AIR });
    [1, 2, 3, 4].map(|n| {
        let (mut cells, width) = (level(&world, n), f64::from(1 << n));
        let passes = |_: &i32| {
            let (any, spot) = (direction(&mut rng), direction(&mut rng).reject_from(normal));
            let (ray, spot) = match is_shell {
                true => (any, any * RADIUS),
                false => ((normal + 0.8 * any).normalize(), spot * (RADIUS - 3.0 * width)),
            };
            // A ray must meet the surface within about a cell of its place.
            let way =
                (-300..300).map(|step| spot + ray * f64::from(step) / 100.0 * (width + blocks));
            way.into_iter().all(|at| cells(((centre + at) / width).floor().as_i64vec3()) == AIR)
        };
        (0..400).filter(passes).count() as f64 / 400.0
    })
}

#[test]
fn a_thin_surface_stays_closed_at_any_angle_and_offset() {
    let seeds = 0..60;
    let worst = |rule, seed| (leaks(rule, seed).into_iter().fold(0.0, f64::max), seed);
    let open = Vec::from_iter(
        seeds.map(|seed| worst(Downsample::Coverage, seed)).filter(|one| one.0 > 0.02),
    );
    assert_eq!(open, []);
    assert!((0..6).any(|seed| worst(Downsample::Majority, seed).0 > 0.3));
}

#[test]
fn ground_keeps_its_height_and_its_cover_through_the_levels() {
    for slope in [0.03, 0.3, 1.0] {
        let height =
            |x: f64, z: f64| 70.0 + slope * 0.4 * (x - 64.0 + 0.6 * z) + 3.0 * (z / 9.0).sin();
        let world = world([[0, -64, 0], [192, 200, 128]], |at| {
            match height(at.x as f64, at.z as f64) - at.y as f64 {
                ..0.5 => AIR,
                ..2.5 => RED,
                _ => GREY,
            }
        });
        for n in 1..=4 {
            let (mut cells, width, mut errors) = (level(&world, n), f64::from(1 << n), Vec::new());
            for (x, z) in (1..(192 >> n) - 1).flat_map(|x| (1..(128 >> n) - 1).map(move |z| (x, z)))
            {
                let (top, id) =
                    first(&mut cells, I64Vec3::new(x, 200 >> n, z), -I64Vec3::Y).unwrap();
                errors.push(
                    (top.y + 1) as f64
                        - height((x as f64 + 0.5) * width, (z as f64 + 0.5) * width) / width,
                );
                let light = Vec3::from(world.materials().get(id).unwrap().colour.to_linear());
                assert!(light.abs_diff_eq(Vec3::X, 0.05), "slope {slope}, level {n}: {light}");
            }
            let mean = errors.iter().sum::<f64>() / errors.len() as f64;
            // Level ground rounds the same way everywhere, so its errors do not cancel.
            assert!(
                mean.abs() < if slope < 0.1 { 0.67 } else { 0.35 }
                    && errors.iter().all(|cells| cells.abs() < 1.3),
                "slope {slope}, level {n}: {mean}"
            );
        }
    }
}

#[test]
fn a_lone_block_and_a_pole_do_not_grow_but_a_trunk_stays_under_its_crown() {
    let world = world([[-64, -64, -64], [64, 64, 64]], |at| match at.to_array() {
        [_, ..0, _] => GREY,
        [-40, 30, 9] | [9, _, -41] => RED,
        [21, ..24, 21] | [13..29, 24..32, 13..29] => BLUE,
        [-21..-19, ..24, 20..22] | [-29..-13, 24..32, 13..29] => BLUE,
        _ => AIR,
    });
    for n in 1..=3 {
        let mut cells = level(&world, n);
        let mut at = |block: [i64; 3]| cells(I64Vec3::from(block) >> n);
        assert_eq!([at([-40, 30, 9]), at([9, 40, -41])], [AIR; 2]);
        assert!((0..32).all(|y| at([21, y, 21]) == BLUE && at([-21, y, 20]) == BLUE), "level {n}");
    }
}

#[test]
fn a_face_keeps_its_mean_colour_whatever_is_behind_it() {
    let mut rng = Rng::with_seed(4);
    for red_share in [1.0, 0.5, 0.25, 0.06] {
        let (front, noise) = (rng.i64(60..90), Vec::from_iter((0..1 << 16).map(|_| rng.f64())));
        let world = world([[0, 0, 0], [256, 256, front]], |at| match at.z + 1 == front {
            true if noise[(at.x * 256 + at.y) as usize] < red_share => RED,
            true => BLUE,
            false => GREY,
        });
        for n in 1..=4 {
            let (mut cells, inner) = (level(&world, n), 1..(256 >> n) - 1);
            let starts =
                inner.clone().flat_map(|x| inner.clone().map(move |y| I64Vec3::new(x, y, 96 >> n)));
            let seen =
                Vec::from_iter(starts.map(|at| first(&mut cells, at, -I64Vec3::Z).unwrap().1));
            let light = |id: &MaterialId| {
                Vec3::from(world.materials().get(*id).unwrap().colour.to_linear())
            };
            let mean = seen.iter().map(light).sum::<Vec3>() / seen.len() as f32;
            let right = Vec3::new(red_share as f32, 0.0, 1.0 - red_share as f32);
            // The two brightest blends of a channel are 0.145 apart.
            assert!(mean.abs_diff_eq(right, 0.075), "level {n}: {mean} for {right}");
        }
    }
}

#[test]
fn a_sea_has_its_true_height_and_depth_at_every_level() {
    for (surface, depth) in [(63, 2), (64, 1), (65, 8), (-7, 3), (33, 20), (1, 50)] {
        let world = world([[0, -128, 0], [128, surface, 128]], |at| {
            if at.y < surface - depth { GREY } else { WATER }
        });
        for n in 1..=6 {
            let mut cells = level(&world, n);
            let (top, id) = first(&mut cells, I64Vec3::new(64, 100, 64) >> n, -I64Vec3::Y).unwrap();
            let found = world.materials().get(id).unwrap().surface.unwrap();
            assert_eq!(
                (found.liquid, i64::from(found.y), i64::from(found.depth_blocks)),
                (WATER, surface, depth.min(32))
            );
            assert_eq!(top.y, (surface - 1) >> n);
            assert!(
                (1..=64).any(|down| cells(top - down * I64Vec3::Y) == GREY),
                "no bed at level {n}"
            );
        }
    }
}

#[test]
fn a_registered_rule_makes_the_levels() {
    struct Corner;
    impl CustomDownsample for Corner {
        fn name(&self) -> &'static str {
            "corner"
        }

        fn cells(&self, family: &Family<'_>) -> Cells {
            Cells::from_fn(|cell| {
                let fine = 2 * cell.to_ivec3();
                family.chunk(fine >> 5).unwrap().material(CellPos::checked(fine & 31).unwrap())
            })
        }
    }
    let world = world_by(Downsample::register(&Corner), [[0; 3], [64; 3]], |at| {
        [RED, BLUE][(at.x % 8).min(1) as usize]
    });
    assert_eq!([0, 1, 2].map(|x| level(&world, 2)(I64Vec3::X * x)), [RED, BLUE, RED]);
}

#[test]
fn a_tiled_world_repeats_by_powers_of_two_and_has_ground_at_every_level() {
    let mut rng = Rng::with_seed(8);
    for (min, size, period) in [
        ([-20, 3, 7], [100, 40, 64], [128, 64]),
        ([5, -9, -3], [6, 9, 13], [8, 16]),
        ([0; 3], [128, 30, 128], [128; 2]),
    ] {
        let (min, size) = (I64Vec3::from(min), I64Vec3::from(size));
        let block = move |at: I64Vec3| match (at - min).cmplt(size).all() && at.y >= min.y {
            true if at.y == min.y || at == min + size - 1 => GREY,
            true => [RED, BLUE, AIR][(at.x * at.x + 7 * at.y + at.z).rem_euclid(3) as usize],
            false => AIR,
        };
        let tiled = Tiled::new(Arc::new(world([min.into(), (min + size).into()], block))).unwrap();
        let mut blocks = level(&tiled, 0);
        for _ in 0..300 {
            let at = I64Vec3::new(rng.i64(-1 << 30..1 << 30), rng.i64(-12..50), rng.i64(-300..300));
            let home = min + (at - min).rem_euclid([period[0], 1 << 40, period[1]].into());
            assert_eq!(blocks(at), block(home), "{at}");
        }
        for n in 0..=NodeKey::MAX_LEVEL {
            let key = BlockPos(min + I64Vec3::X * rng.i64(0..1 << 30)).locate(n).0;
            let around: HashMap<_, _> = (0..27)
                .map(|k| IVec3::new(k % 3, k / 3 % 3, k / 9) - 1)
                .map(|step| (step, tiled.node(key.offset(step)).chunk))
                .collect();
            let node = tiled.node(key);
            assert!(
                node.chunk == Chunk::AIR || node.apron == Apron::gather(|step| &around[&step]),
                "{key}"
            );
            assert!(node.chunk == Chunk::AIR || tiled.fill(key) != Fill::Air);
            let columns =
                (0..32).map(|z| (0..32).fold(0, |row, y| row | node.chunk.occupied()[y][z]));
            let covered =
                columns.map(u32::count_ones).sum::<u32>() + around[&IVec3::Y].occupancy(key).0;
            let share = (size.x * size.z) as f64 / (period[0] * period[1]) as f64;
            assert!(n < 8 || f64::from(covered) >= 0.85 * 1024.0 * share, "{key}: {covered}");
        }
    }
}

/// The share of a square of columns of `level` in which anything lies, between two heights in blocks.
fn share_covered(source: &dyn VoxelSource, n: u8, side_cells: i64, [low, high]: [i64; 2]) -> f64 {
    let mut cells = level(source, n);
    let columns = (0..side_cells * side_cells).filter(|at| {
        (low >> n..=high >> n)
            .any(|y| cells(I64Vec3::new(at % side_cells, y, at / side_cells)) != AIR)
    });
    columns.count() as f64 / side_cells.pow(2) as f64
}

#[test]
fn a_crowd_of_small_things_keeps_the_share_of_the_view_that_it_covers() {
    for (spacing, height) in [(4, 1), (5, 2), (8, 2)] {
        let is_in = move |at: I64Vec3| at.x % spacing < height && at.z % spacing < height;
        let world =
            world([[0, 40, 0], [512, 40 + height, 512]], |at| if is_in(at) { RED } else { AIR });
        let truth = share_covered(&world, 0, 512, [40, 41]);
        for n in 2..=4 {
            let ratio = share_covered(&world, n, 512 >> n, [0, 63]) / truth;
            assert!((0.5..2.0).contains(&ratio), "every {spacing}, level {n}: {ratio}");
        }
    }
}

#[test]
fn distant_copies_cover_as_much_as_their_blocks_and_keep_their_colour() {
    let tiled = Tiled::new(Arc::new(world([[0, -20, 0], [68, 20, 68]], |_| RED))).unwrap();
    for n in 5..=NodeKey::MAX_LEVEL {
        let ratio = share_covered(&tiled, n, 32, [-20, 19]) / (68.0_f64 / 128.0).powi(2);
        assert!((0.7..1.3).contains(&ratio), "level {n}: {ratio}");
        let chunk = tiled.node(BlockPos::new(0, -1, 0).locate(n).0).chunk;
        for &id in chunk.materials_of(Class::Opaque) {
            let [red, green, blue] = tiled.materials().get(id).unwrap().colour.0;
            assert!(red > 230 && green == 0 && blue == 0, "level {n}: {red}");
        }
    }
}

#[test]
fn the_largest_whole_part_is_that_of_a_search_of_every_rectangle() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..12 {
        let (min, size) = ([rng.i64(-70..9), rng.i64(-70..9)], [rng.i64(1..90), rng.i64(1..90)]);
        let holes = [0; 3].map(|_| [0, 1].map(|n| min[n] + rng.i64(1..=size[n])));
        let has = |x: i64, z: i64| {
            !holes.contains(&[x, z])
                && (0..size[0]).contains(&(x - min[0]))
                && (0..size[1]).contains(&(z - min[1]))
        };
        let block =
            |at: I64Vec3| if has(at.x, at.z) && at.y == (at.x ^ at.z) & 63 { RED } else { AIR };
        let world = world([[min[0], 0, min[1]], [min[0] + size[0], 64, min[1] + size[1]]], block);
        let is_whole = |x: i64, z: i64, [wide, deep]: [i64; 2]| {
            has(x + wide - 1, z + deep - 1)
                && has(x, z)
                && !holes
                    .iter()
                    .any(|[a, b]| (x..x + wide).contains(a) && (z..z + deep).contains(b))
        };
        let fits = |sides: &[i64; 2]| {
            (0..size[0] * size[1])
                .any(|n| is_whole(min[0] + n % size[0], min[1] + n / size[0], *sides))
        };
        let largest =
            (0..49).map(|n| [1 << (n % 7), 1 << (n / 7)]).filter(fits).map(|[a, b]| a * b).max();
        let part = largest_whole_part(&world).unwrap();
        assert!(is_whole(part.min.0.x, part.min.0.z, [part.size().x, part.size().z]));
        assert_eq!(Some(part.size().x * part.size().z), largest);
    }
}

#[test]
fn a_mirrored_world_has_edges_that_meet_and_no_gap_at_any_level() {
    let mut rng = Rng::with_seed(3);
    for (min, size) in [([-21, 7], [150, 140]), ([5, -3], [6, 13])] {
        let block = |at: I64Vec3| match at.y - (at.x * 3 + at.z * 5).rem_euclid(7) {
            ..0 => [RED, BLUE][(at.x & 1) as usize],
            _ => AIR,
        };
        let source = Arc::new(world(
            [[min[0], -70, min[1]], [min[0] + size[0], 9, min[1] + size[1]]],
            block,
        ));
        let part = largest_whole_part(&*source).unwrap();
        let tiled = Tiled::mirrored(source, part).unwrap();
        let mut blocks = level(&tiled, 0);
        for _ in 0..300 {
            let at = I64Vec3::new(rng.i64(-1 << 30..1 << 30), rng.i64(-2..8), rng.i64(-300..300));
            let within = (at - part.min.0).rem_euclid(2 * part.size());
            let home = part.min.0 + within.min(2 * part.size() - 1 - within);
            assert_eq!(blocks(at), block(home.with_y(at.y)), "{at}");
        }
        for n in 0..=NodeKey::MAX_LEVEL {
            assert_eq!(share_covered(&tiled, n, 70, [-70, 8]), 1.0, "level {n}");
            let key =
                BlockPos::new(rng.i64(-999..999), rng.i64(-60..0), rng.i64(-999..999)).locate(n).0;
            let (node, steps) =
                (tiled.node(key), (0..27).map(|k| IVec3::new(k % 3, k / 3 % 3, k / 9) - 1));
            let around = HashMap::<_, _>::from_iter(
                steps.map(|step| (step, tiled.node(key.offset(step)).chunk)),
            );
            assert!(
                node.chunk == Chunk::AIR || node.apron == Apron::gather(|step| &around[&step]),
                "{key}"
            );
            assert!(node.chunk == Chunk::AIR || tiled.fill(key) != Fill::Air);
            assert!(node.chunk.is_all(Class::Opaque) || tiled.fill(key) != Fill::Solid);
        }
    }
}
