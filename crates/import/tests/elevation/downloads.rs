//! Files as they are downloaded: formats, side files, folders, archives, and how saves read them.

use std::io::Write;

use farfield_import::{Encoding, Imported, Location, Placement, Reading};
use fastrand::Rng;

use crate::common::anvil::write;
use crate::common::elevation::{AUXILIARY, Tiff, UTM_32, WORLD_FILE, ascii_grid, hgt, points, zip};
use crate::common::{
    assert_refused, assert_warns, figures, ground_at, material_at, open_bytes, open_folder,
    options, png, pool,
};
use crate::{ALPS, RGB, cell, hills, open_tiff, ramp, size};

const SIZE: [usize; 2] = [40, 20];

fn plain() -> Tiff {
    Tiff::new(SIZE, ramp).placed(ALPS, 5.0)
}

/// Half of [`plain`].
fn half(n: usize) -> Vec<u8> {
    Tiff::new([20, 20], |x, z| ramp(20 * n + x, z))
        .placed([ALPS[0] + 100.0 * n as f64, ALPS[1]], 5.0)
        .bytes()
}

fn folder(files: &[(&str, Vec<u8>)]) -> Imported {
    open_folder(files, &options(|_| {})).unwrap()
}

#[track_caller]
fn assert_plain(world: &Imported) {
    let [found, wanted] = [world, &open_tiff(&plain())].map(figures);
    assert_eq!((found.voxels, found.bounds), (wanted.voxels, wanted.bounds), "{world:?}");
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn lerc(bytes: &[u8]) -> Vec<u8> {
    let heights = Vec::from_iter(bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)));
    let tile = lerc_core::RasterView::new(16, 16, 1, &heights).unwrap();
    lerc_writer::encode(tile, None, lerc_writer::EncodeOptions::new()).unwrap()
}

/// The files of [`plain`] in each new format.
fn formats() -> Vec<Vec<(&'static str, Vec<u8>)>> {
    let scaled = Tiff::new(SIZE, |x, z| 5.0 * ramp(x, z) - 250.0).bytes();
    vec![
        vec![("a.tif", plain().packed(50_000, zstd).bytes())],
        vec![("a.tif", plain().packed(34_887, lerc).bytes())],
        vec![(
            "a.tif",
            plain().packed(34_887, |it| zstd(&lerc(it))).longs(50_674, &[4, 2]).bytes(),
        )],
        vec![("a.asc", ascii_grid(SIZE, ramp).into()), ("a.prj", UTM_32.into())],
        vec![("a.xyz", points(SIZE, ramp).into()), ("a.PRJ", UTM_32.into())],
        vec![
            ("a.tif", scaled),
            ("a.tfw", WORLD_FILE.into()),
            ("a.prj", UTM_32.into()),
            ("a.tif.aux.xml", AUXILIARY.into()),
        ],
    ]
}

#[test]
fn every_format_gives_the_same_world_loose_or_zipped() {
    for files in formats() {
        let members = Vec::from_iter(files.iter().map(|(name, bytes)| (*name, &bytes[..])));
        for world in [folder(&files), folder(&[("a.zip", zip(&members))])] {
            assert_plain(&world);
            assert_eq!(world.warnings, [""; 0]);
        }
    }
    assert_refused(
        open_bytes("a b.bil", b"1234", &options(|_| {})),
        &["`gdal_translate", "a b.tif'`"],
    );
    assert_refused(
        open_folder(&[("in/a.dt1", b"UHL1".into())], &options(|_| {})),
        &["gdal_translate"],
    );
}

#[test]
fn text_is_read_as_people_save_it() {
    let (grid, list) = (ascii_grid(SIZE, ramp), points(SIZE, ramp));
    let swapped = list.lines().rev().map(|line| Vec::from_iter(line.rsplit(' ')).join(",") + "\n");
    for (name, text) in [
        ("a.asc", format!("\u{feff}{}", grid.to_uppercase().replace('\n', "\r\n"))),
        ("a.txt", grid.replace("corner 400000", "center 400002,5").replace(' ', "\t")),
        ("a.xyz", format!("A title\nX;Y;Z\n{}", list.replace(' ', ";").replace('.', ","))),
        ("a.xyz", format!("height,northing,easting\n{}", String::from_iter(swapped))),
    ] {
        assert_plain(&open_bytes(name, text.as_bytes(), &options(|_| {})).unwrap());
    }
    for (name, text, cause) in [
        ("a.asc", grid.replace(" 103 ", " 1O3 "), "\"1O3\" on line 7"),
        ("a.asc", grid.replace("nrows 20", "nrows 21"), "cut short"),
        ("a.asc", grid.replace("nrows 20", "nrows 19"), "line 26 goes on"),
        ("a.asc", grid.replace("nrows 20", "nrows 999999"), "cut short"),
        ("a.asc", grid.replace("ncols 40", "ncols 1e12"), "too large"),
        ("a.asc", "ncols ".to_owned() + &"9".repeat(1 << 20), "line 1"),
        ("a.xyz", list.clone() + "400002.5 5000097.5 7\n", "line 801 gives"),
        ("a.xyz", list.clone() + "1 2\n", "line 801"),
    ] {
        assert_refused(open_bytes(name, text.as_bytes(), &options(|_| {})), &[name, cause]);
    }
}

