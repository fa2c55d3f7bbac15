//! The files and figures of `render`.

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
            "render cell.vox -o a.png --view albedo --size 33x33 --validate",
        ));
        let pixels = read_png(&folder.path().join("a.png"));
        assert_eq!((pixels[16 * 33 + 16], pixels[0]), ([index, 255 - index, 7], [0; 3]));
    }
}

#[test]
fn depth_is_the_distance_along_each_pixels_ray_top_row_first() {
    let folder = tempfile::tempdir().unwrap();
    let view = "--camera -5,10,-7 --look-at 95,10,-7 --fov 90 --size 30x20 --distance 4000";
    succeed(&mut farfield(
        folder.path(),
        &format!("render flat -o a.png --depth a.npy {view} --validate"),
    ));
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
        // Vertices snap to 1/256 pixel, which counts for more the nearer a pixel is to the horizon.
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
                "render -o a.png --size 320x180 --lod-pixels 2 --view lod --memory-budget {budget}"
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
    let mut command = farfield(folder.path(), "render -o a.png --size 320x180 --validate");
    let (report, _) = succeed(command.arg(samples.join("anvil/mc1.21/r.0.0.mca")));
    assert!(report["terrain_draw_calls"].as_u64().unwrap() < 10);
    let pixels = read_png(&folder.path().join("a.png"));
    assert!(
        pixels.iter().filter(|[r, g, b]| u16::from(*g) > u16::from(*r.max(b)) + 15).count()
            > pixels.len() / 40
    );
}
