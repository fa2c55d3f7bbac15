//! The files and figures of `render`.

use farfield::engine::LevelStats;

use crate::run::*;

/// A MagicaVoxel file of one cell with palette index `index`, in which colour `n` is `[n, 255 - n, 7]`.
fn one_cell_vox(index: u8) -> Vec<u8> {
    let chunk = |name: &[u8], content: &[u8], children: &[u8]| {
        let [own, below] = [content, children].map(|part| (part.len() as u32).to_le_bytes());
        [name, &own, &below, content, children].concat()
    };
    let palette: Vec<_> =
        (0..=255_u8).map(|at| at.wrapping_add(1)).flat_map(|n| [n, 255 - n, 7, 255]).collect();
    let parts = [
        chunk(b"SIZE", &[1, 0, 0, 0].repeat(3), &[]),
        chunk(b"XYZI", &[1, 0, 0, 0, 0, 0, 0, index], &[]),
        chunk(b"RGBA", &palette, &[]),
    ];
    [&b"VOX \x96\0\0\0"[..], &chunk(b"MAIN", &[], &parts.concat())].concat()
}

#[test]
fn albedo_is_the_cells_own_palette_colour() {
    let folder = tempfile::tempdir().unwrap();
    for index in [1, 130, 255] {
        std::fs::write(folder.path().join("cell.vox"), one_cell_vox(index)).unwrap();
        succeed(&mut farfield(
            folder.path(),
            "render cell.vox -o a.png --view albedo --size 33x33",
        ));
        let pixels = read_png(&folder.path().join("a.png"));
        assert_eq!((pixels[16 * 33 + 16], pixels[0]), ([index, 255 - index, 7], [0; 3]));
    }
}

#[test]
fn depth_is_the_distance_along_each_pixels_ray_top_row_first() {
    let folder = tempfile::tempdir().unwrap();
    let view = "--camera -5,10,-7 --look-at 95,10,-7 --fov 90 --size 30x20 --distance 4000";
    succeed(&mut farfield(folder.path(), &format!("render flat -o a.png --depth a.npy {view}")));
    let (header, depths) = read_npy(&folder.path().join("a.npy"));
    assert!(
        header.starts_with("{'descr': '<f4', 'fortran_order': False, 'shape': (20, 30), }")
            && header.ends_with('\n')
    );
    assert_eq!(depths.len(), 600);
    for (n, &found) in depths.iter().enumerate() {
        let (right, down) = (((n % 30) as f32 - 14.5) / 10.0, ((n / 30) as f32 - 9.5) / 10.0);
        let expected = if down > 0.0 {
            10.0 / down * (1.0 + right * right + down * down).sqrt()
        } else {
            f32::INFINITY
        };
        // Vertices snap to 1/256 pixel, and the resulting depth error grows towards the horizon.
        let tolerance = 1e-4 + 1.0 / 256.0 / (10.0 * down);
        assert!(
            found == expected || (found / expected - 1.0).abs() < tolerance,
            "pixel {n}: {found}, not {expected}"
        );
    }
}

#[test]
fn a_budget_too_small_is_refused_with_one_that_works() {
    let folder = tempfile::tempdir().unwrap();
    let command = |budget: &str| {
        farfield(
            folder.path(),
            &format!(
                "render -o a.png --size 960x540 --lod-pixels 2 --view lod --memory-budget {budget}"
            ),
        )
    };
    let refusal = fail(&mut command("100kB"), 1);
    assert!(!folder.path().join("a.png").exists());
    let least = refusal.split_whitespace().last().unwrap();
    let (report, warnings) = succeed(&mut command(least));
    let number = |key: &str| report[key].as_f64().unwrap();
    assert!(number("cpu_bytes") + number("gpu_bytes") <= number("memory_budget_bytes"));
    assert!(number("lod_pixels_achieved") > 2.0 && warnings.contains("--memory-budget"));
}

#[test]
#[ignore = "needs FARFIELD_SAMPLES"]
fn a_minecraft_region_shows_its_forest_without_a_validation_message() {
    let (samples, folder) = (samples(), tempfile::tempdir().unwrap());
    let mut command = farfield(folder.path(), "render -o a.png --size 320x180");
    let (report, _) = succeed(command.arg(samples.join("anvil/mc1.21/r.0.0.mca")));
    assert!(report["terrain_draw_calls"].as_u64().unwrap() < 10);
    let pixels = read_png(&folder.path().join("a.png"));
    assert!(
        pixels.iter().filter(|[r, g, b]| u16::from(*g) > u16::from(*r.max(b)) + 15).count()
            > pixels.len() / 40
    );
}