#[test]
fn mutated_files_of_the_new_formats_never_panic() {
    let rounds = std::env::var("FARFIELD_MUTATIONS").map_or(60, |text| text.parse().unwrap());
    let (mut rng, pool, mut counts) = (Rng::with_seed(27), pool(1), [0; 2]);
    for files in formats() {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| write(&folder.path().join(name), bytes));
        for (name, seed) in files.iter().flat_map(|file| std::iter::repeat_n(file, rounds)) {
            let mut bytes = seed.clone();
            for _ in 0..rng.u8(1..4) {
                let reach = if rng.bool() { bytes.len().min(300) } else { bytes.len() };
                let at = rng.usize(..reach);
                match rng.u8(..4) {
                    0 => bytes[at] = rng.u8(..),
                    1 => drop(bytes.remove(at)),
                    _ => bytes.insert(at, *rng.choice(b"0199e-.,; \n[]<>\"").unwrap()),
                }
            }
            write(&folder.path().join(name), &bytes);
            let world =
                farfield_import::open(folder.path(), &options(|_| {}), &pool, &mut |_, _| {});
            counts[usize::from(world.is_ok())] += 1;
            if world.is_err() {
                assert_refused(world, &[]);
            }
            write(&folder.path().join(name), seed);
        }
    }
    assert!(counts.iter().all(|count| *count > rounds), "{counts:?}");
    let deep = [("a.prj", "A[".repeat(99_999)), ("a.tif.aux.xml", "<a>".repeat(99_999))];
    let files = deep.map(|(name, text)| (name, text.into_bytes()));
    let files = [&files[..], &[("a.tif", Tiff::new(SIZE, ramp).bytes())]].concat();
    assert_refused(open_folder(&files, &options(|_| {})), &["a.tif.aux.xml"]);
}

#[test]
fn masks_and_undeclared_marks_are_voids() {
    let with = |mark: f32| {
        Tiff::new(SIZE, move |x, z| if (x / 2, z / 2) == (4, 4) { mark } else { ramp(x, z) })
            .placed(ALPS, 5.0)
    };
    let mask = Tiff::new(SIZE, |x, z| f32::from((x / 2, z / 2) != (4, 4))).shorts(262, &[4]);
    assert_plain(&folder(&[("a.tif", with(0.0).bytes()), ("a.tif.msk", mask.bytes())]));
    for (tiff, mark) in
        [(with(-9999.0).text(42_113, "-3.4e38"), "-9999 "), (with(-99_999.0), "-99999 ")]
    {
        assert_plain(&open_tiff(&tiff));
        assert_warns(&open_tiff(&tiff), &[mark]);
    }
}

#[test]
fn every_file_at_any_depth_is_used_or_named() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&half(1)).unwrap();
    let inner = zip(&[("east.tif.gz", &gzip.finish().unwrap()), ("licence.pdf", b"!")]);
    let world = folder(&[("west.tif", half(0)), ("a/b/c/d/e.zip", zip(&[("f.zip", &inner)]))]);
    assert_plain(&world);
    assert_warns(&world, &["a/b/c/d/e.zip/f.zip/licence.pdf"]);

    let other = Tiff::new(SIZE, |_, _| 7.0).placed(ALPS, 5.0).bytes();
    for names in [["a_count.tif", "b.tif"], ["DSM_HEM.tif", "DSM_DEM.tif"], ["a.tif", "dtm/a.tif"]]
    {
        let world = folder(&[(names[0], other.clone()), (names[1], plain().bytes())]);
        assert_plain(&world);
        assert_warns(&world, &["left out", names[0]]);
    }
    assert_plain(&folder(&[
        ("a.tif", plain().bytes()),
        ("a.zip", zip(&[("a.tif", &plain().bytes())])),
    ]));
    let both = [("dsm.tif", other), ("dtm.tif", plain().bytes())];
    assert_refused(open_folder(&both, &options(|_| {})), &["dsm.tif and dtm.tif"]);
    let cut = &hgt(121, |_, _| 9)[..2 * 64 * 64];
    assert_refused(open_bytes("N46E007.hgt", cut, &options(|_| {})), &["cut short"]);
}

