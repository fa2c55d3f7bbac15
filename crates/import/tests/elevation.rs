//! Elevation models: where their heights land, folders of tiles, voids, the sea and the cover.

mod common;
#[path = "elevation/downloads.rs"]
mod downloads;
#[path = "elevation/systems.rs"]
mod systems;
#[path = "elevation/water.rs"]
mod water;

use std::io::Write;

use common::anvil::write;
use common::elevation::{Tiff, hgt, zip};
use common::{
    assert_refused, assert_warns, grey_png, ground_at, material_at, open_bytes, open_folder,
    options, png, pool,
};
use farfield_import::{Encoding, Imported};
use farfield_storage::{
    BlockPos, CellPos, Chunk, Class, Downsample, Facing, Fill, MaterialId, Srgb,
};
use fastrand::Rng;
use glam::IVec3;

const ALPS: [f64; 2] = [400_000.0, 5_100_000.0];
const RGB: (png::ColorType, png::BitDepth) = (png::ColorType::Rgb, png::BitDepth::Eight);

fn ramp(x: usize, z: usize) -> f32 {
    (100 + 3 * x + 7 * z) as f32
}

/// Islands in a sea.
fn hills(x: usize, z: usize) -> f32 {
    let (x, z) = (x as f32, z as f32);
    (90.0 * (x / 23.0).sin() * (z / 17.0).cos() + 25.0 * (x / 3.1 + z / 4.3).sin() + 20.0).round()
}

fn open_tiff(tiff: &Tiff) -> Imported {
    open_bytes("a.tif", &tiff.bytes(), &options(|_| {})).unwrap()
}

fn size(world: &Imported) -> [i64; 2] {
    let size = world.source.bounds().unwrap().size();
    [size.x, size.z]
}

/// The ground at the centre of a cell that is 5 blocks wide.
fn cell(world: &Imported, x: i64, z: i64) -> Option<i64> {
    ground_at(world, 5 * x + 2, 5 * z + 2)
}

/// Columns of nodes at some levels, all over the map.
fn nodes(world: &Imported) -> Vec<Chunk> {
    let [width, depth] = size(world);
    let places =
        (0..150).map(|n| (n * 7919 % width, n % 3 * 32 - 32, n * 104_729 % depth, (n % 7) as u8));
    places
        .map(|(x, y, z, level)| world.source.node(BlockPos::new(x, y, z).locate(level).0).chunk)
        .collect()
}

#[test]
fn an_srtm_tile_has_the_cells_of_its_latitude_however_it_is_packed() {
    let tile = hgt(121, |x, z| ramp(x, z) as i16);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tile).unwrap();
    for (name, bytes) in [
        ("N60E007.hgt", tile.clone()),
        ("s61_w007.SRTMGL3.HGT", tile.clone()),
        ("N60E007.hgt.gz", gzip.finish().unwrap()),
        ("download.zip", zip(&[("read me.txt", b"!"), ("tiles/N60E007.hgt", &tile)])),
    ] {
        let world = open_bytes(name, &bytes, &options(|_| {})).unwrap();
        // At 60.5°, a degree is 54,956 m east to west and 111,421 m north to south.
        let off =
            |axis: usize, degree: f64| (size(&world)[axis] as f64 - degree * 121.0 / 120.0).abs();
        assert!(off(0, 54_956.0) < 3.0 && off(1, 111_421.0) < 3.0, "{name}: {:?}", size(&world));
        assert_eq!(
            ground_at(&world, size(&world)[0] * 21 / 242, size(&world)[1] * 41 / 242),
            Some(270)
        );
        assert!(world.warnings.iter().all(|it| it.ends_with(": read me.txt")), "{name}");
    }
    assert_warns(&open_bytes("alps.hgt", &tile, &options(|_| {})).unwrap(), &["equator"]);
}

