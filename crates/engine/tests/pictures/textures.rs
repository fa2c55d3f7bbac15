//! Tiles, their mip levels, and cut-outs.

use glam::DVec3;

use crate::rig::*;

#[test]
fn no_mip_level_shows_a_neighbouring_tile() {
    // Nine tiles: pure red, green and blue for three faces, and white all around them.
    let folder = tempfile::tempdir().unwrap();
    let (atlas, blocks) = (folder.path().join("atlas.png"), folder.path().join("blocks.toml"));
    let tile = |n: usize| {
        [[255; 3], [255, 0, 0], [255; 3], [0, 255, 0], [255; 3], [0, 0, 255]]
            [(n / 48 / 16 * 3 + n % 48 / 16) % 6]
    };
    let mut encoder = png::Encoder::new(std::fs::File::create(&atlas).unwrap(), 48, 48);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(Vec::from_iter((0..48 * 48).map(tile)).as_flattened())
        .unwrap();
    std::fs::write(&blocks, "white = { top = 1, side = 3, bottom = 5 }").unwrap();

    let source = bricks(0, &[([-20; 3], [20; 3], WHITE)]);
    let options = format!("atlas={} blocks={}", atlas.display(), blocks.display());
    let [(mut albedo, _), (mut normals, _)] =
        ["albedo", "normals"].map(|view| engine(&source, &format!("{options} view={view}")));
    for (distance, height) in [(20.5, 0.6), (23.0, -1.0), (40.0, 1.0), (150.0, -0.8), (300.0, 0.9)]
    {
        let eye = DVec3::new(1.0, height, 0.7) * distance;
        let [found, normals] =
            [&mut albedo, &mut normals].map(|engine| shoot(engine, &aim(eye, -eye, 50.0)).0);
        let expected = normals.colours.iter().map(|normal| match normal {
            [0, 0, 0] => [0; 3],
            [_, 255, _] => [255, 0, 0],
            [_, 0, _] => [0, 0, 255],
            _ => [0, 255, 0],
        });
        assert!(
            expected.zip(&found.colours).all(|(expected, found)| gap(expected, *found) <= 1),
            "at {distance}"
        );
    }
}

#[test]
fn tiles_repeat_across_merged_quads_and_average_to_the_coarse_colour() {
    let view = "view=albedo camera=0,3,0 look-at=0,0,0 fov=90 size=192x192 distance=40";
    let (flat, close) = (builtin("flat"), render(&builtin("flat"), view));
    assert!(close == render(&flat, &format!("{view} mesher=culled")));
    // A block is 32 pixels wide and a texel two, with no blur between texels.
    let pixel = |x: usize| close.colours[70 * 192 + x];
    assert!((0..160).all(|x| pixel(x) == pixel(x + 32) && pixel(x) == pixel(x ^ 1)));
    assert!((0..32).any(|x| gap(pixel(x), pixel(0)) > 4));

    let mean = [0, 1, 2].map(|n| {
        (close.colours.iter().map(|c| f64::from(c[n])).sum::<f64>() / 192.0 / 192.0).round() as u8
    });
    let coarse = render(&flat, "view=albedo camera=0,3000,0 look-at=0,0,0 lod-pixels=4");
    assert!(gap(mean, centre_colour(&coarse)) <= 2);
}

#[test]
fn leaves_have_holes_close_by_and_do_not_thin_with_distance() {
    let (mut engine, _) =
        engine(&bricks(0, &[([-90, -90, 0], [90, 90, 1], LEAVES)]), "view=albedo");
    let cover = [2.0, 8.0, 30.0, 120.0].map(|z| {
        let (picture, _) = shoot(&mut engine, &aim(DVec3::new(0.3, 0.2, z), DVec3::NEG_Z, 50.0));
        share(picture.distances.iter().map(|distance| distance.is_finite()))
    });
    assert!(
        cover[0] < 0.9 && cover.iter().all(|far| *far >= cover[0] - 0.03) && cover[3] == 1.0,
        "{cover:?}"
    );
}
