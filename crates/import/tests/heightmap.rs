//! Heightmaps: their pixel formats, their shape at every level, and the promises of `fill`.

mod common;

use common::{assert_refused, assert_warns, figures, grey_png, open_bytes, options};
use farfield_import::Imported;
use farfield_storage::{
    Apron, BlockPos, CellPos, Chunk, Class, Downsample, Facing, Fill, MaterialId, NodeKey,
};
use fastrand::Rng;
use glam::IVec3;
use png::{BitDepth, ColorType};

fn map(size: [u32; 2], values: &[u16], cell_size: f64, height_scale: f64) -> Imported {
    let options = options(|o| (o.cell_size, o.height_scale) = (Some(cell_size), height_scale));
    open_bytes("map.png", &grey_png(size, values), &options).unwrap()
}

/// Hills with a little roughness, and some spikes and pits.
fn hills(rng: &mut Rng, [width, depth]: [u32; 2]) -> Vec<u16> {
    let value = |n: u32| match rng.u32(..400) {
        0 => 0,
        1 => 900,
        _ => {
            let (x, z) = (f64::from(n % width), f64::from(n / width));
            (400.0 + 300.0 * (x / 17.0).sin() * (z / 23.0).cos()) as u16 + rng.u16(..8)
        }
    };
    (0..width * depth).map(value).collect()
}

/// The materials of the column of cells at (`x`, `z`) in cells, from y = 0 to the first air.
fn column(world: &Imported, level: u8, x: i64, z: i64) -> Vec<MaterialId> {
    let (key, cell) = BlockPos::new(x << level, 0, z << level).locate(level);
    let [x, _, z] = cell.xyz();
    let chunks = (0..).map(|y| world.source.node(key.offset(IVec3::Y * y)).chunk);
    let cells =
        chunks.flat_map(|chunk| (0..32).map(move |y| chunk.material(CellPos::new(x, y, z))));
    cells.take_while(|id| *id != MaterialId::AIR).collect()
}

#[test]
fn every_grey_format_gives_the_same_heights() {
    let heights = |bytes: &[u8]| {
        let world = open_bytes("MAP.PNG", bytes, &options(|_| {})).unwrap();
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| column(&world, 0, x, z).len())
    };
    for (colour, greys, alphas) in [
        (ColorType::Grayscale, 1, 0),
        (ColorType::GrayscaleAlpha, 1, 1),
        (ColorType::Rgb, 3, 0),
        (ColorType::Rgba, 3, 1),
    ] {
        for (bits, values) in
            [(BitDepth::Eight, [0, 1, 33, 255]), (BitDepth::Sixteen, [0, 1, 255, 700])]
        {
            let samples = values.map(|value| [vec![value; greys], vec![u16::MAX; alphas]].concat());
            let skipped = usize::from(bits == BitDepth::Eight);
            let bytes = |sample: u16| sample.to_be_bytes().into_iter().skip(skipped);
            let data: Vec<_> = samples.concat().into_iter().flat_map(bytes).collect();
            let file = common::png([2, 2], (colour, bits), &[], &data);
            assert_eq!(heights(&file), values.map(usize::from), "{colour:?} {bits:?}");
        }
    }
    let palette = [[90; 3], [5; 3], [255, 0, 0]].concat();
    let indexed = |data| common::png([2, 2], (ColorType::Indexed, BitDepth::Eight), &palette, data);
    assert_eq!(heights(&indexed(&[0, 1, 1, 0])), [90, 5, 5, 90]);
    let photo = open_bytes("photo.png", &indexed(&[0, 2, 1, 0]), &options(|_| {}));
    assert_refused(photo, &["photo.png", "not a heightmap", "(1, 0)"]);
    let clear = common::png([1, 1], (ColorType::GrayscaleAlpha, BitDepth::Eight), &[], &[9, 0]);
    assert_warns(&open_bytes("a.png", &clear, &options(|_| {})).unwrap(), &["1 transparent pixel"]);
}

#[test]
fn full_detail_is_exact_and_the_coarse_cells_of_majority_are_rounded_means() {
    let (mut rng, size) = (Rng::with_seed(1), [70, 45]);
    let values = hills(&mut rng, size);
    let options = options(|o| o.downsample = Downsample::Majority);
    let world = open_bytes("map.png", &grey_png(size, &values), &options).unwrap();
    assert_eq!(figures(&world).voxels, values.iter().map(|&value| u64::from(value)).sum::<u64>());
    for level in (0..=NodeKey::MAX_LEVEL).flat_map(|level| [level; 12]) {
        let (x, z) = (rng.i64(0..70) >> level, rng.i64(0..45) >> level);
        let under = |n: &i64| (n % 70) >> level == x && (n / 70) >> level == z;
        let under: Vec<_> =
            (0..70 * 45).filter(under).map(|n| f64::from(values[n as usize])).collect();
        let cells = under.iter().sum::<f64>() / under.len() as f64 / f64::from(1 << level);
        let expected = if cells > 0.0 { cells.round().max(1.0) } else { 0.0 };
        assert_eq!(column(&world, level, x, z).len(), expected as usize, "{level} {x} {z}");
        assert!(column(&world, level, (69 >> level) + 1, z).is_empty());
    }
}