#[test]
fn a_geotiff_is_read_in_its_own_directions_and_units() {
    let plain = Tiff::new([40, 20], ramp).placed(ALPS, 5.0);
    let south_up =
        Tiff::new([40, 20], |x, z| ramp(x, 19_usize.saturating_sub(z))).placed(ALPS, 5.0);
    let in_feet = Tiff::new([40, 20], |x, z| ramp(x, z) / 0.3048);
    let scaled = Tiff::new([40, 20], |x, z| ramp(x, z) * 10.0 - 500.0).placed(ALPS, 5.0);
    let item = |role, text| format!("<Item name=\"X\" sample=\"0\" role=\"{role}\">{text}</Item>");
    let matrix = [[5.0, 0.0, 0.0, ALPS[0]], [0.0, -5.0, 0.0, ALPS[1]], [0.0; 4], [0.0; 4]];
    for (n, tiff) in [
        plain.clone().doubles(34_264, matrix.as_flattened()),
        south_up.doubles(33_550, &[5.0, -5.0, 0.0]),
        in_feet.clone().placed(ALPS, 5.0 / 0.3048).keys(&[[3076, 9002], [4099, 9002]]),
        in_feet.placed(ALPS, 5.0).text(42_112, &item("unittype", "ft")),
        scaled.text(42_112, &(item("scale", "0.1") + &item("offset", "50"))),
    ]
    .iter()
    .enumerate()
    {
        let world = open_tiff(tiff);
        assert_eq!(
            (size(&world), cell(&world, 0, 0), cell(&world, 39, 17)),
            ([200, 100], Some(100), Some(336)),
            "{n}"
        );
    }
    let zipped = open_bytes(
        "a.zip",
        &zip(&[("a_DSM.tif", &plain.bytes()), ("a_MSK.tif", &plain.bytes())]),
        &options(|_| {}),
    );
    assert_warns(&zipped.unwrap(), &["left out", "a_MSK.tif"]);
    assert_warns(&open_tiff(&Tiff::new([40, 20], ramp)), &["--cell-size"]);

    let overridden = options(|o| (o.cell_size, o.height_scale) = (Some(1.0), 0.5));
    let world = open_bytes("a.tif", &plain.bytes(), &overridden).unwrap();
    assert_eq!((size(&world), ground_at(&world, 2, 0)), ([40, 20], Some(53)));
}

#[test]
fn a_folder_of_overlapping_tiles_is_the_world_of_one_file_at_every_level() {
    let part = |[left, top]: [usize; 2], size| {
        let corner = [ALPS[0] + 5.0 * left as f64, ALPS[1] - 5.0 * top as f64];
        // A void lies across the tiles' edges and the pages'.
        let is_void = |x: usize, z: usize| (125..140).contains(&x) && (120..135).contains(&z);
        let height =
            |x, z| if is_void(left + x, top + z) { f32::NAN } else { hills(left + x, top + z) };
        Tiff::new(size, height).placed(corner, 5.0).bytes()
    };
    let tiles = [
        ("a.tif", part([130, 0], [170, 290])),
        ("b.TIFF", part([0, 129], [132, 161])),
        ("c.geotiff", part([0, 0], [130, 130])),
    ];
    let notes =
        [("._a.tif", vec![0; 9]), ("notes.txt", vec![]), ("preview.png", grey_png([1, 1], &[1]))];
    let whole = open_bytes("a.tif", &part([0, 0], [300, 290]), &options(|_| {})).unwrap();
    let joined = open_folder(&[&tiles[..], &notes].concat(), &options(|_| {})).unwrap();
    assert_eq!(joined.source.bounds(), whole.source.bounds());
    assert_warns(&joined, &["left out 2 files", "notes.txt, preview.png"]);
    assert_warns(&joined, &["225 cells: filled"]);
    assert!(nodes(&joined) == nodes(&whole));
    let folder = tempfile::tempdir().unwrap();
    tiles.iter().for_each(|(name, bytes)| write(&folder.path().join("within").join(name), bytes));
    let alone = farfield_import::open(folder.path(), &options(|_| {}), &pool(1), &mut |_, _| {});
    assert!(nodes(&alone.unwrap()) == nodes(&whole));
}

#[test]
fn srtm_neighbours_share_an_edge_even_across_the_date_line() {
    for names in [["N00E010.hgt", "N00E011.hgt"], ["S17E179.hgt", "S17W180.hgt"]] {
        let tiles = [0, 1].map(|n| (names[n], hgt(11, |x, z| ramp(10 * n + x, z) as i16)));
        let world = open_folder(&tiles, &options(|o| o.cell_size = Some(5.0))).unwrap();
        assert_eq!(
            (size(&world), cell(&world, 10, 0), cell(&world, 20, 10)),
            ([105, 55], Some(130), Some(230))
        );
    }
}