#[test]
fn tiles_with_wider_columns_are_resampled_without_a_gap() {
    for columns in [80, 60, 40, 24] {
        let tile = |south: f64, west: f64, columns: usize| {
            let step = 1.0 / columns as f64;
            let height = |x, _| (100.0 + 1200.0 * (west + x as f64 * step)) as f32;
            let tiff =
                Tiff::new([columns, 16], height).placed([west - step / 2.0, south + 1.0], step);
            tiff.doubles(33_550, &[step, 1.0 / 16.0]).keys(&[[1024, 2], [2048, 4326]]).bytes()
        };
        let names = ["a.tif", "b.tif", "c.tif", "d.tif"];
        let tiles = [0, 1, 2, 3].map(|n| {
            (names[n], tile(50.0 - (n / 2) as f64, (n % 2) as f64, [columns, 120][n / 2]))
        });
        let world = open_folder(&tiles, &options(|o| o.cell_size = Some(5.0))).unwrap();
        assert_eq!((size(&world), cell(&world, 131, 3)), ([1200, 160], Some(1410)), "{columns}");
        assert!(world.warnings.iter().all(|it| !it.contains("no data")), "{world:?}");
    }
}

#[test]
fn map_tiles_join_across_the_date_line() {
    let tile = png([4, 4], RGB, &[], &[131, 232, 0].repeat(16));
    let tiles = [("12/4095/2048.png", tile.clone()), ("12/0/2048.png", tile)];
    let world = open_folder(&tiles, &options(|o| o.encoding = Some(Encoding::Terrarium)));
    assert_eq!(size(&world.unwrap())[0], 19_568);
}

#[test]
fn the_default_view_of_tiles_that_lie_apart_is_of_land() {
    let tile = hgt(121, |x, z| hills(x, z).max(0.0) as i16 + 1);
    for east in ["N00E014.hgt", "N40E090.hgt"] {
        let world = folder(&[("N00E010.hgt", tile.clone()), (east, tile.clone())]);
        let [_, target] = world.source.viewpoint().unwrap();
        assert!(ground_at(&world, target.x as i64, target.z as i64) > Some(0), "{east}");
    }
}

fn read_as(files: &[(&str, Vec<u8>)], reading: Reading<'_>) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| write(&folder.path().join(name), bytes));
    let location = Location { reading, ..folder.path().into() };
    farfield_import::open(location, &options(|_| {}), &pool(1), &mut |_, _| {}).unwrap()
}

#[test]
fn a_recorded_placement_holds_whatever_the_side_files_now_say() {
    let mut files = formats().pop().unwrap();
    let record = serde_json::to_string(&folder(&files).placement).unwrap();
    files.truncate(1);
    assert_plain(&read_as(
        &files,
        Reading::Recorded(&serde_json::from_str::<Placement>(&record).unwrap()),
    ));
}

/// The figures are those of release 99c7aea, most of them wrong.
#[test]
fn a_save_of_version_1_keeps_the_world_that_was_read_for_it() {
    let old = |files: &[(&str, Vec<u8>)]| read_as(files, Reading::Version1);
    let one = |tiff: Tiff| old(&[("a.tif", tiff.bytes())]);
    let count = Tiff::new(SIZE, |_, _| 7.0).placed(ALPS, 5.0).bytes();
    for (n, (world, wide, height)) in [
        (one(plain().keys(&[[3072, 2232], [4096, 8050]])), 200, 100),
        (one(plain().keys(&[[3072, 3857], [4096, 5715]])), 200, 100),
        (one(plain().shorts(262, &[0])), 200, -99),
        (one(plain().text(42_112, r#"<Item sample="1" role="scale">2</Item>"#)), 200, 200),
        (old(&formats().pop().unwrap()), 40, 250),
        (old(&[("a_count.tif", count), ("b.tif", plain().bytes())]), 200, 7),
        (old(&[("a.tif", half(0)), ("b/c.tif", half(1))]), 100, 100),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!((size(&world)[0], ground_at(&world, 0, 0)), (wide, Some(height)), "{n}");
    }
    let bowl = |floor: f32| {
        one(Tiff::new([64, 64], move |x, z| {
            floor + 9.0 * ((x as f32 - 32.0).hypot(z as f32 - 32.0) - 20.0).max(0.0)
        })
        .placed(ALPS, 10.0))
    };
    assert!(material_at(&bowl(-30.0), [320, -1, 320]).is_some());
    assert_eq!(ground_at(&bowl(400.0), 320, 320), Some(400));
}