#[test]
fn levels_add_up_to_the_totals_and_have_the_pixels_of_their_colour() {
    let folder = tempfile::tempdir().unwrap();
    let view = "-o a.png --depth a.npy --size 97x55 --distance 20000 --view lod --solid";
    for more in ["", "--draw direct", "--lod-metric error --mesher compute"] {
        let (report, _) = succeed(&mut farfield(folder.path(), &format!("render {view} {more}")));
        let levels: Vec<LevelStats> = serde_json::from_value(report["levels"].clone()).unwrap();
        let sum = |part: fn(&LevelStats) -> u64| levels.iter().map(part).sum::<u64>();
        assert_eq!(report["nodes_resident"], sum(|level| level.nodes as u64));
        assert_eq!(report["quads_resident"], sum(|level| level.quads_resident));
        assert_eq!(report["quads_drawn"], sum(|level| level.quads_drawn));
        assert_eq!(report["arena_bytes"], sum(|level| level.bytes));
        let ground = Vec::from_iter(
            read_npy(&folder.path().join("a.npy")).1.into_iter().filter(|one| one.is_finite()),
        );
        assert_eq!(ground.len() as u64, sum(|level| level.pixels));
        assert_eq!(report["farthest_visible_blocks"], ground.into_iter().fold(0.0, f32::max));

        let pixels = read_png(&folder.path().join("a.png"));
        for level in levels.iter().filter(|level| level.nodes > 0) {
            // Top faces have the level's full colour, and side faces are darker.
            let shades = [1.0, 0.8, 0.65].map(|part| level.colour().0.map(|c| part * f64::from(c)));
            let is_its = |pixel: &&[u8; 3]| {
                shades
                    .iter()
                    .any(|shade| (0..3).all(|n| (shade[n] - f64::from(pixel[n])).abs() < 1.5))
            };
            assert_eq!(pixels.iter().filter(is_its).count() as u64, level.pixels, "{level:?}");
            assert!(level.generate_ms > 0.0 && level.mesh_ms > 0.0);
        }
    }
}

#[test]
fn samples_average_as_a_larger_picture_does_in_linear_light_and_leave_the_depth() {
    let folder = tempfile::tempdir().unwrap();
    let render = |more: &str| {
        let view = "checker --region 0,0,0,9,9,9 --lod-pixels 0 --off shadows,antialiasing -o a.png --depth a.npy";
        succeed(&mut farfield(folder.path(), &format!("render {view} {more}")));
        let linear = |byte: u8| ((f64::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        let greens =
            read_png(&folder.path().join("a.png")).into_iter().map(|[_, green, _]| linear(green));
        (Vec::from_iter(greens), read_npy(&folder.path().join("a.npy")).1)
    };
    let [one, many, large] =
        ["--size 24x24", "--size 24x24 --samples 64", "--size 384x384"].map(render);
    let truth = |n: usize| {
        (0..256).map(|k| large.0[(n / 24 * 16 + k / 16) * 384 + n % 24 * 16 + k % 16]).sum::<f64>()
            / 256.0
    };
    let error =
        |picture: &[f64]| (0..576).map(|n| (picture[n] - truth(n)).abs()).sum::<f64>() / 576.0;
    assert!(error(&many.0) < 0.004 && error(&one.0) > 0.02, "{} {}", error(&many.0), error(&one.0));
    assert_eq!(one.1, many.1);
    assert_eq!(
        render("--size 24x24 --view normals"),
        render("--size 24x24 --view normals --samples 4")
    );
}

#[test]
fn the_error_metric_keeps_a_plain_coarse_and_the_other_options_of_detail_have_their_effect() {
    let folder = tempfile::tempdir().unwrap();
    let count = |key: &str, args: &str| {
        let command = format!("render -o a.png --size 160x90 --distance 4096 --view lod {args}");
        succeed(&mut farfield(folder.path(), &command)).0[key].as_f64().unwrap()
    };
    let plain = |metric| {
        count(
            "nodes_resident",
            &format!("flat --lod-pixels 0.5 --lod-metric {metric} --off visibility"),
        )
    };
    assert!(10.0 * plain("error") < plain("width"));
    let quads = ["--off ao", "--ao-level 1", "--ao-level 4"].map(|ao| count("quads_resident", ao));
    assert!(quads[0] < quads[1] && quads[1] < quads[2], "{quads:?}");
    assert_eq!(count("quads_resident", "--upload-cap 16KiB"), quads[1]);
}