#[test]
fn a_thin_ridge_keeps_its_height_and_a_lone_spike_does_not_grow() {
    let top = |world: &Imported, level: u8, z: i64| {
        let columns = (0..128 >> level).map(|x| column(world, level, x, z >> level).len());
        columns.max().unwrap() << level
    };
    let on_a_plain = |is_high: &dyn Fn(u32, u32) -> bool| {
        let values = (0..128 * 128).map(|n| if is_high(n % 128, n / 128) { 96 } else { 16 });
        map([128, 128], &Vec::from_iter(values), 1.0, 1.0)
    };
    for (offset, slant) in [(40, 0), (41, 0), (20, 1), (23, 2)] {
        let ridge = on_a_plain(&|x, z| x == offset + z * slant / 3);
        for (level, z) in (1..=4).flat_map(|level| [33, 64, 90].map(|z| (level, z))) {
            assert_eq!(top(&ridge, level, z), 96, "offset {offset}, level {level}, z {z}");
        }
    }
    let spike = on_a_plain(&|x, z| (x, z) == (70, 70));
    assert!((3..=4).all(|level| top(&spike, level, 70) <= 16 + (1 << level)));
}

#[test]
fn cell_size_interpolates_between_pixel_centres() {
    let world = map([2, 2], &[100, 200, 300, 800], 10.0, 0.1);
    assert_eq!(figures(&world).bounds.max, BlockPos::new(20, 80, 20));
    for (x, z) in (0..20).flat_map(|x| (0..20).map(move |z| (x, z))) {
        // In twentieths of a pixel, so that the expected height is exact.
        let [u, v] = [x, z].map(|block: i64| (2 * block + 1 - 10).clamp(0, 20) as usize);
        let height = (20 - v) * (10 * (20 - u) + 20 * u) + v * (30 * (20 - u) + 80 * u);
        assert_eq!(column(&world, 0, x, z).len(), height.div_ceil(400), "{x} {z}");
    }
}

/// Checks a claim on a node, and on a random chain of its descendants that hugs its sides.
fn assert_holds(world: &Imported, rng: &mut Rng, fill: Fill, mut key: NodeKey, top_level: u8) {
    let source = &world.source;
    loop {
        let node = source.node(key);
        if fill == Fill::Air {
            // `node` may itself rely on `fill`, so the neighbour below is asked as well.
            let below = source.node(key.offset(IVec3::NEG_Y));
            let ceiling = below.apron.hiding(Class::Opaque, Facing::PosY);
            assert!(node.chunk == Chunk::AIR && ceiling == [0; 32], "{key} under {top_level}");
        } else {
            let hidden = |side| node.apron.hiding(Class::Opaque, side) == [!0; 32];
            assert!(node.chunk.is_all(Class::Opaque), "{key} under {top_level}");
            assert!(Facing::ALL.into_iter().all(hidden), "{key} under {top_level}");
        }
        if key.level == 0 {
            return;
        }
        // The lowest of an empty node's children and the highest of a solid one's are at risk.
        key = key.children()[rng.usize(..8) & 5 | if fill == Fill::Air { 0 } else { 2 }];
    }
}

#[test]
fn fill_is_never_wrong_and_aprons_agree_with_neighbours() {
    let (mut rng, mut claims, mut mixed, mut needless) = (Rng::with_seed(2), [0; 2], 0, 0);
    for (cell_size, height_scale) in
        [(1.0, 1.0), (0.3, 0.5), (2.7, 3.3), (80.0, 1.0), (1000.0, 40.0)]
    {
        let size = [301, 203];
        let world = map(size, &hills(&mut rng, size), cell_size, height_scale);
        let (source, max) = (&world.source, world.source.bounds().unwrap().max.0);
        for _ in 0..120 {
            let level = if rng.u8(..8) == 0 { rng.u8(..=20) } else { rng.u8(..6) };
            let (x, z) = (rng.i64(-9..max.x + 9), rng.i64(-9..max.z + 9));
            let floor = BlockPos::new(x, -1, z).locate(level).0;
            let keys = (0..(max.y >> level) as i32 / 32 + 3).map(|y| floor.offset(IVec3::Y * y));
            for key in keys {
                let fill = source.fill(key);
                let differs = |step| source.fill(key.offset(step)) != fill;
                if fill != Fill::Mixed && (differs(IVec3::Y) || differs(IVec3::NEG_Y)) {
                    claims[usize::from(fill == Fill::Air)] += 1;
                    (0..3).for_each(|_| assert_holds(&world, &mut rng, fill, key, level));
                } else if fill == Fill::Mixed && (cell_size == 80.0 || rng.u8(..16) == 0) {
                    let node = source.node(key);
                    let around: Vec<_> = (0..27)
                        .map(|n| {
                            source.node(key.offset(IVec3::new(n % 3, n / 3 % 3, n / 9) - 1)).chunk
                        })
                        .collect();
                    let at = |step: IVec3| &around[(step + 1).dot(IVec3::new(1, 3, 9)) as usize];
                    assert!(node.chunk == Chunk::AIR || node.apron == Apron::gather(at), "{key}");
                    if cell_size == 80.0 && level < 3 {
                        let buried = node.apron == Apron::uniform(Some(Class::Opaque));
                        mixed += 1;
                        needless += i32::from(node.chunk == Chunk::AIR || buried);
                    }
                }
            }
        }
    }
    assert!(claims[0] > 100 && claims[1] > 100, "{claims:?}");
    assert!(needless * 8 < mixed, "{needless} of {mixed} mixed nodes have no faces");
}