#[test]
fn grids_that_would_need_reprojecting_are_refused_by_name() {
    let tile = |east: f64, step| Tiff::new([16, 16], ramp).placed([ALPS[0] + east, ALPS[1]], step);
    for (other, cause) in [
        (tile(80.0, 10.0), "cells of 10 x 10"),
        (tile(82.0, 5.0), "part of a cell"),
        (tile(80.0, 5.0).keys(&[[3072, 32_633]]), "EPSG:32633"),
        (Tiff::new([16, 16], ramp), "where it lies"),
    ] {
        let files = [("a.tif", tile(0.0, 5.0).bytes()), ("b.tif", other.bytes())];
        assert_refused(open_folder(&files, &options(|_| {})), &["a.tif", "b.tif", cause]);
    }
    let turned = [[4.0, 3.0, 0.0, 0.0], [3.0, -4.0, 0.0, 0.0], [0.0; 4], [0.0; 4]];
    for (tiff, cause) in [
        (tile(0.0, 5.0).doubles(34_264, turned.as_flattened()), "rotated"),
        (Tiff::new([16, 16], ramp).doubles(33_922, &[1.0; 18]), "control points"),
        (tile(0.0, 5.0).shorts(259, &[34_925]), "gdal_translate"),
        (tile(0.0, 1e9).keys(&[[3072, 32_767]]), "2^30"),
        (tile(0.0, 5.0).longs(256, &[1 << 30]).longs(322, &[1 << 30]), "too large"),
        (
            tile(0.0, 5.0).text(42_113, "5").shorts(339, &[3]).doubles(33_550, &[0.0; 3]),
            "size of 0",
        ),
        (Tiff::new([16, 16], |_, _| f32::NAN), "no heights"),
    ] {
        assert_refused(open_bytes("a.tif", &tiff.bytes(), &options(|_| {})), &["a.tif", cause]);
    }
}

#[test]
fn no_data_is_never_a_height() {
    for (mark, declared) in
        [(f32::NAN, "nan"), (f32::MIN, "-3.40282e+38"), (7.0, "7"), (-9999.0, ""), (-32_768.0, "")]
    {
        let with_voids = |lowest: f32| {
            let is_void = |x, z| ((4..7).contains(&x) && (4..6).contains(&z)) || x >= 32;
            let height = |x, z| if is_void(x, z) { mark } else { ramp(x, z) - 100.0 + lowest };
            open_tiff(&Tiff::new([64, 32], height).placed(ALPS, 5.0).text(42_113, declared))
        };
        let inland = with_voids(500.0);
        assert_warns(&inland, &["1030 cells", "6 filled", "1024 left as holes"]);
        assert_eq!(
            [cell(&inland, 5, 5), cell(&inland, 31, 0), cell(&inland, 32, 0)],
            [Some(550), Some(593), None]
        );
        let coast = with_voids(2.0);
        assert_warns(&coast, &["1024 left as sea"]);
        assert_eq!(material_at(&coast, [250, -1, 50]).unwrap().class, Class::Liquid);
        assert!(material_at(&coast, [250, 0, 50]).is_none());
    }
}

#[test]
fn the_sea_keeps_its_level_its_bed_and_its_share_at_every_level() {
    let tile = Tiff::new([256, 256], |x, z| hills(x, z).max(0.0)).placed(ALPS, 8.0).bytes();
    for sea in [0, 37] {
        let world =
            open_bytes("a.tif", &tile, &options(|o| o.sea_level = Some(sea.into()))).unwrap();
        let true_share = (0..1 << 16).filter(|n| hills(n % 256, n / 256) <= sea as f32).count()
            as f64
            / 65_536.0;
        for level in 3..8 {
            let (cells, mut wet) = (2048 >> level, 0);
            for n in 0..400 {
                let block = BlockPos::new(
                    (n % 20 * cells / 20) << level,
                    i64::from(sea) - 1,
                    (n / 20 * cells / 20) << level,
                );
                let material = |block: BlockPos| {
                    let (key, cell) = block.locate(level);
                    world.source.materials().get(world.source.node(key).chunk.material(cell))
                };
                if let Some(surface) = material(block).unwrap().surface {
                    assert_eq!(surface.y, sea);
                    assert!(
                        material(BlockPos(block.0 - (glam::I64Vec3::Y << i64::from(level))))
                            .is_some()
                    );
                    wet += 1;
                }
            }
            assert!(
                (f64::from(wet) / 400.0 - true_share).abs() < 0.1,
                "{wet} of 400 at level {level}, not {true_share}"
            );
        }
    }
}

#[test]
fn a_grey_png_has_a_sea_only_if_asked_and_map_tiles_need_their_encoding() {
    let grey = grey_png([3, 1], &[0, 2, 9]);
    let classes = |options| {
        let world = open_bytes("a.png", &grey, &options).unwrap();
        [0, 1, 2].map(|x| material_at(&world, [x, 4, 0]).map(|found| found.class))
    };
    assert_eq!(classes(options(|_| {})), [None, None, Some(Class::Opaque)]);
    assert_eq!(
        classes(options(|o| o.sea_level = Some(5.0))),
        [Class::Liquid, Class::Liquid, Class::Opaque].map(Some)
    );

    for (encoding, colour) in
        [(Encoding::Terrarium, [131, 232, 0]), (Encoding::TerrainRgb, [1, 173, 176])]
    {
        let tile = png([4, 4], RGB, &[], &colour.repeat(16));
        assert_refused(open_bytes("a.png", &tile, &options(|_| {})), &["--encoding"]);
        let tiles = [("12/2047/2048.png", tile.clone()), ("12/2048/2048.png", tile)];
        let world = open_folder(&tiles, &options(|o| o.encoding = Some(encoding))).unwrap();
        // A tile of zoom 12 spans a 4,096th of the equator.
        assert_eq!((size(&world)[0], ground_at(&world, 9784, 9)), (19_568, Some(1000)));
    }
}

fn colour_at(world: &Imported, x: i64, z: i64) -> Srgb {
    material_at(world, [x, ground_at(world, x, z).unwrap() - 1, z]).unwrap().colour
}

#[test]
fn cover_goes_by_true_height_slope_and_latitude() {
    let colour = |north: f64, height: fn(usize) -> f32| {
        let world =
            open_tiff(&Tiff::new([16, 16], |x, _| height(x)).placed([400_000.0, north], 30.0));
        let Srgb([red, green, blue]) = colour_at(&world, 240, 240);
        if blue > 200 {
            "white"
        } else if green > red {
            "green"
        } else {
            "bare"
        }
    };
    assert_eq!(colour(5.1e6, |_| 400.0), "green");
    assert_eq!(colour(5.1e6, |x| 50.0 * x as f32), "bare");
    assert_eq!([colour(5.1e6, |_| 3900.0), colour(0.0, |_| 2900.0)], ["white", "green"]);
}

#[test]
fn a_colour_map_is_stretched_over_the_land() {
    let folder = tempfile::tempdir().unwrap();
    let quarters = [[200, 10, 10], [10, 200, 10], [10, 10, 200], [201, 202, 3]];
    let pixels = Vec::from_iter((0..64).flat_map(|n| quarters[n % 8 / 4 + n / 32 * 2]));
    write(&folder.path().join("map.png"), &png([8, 8], RGB, &[], &pixels));
    let tile = Tiff::new([16, 16], ramp).placed(ALPS, 30.0).bytes();
    let draped = |name| {
        open_bytes("a.tif", &tile, &options(|o| o.colour_map = Some(folder.path().join(name))))
    };
    let world = draped("map.png").unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|n| colour_at(&world, 100 + n % 2 * 280, 100 + n / 2 * 280).0),
        quarters
    );
    assert_refused(draped("lost.png"), &["lost.png"]);

    // With a world file, its western half lies on the land's eastern half.
    let place = |east: f64| {
        write(&folder.path().join("map.pgw"), format!("60 0 0 -60 {east} 5099970").as_bytes())
    };
    place(400_270.0);
    let world = draped("map.png").unwrap();
    assert_warns(&world, &["covers only 50%"]);
    assert_eq!([100, 380].map(|z| colour_at(&world, 350, z).0), [quarters[0], quarters[2]]);
    assert!(!quarters.contains(&colour_at(&world, 100, 100).0));
    place(600_000.0);
    assert_refused(draped("map.png"), &["map.png", "another place"]);
}