/// A cone 1,500 blocks high with a cliff on one side, at 40 blocks a pixel.
fn mountain() -> Imported {
    let value = |n: i32| {
        let (x, z) = (f64::from(n % 257 - 128), f64::from(n / 257 - 128));
        (1500.0 - 11.0 * x.hypot(z) - 60.0 * (x - 40.0).clamp(0.0, 8.0)).max(20.0) as u16
    };
    map([257, 257], &(0..257 * 257).map(value).collect::<Vec<_>>(), 40.0, 1.0)
}

#[test]
fn colours_follow_height_and_slope_at_every_level() {
    let world = mountain();
    let material = |level: u8, x: i64, z: i64| {
        let top = *column(&world, level, x >> level, z >> level).last().unwrap();
        world.source.materials().get(top).unwrap()
    };
    for level in 0..=6 {
        assert!(material(level, 5140, 5140).name.starts_with("snow"));
        assert!(material(level, 6900, 5140).name.ends_with("rock 5"));
        let [red, green, blue] = material(level, 2000, 5140).colour.0;
        assert!(green > red && green > blue + 20);
    }
    // Where levels meet, the average colour must not jump.
    let mut rng = Rng::with_seed(3);
    let places: Vec<_> = (0..150).map(|_| (rng.i64(0..10_000), rng.i64(0..10_000))).collect();
    let green = |level| {
        places.iter().map(|&(x, z)| f64::from(material(level, x, z).colour.0[1])).sum::<f64>()
    };
    let means: Vec<_> = (0..=6).map(|level| green(level) / 150.0).collect();
    assert!(means.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 2.0), "{means:?}");
}

#[test]
fn the_surface_covers_every_exposed_cell_and_two_more() {
    let world = mountain();
    for (level, x) in [(0, 3000), (1, 1500), (1, 1535), (3, 300), (3, 319), (5, 100)] {
        let own = column(&world, level, x, 5000 >> level);
        let beside = [(-1, 0), (1, 0), (0, -1), (0, 1)];
        let beside =
            beside.map(|(dx, dz)| column(&world, level, x + dx, (5000 >> level) + dz).len());
        let soil = beside.into_iter().fold(own.len() - 1, usize::min) - 2;
        assert!(own[soil..].iter().all(|id| *id == own[soil]) && own[soil - 1] != own[soil]);
    }
}

#[test]
fn memory_follows_the_pixels_and_scales_are_checked() {
    let bytes = |cell_size| map([300, 300], &[9; 90_000], cell_size, 1.0).source.resident_bytes();
    assert!(bytes(1.0) == bytes(1000.0) && bytes(1.0) < 3 << 20);
    let file = grey_png([2, 1], &[0, 60_000]);
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            open_bytes("a.png", &file, &options(|o| o.cell_size = Some(bad))),
            &["--cell-size"],
        );
        let scaled = open_bytes("a.png", &file, &options(|o| o.height_scale = bad));
        assert_refused(scaled, &["--height-scale"]);
    }
    assert_refused(
        open_bytes("a.png", &file, &options(|o| o.height_scale = 1e5)),
        &["a.png", "2^30"],
    );
    let wide = grey_png([140_000, 1], &vec![0; 140_000]);
    assert_refused(open_bytes("a.png", &wide, &options(|_| {})), &["140000 x 1", "limits"]);
    assert_warns(&map([2, 1], &[0, 0], 1.0, 1.0), &["no blocks"]);
}

#[test]
fn pictures_as_editors_leave_them_are_read_with_a_warning() {
    let open = |colour, data: &[u8]| {
        let file = common::png([3, 3], (colour, BitDepth::Eight), &[], data);
        open_bytes("a.png", &file, &options(|_| {})).unwrap()
    };
    let tinted = open(ColorType::Rgb, &[[100; 3].repeat(8), vec![100, 101, 100]].concat());
    assert_warns(&tinted, &["1 nearly grey pixel"]);
    let holed = open(
        ColorType::GrayscaleAlpha,
        &[[100, 255].repeat(4), vec![255, 0], [100, 255].repeat(4)].concat(),
    );
    assert_warns(&holed, &["1 transparent pixel", "filled"]);
    assert_eq!([&tinted, &holed].map(|world| figures(world).voxels), [900; 2]);
    assert_warns(&map([2, 1], &[0, 65_535], 1.0, 1.0), &["--height-scale"]);
}