#[test]
fn fill_is_never_wrong_and_aprons_agree_with_neighbours() {
    let (mut rng, mut claims) = (Rng::with_seed(3), [0; 3]);
    for (step, scale, sea, downsample) in [
        (9.0, 2.0, None, Downsample::Coverage),
        (1.0, 1.0, Some(0.0), Downsample::Coverage),
        (0.3, 4.0, Some(-77.0), Downsample::Any),
        (30.0, 9.0, Some(200.0), Downsample::Coverage),
        (2.7, 3.0, Some(-9000.0), Downsample::Majority),
    ] {
        // By default, the hollows that the hills enclose are basins, and the deepest hold lakes.
        let lowest = if sea.is_none() { -50.0 } else { f32::MIN };
        let height = |x, z| if x > 220 && z > 90 { f32::NAN } else { hills(x, z).max(lowest) };
        let tile =
            Tiff::new([301, 203], height).placed(ALPS, step).doubles(33_550, &[step, 1.7 * step]);
        let options =
            options(|o| (o.height_scale, o.sea_level, o.downsample) = (scale, sea, downsample));
        let world = open_bytes("a.tif", &tile.bytes(), &options).unwrap();
        let (source, bounds) = (&world.source, world.source.bounds().unwrap());
        for _ in 0..500 {
            let block =
                [0, 1, 2].map(|axis| rng.i64(bounds.min.0[axis] - 9..bounds.max.0[axis] + 9));
            let level = if rng.u8(..8) == 0 { rng.u8(..=20) } else { rng.u8(..4) };
            let key = BlockPos(block.into()).locate(level).0;
            let (fill, node) = (source.fill(key), source.node(key));
            let side = Facing::ALL[rng.usize(..6)];
            let beside = source.node(key.offset(side.normal()));
            for cell in (0..1 << 15).map(|n| IVec3::new(n & 31, n >> 5 & 31, n >> 10)) {
                let beyond = cell + 32 * side.normal();
                if node.chunk != Chunk::AIR
                    && beyond.cmpge(IVec3::NEG_ONE).all()
                    && beyond.cmple(IVec3::splat(32)).all()
                {
                    assert_eq!(node.class(beyond), beside.class(cell), "{key} {side:?}");
                }
            }
            let mut claimed = (fill != Fill::Mixed).then_some(key);
            while let Some(within) = claimed {
                // Columns are painted for the node above a claim, which sees into it.
                let above = source.node(within.offset(IVec3::Y));
                let below = source.node(within.offset(IVec3::NEG_Y));
                let (wanted, kind) = match fill {
                    Fill::Air => (None, 0),
                    Fill::Solid => (Some(Class::Opaque), 1),
                    _ => (Some(Class::Liquid), 2),
                };
                for (x, z) in (0..1024).map(|n| (n % 32, n / 32)) {
                    assert!(
                        above.chunk == Chunk::AIR || above.class(IVec3::new(x, -1, z)) == wanted,
                        "{within}"
                    );
                    assert!(
                        below.chunk == Chunk::AIR || below.class(IVec3::new(x, 32, z)) == wanted,
                        "{within}"
                    );
                    let is_covered =
                        above.chunk.material(CellPos::checked(IVec3::new(x, 0, z)).unwrap())
                            != MaterialId::AIR;
                    assert!(fill == Fill::Air || is_covered, "{within}");
                }
                claims[kind] += 1;
                claimed = (within.level > 0).then(|| within.children()[rng.usize(..8)]);
            }
        }
    }
    assert!(claims.iter().all(|count| *count > 10), "{claims:?}");
}

/// If the digest changes, raise `landscape::VERSION` in `farfield-content`: old saves no longer fit.
#[test]
fn the_same_heights_keep_their_blocks() {
    let height = |x, z| if (x / 5, z / 5) == (3, 4) { f32::NAN } else { 30.0 * hills(x, z) };
    let world = open_tiff(&Tiff::new([64, 64], height).placed(ALPS, 90.0));
    let mut digest = 0_u32;
    for (x, z) in (0..400).map(|n| (n % 20 * 287, n / 20 * 283)) {
        let top = ground_at(&world, x, z).unwrap();
        let is_wet = material_at(&world, [x, top, z]).is_some();
        digest = twox_hash::XxHash32::oneshot(digest, format!("{top} {is_wet}").as_bytes());
    }
    assert_eq!(digest, 2_587_373_182);
}
