//! Draws `atlas.png`: `cargo run -p farfield-assets --example draw_atlas`.
//!
//! A tile is a function from a texel to its colour. All arithmetic is in integers and every
//! pattern wraps at 16 texels, so the picture is the same everywhere and tiles without seams.

use std::error::Error;
use std::fs::File;

type Texel = [u8; 4];

/// The tiles, in the order in which `blocks.toml` numbers them.
const TILES: [fn(i32, i32) -> Texel; 22] = [
    grass,
    grass_side,
    dirt,
    stone,
    sand,
    gravel,
    snow,
    ice,
    log_end,
    bark,
    planks,
    bricks,
    cobble,
    leaves,
    glass,
    water,
    |x, y| ore(x, y, 0xb9b4a6, 60),
    |x, y| ore(x, y, 0x38383b, 61),
    |x, y| ore(x, y, 0xc09a7c, 62),
    |x, y| ore(x, y, 0xe0bb4a, 63),
    |x, y| ore(x, y, if (x + y) % 4 == 0 { 0x62a08a } else { 0xb87348 }, 64),
    |x, y| shade(0xc0c0c0, mottle(x, y, 70), 2),
];
const TILES_ACROSS: usize = 8;
const WIDTH: usize = 16 * TILES_ACROSS;
const HEIGHT: usize = 16 * TILES.len().div_ceil(TILES_ACROSS);

fn main() -> Result<(), Box<dyn Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/atlas.png");
    let mut encoder = png::Encoder::new(File::create(path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture().as_flattened())?;
    writer.finish()?;
    println!("drew {path}");
    Ok(())
}

fn picture() -> Vec<Texel> {
    let texel = |x: usize, y: usize| match TILES.get(y / 16 * TILES_ACROSS + x / 16) {
        Some(tile) => tile(x as i32 % 16, y as i32 % 16),
        None => [0; 4],
    };
    (0..WIDTH * HEIGHT).map(|n| texel(n % WIDTH, n / WIDTH)).collect()
}

/// White noise from −128 to 127.
fn white(x: i32, y: i32, salt: u32) -> i32 {
    let mut bits = ((x & 15) as u32 | ((y & 15) as u32) << 4 | salt << 8).wrapping_mul(0x9e37_79b1);
    bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
    (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35) as i32 >> 24
}

/// Noise in blobs of `wide` by `tall` texels.
fn blobs(x: i32, y: i32, [wide, tall]: [i32; 2], salt: u32) -> i32 {
    let (u, v) = (x % wide, y % tall);
    let row = |y| white(x - u, y, salt) * (wide - u) + white(x - u + wide, y, salt) * u;
    (row(y - v) * (tall - v) + row(y - v + tall) * v) / (wide * tall)
}

/// Fine noise with some clumping.
fn mottle(x: i32, y: i32, salt: u32) -> i32 {
    (2 * blobs(x, y, [2, 2], salt) + 2 * white(x, y, salt + 100)) / 3
}

/// The colour `0xRRGGBB`, brightened or darkened by `noise` in steps of `step_percent`.
fn shade(rgb: u32, noise: i32, step_percent: i32) -> Texel {
    let percent = 100 + (noise + 24).div_euclid(48) * step_percent;
    let [_, r, g, b] = rgb.to_be_bytes().map(|c| (i32::from(c) * percent / 100).min(255) as u8);
    [r, g, b, 255]
}

/// A Voronoi pattern of stones about `size` texels wide. Returns the tone of the stone at a texel,
/// and the texel's distance from that stone's edge.
fn stones(x: i32, y: i32, size: i32, salt: u32) -> (i32, i32) {
    let mut near = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|n| {
        let [left, top] = [x / size + n % 3 - 1, y / size + n / 3 - 1].map(|cell| cell * size);
        let centre = |salt| (white(left, top, salt) + 128) * size / 32;
        let (dx, dy) = (8 * (left - x) + centre(salt), 8 * (top - y) + centre(salt + 1));
        ((dx * dx + dy * dy).isqrt(), white(left, top, salt + 2))
    });
    near.sort_unstable();
    (near[0].1, near[1].0 - near[0].0)
}

fn grass(x: i32, y: i32) -> Texel {
    shade(0x658f43, (2 * blobs(x, y, [1, 2], 1) + mottle(x, y, 2)) / 2, 4)
}

fn grass_side(x: i32, y: i32) -> Texel {
    match y - (4 + white(x, 0, 3) / 70) {
        ..0 => grass(x, y),
        0 => shade(0x68503a, mottle(x, y, 4), 4),
        _ => dirt(x, y),
    }
}

fn dirt(x: i32, y: i32) -> Texel {
    shade(if white(x, y, 5) > 120 { 0x8a7c6c } else { 0x7d5f43 }, mottle(x, y, 4), 5)
}

fn stone(x: i32, y: i32) -> Texel {
    shade(0x82817e, blobs(x, y, [4, 1], 6) + white(x, y, 7) / 4, 4)
}

fn sand(x: i32, y: i32) -> Texel {
    shade(0xd8c898, mottle(x, y, 8), 2)
}

fn gravel(x: i32, y: i32) -> Texel {
    let (tone, inside) = stones(x, y, 2, 9);
    shade(if tone % 3 == 0 { 0x918679 } else { 0x898683 }, tone + 6 * inside - 30, 5)
}

fn snow(x: i32, y: i32) -> Texel {
    shade(0xeef2f7, mottle(x, y, 12), 1)
}

fn ice(x: i32, y: i32) -> Texel {
    let streak = blobs((x + y) & 15, y, [1, 8], 13);
    shade(if streak > 70 { 0xb6d2ee } else { 0xa3c4e8 }, blobs(x, y, [4, 4], 14), 2)
}

fn log_end(x: i32, y: i32) -> Texel {
    let (dx, dy) = ((2 * x - 15).abs(), (2 * y - 15).abs());
    if dx.max(dy) == 15 {
        return bark(x, y);
    }
    let ring = ((dx * dx + dy * dy).isqrt() + dx.max(dy)) / 5;
    shade(0x8c6e46, ring % 2 * 96 - 48 + white(x, y, 15) / 4, 5)
}

fn bark(x: i32, y: i32) -> Texel {
    shade(0x665036, blobs(x, y, [1, 8], 16) + white(x, y, 17) / 3, 7)
}

fn planks(x: i32, y: i32) -> Texel {
    let joint = y % 4 == 3 || x == [3, 11, 6, 14][y as usize / 4];
    let grain = blobs(x, y, [8, 1], 18) * 2 / 3 + white(0, y / 4, 19) / 3 + white(x, y, 20) / 6;
    shade(if joint { 0x86683f } else { 0xa58353 }, grain, 4)
}

fn bricks(x: i32, y: i32) -> Texel {
    let along = (x + y / 4 % 2 * 4) & 15;
    if y % 4 == 3 || along % 8 == 7 {
        return shade(0xa08e80, white(x, y, 21), 2);
    }
    shade(0x985a48, (white(along / 8, y / 4, 22) + mottle(x, y, 23)) * 2 / 3, 4)
}

fn cobble(x: i32, y: i32) -> Texel {
    let (tone, inside) = stones(x, y, 4, 24);
    shade(if inside < 5 { 0x686765 } else { 0x858482 }, tone / 2 + 3 * inside - 30, 5)
}

fn leaves(x: i32, y: i32) -> Texel {
    let [r, g, b, _] = shade(0x467034, mottle(x, y, 27), 8);
    // One hole in each 2 × 2 texels keeps the alpha coverage the same at every mip level.
    let is_hole = white(x / 2, y / 2, 28) & 3 == x % 2 + y % 2 * 2;
    [r, g, b, if is_hole { 0 } else { 255 }]
}

fn glass(x: i32, y: i32) -> Texel {
    let is_frame = x % 15 == 0 || y % 15 == 0;
    let is_glint = (x + y == 7 && (2..6).contains(&x)) || (x + y == 24 && (11..14).contains(&x));
    if is_frame || is_glint { [0xdc, 0xec, 0xf0, 170] } else { [0xc6, 0xde, 0xe6, 70] }
}

fn water(x: i32, y: i32) -> Texel {
    shade(0x35699a, blobs(x, y, [4, 2], 29), 2)
}

fn ore(x: i32, y: i32, rgb: u32, salt: u32) -> Texel {
    let (tone, inside) = stones(x, y, 4, 3 * salt);
    if tone > -60 && inside > 11 { shade(rgb, white(x, y, salt), 4) } else { stone(x, y) }
}

#[test]
fn the_committed_atlas_is_what_this_draws() {
    let file = std::io::Cursor::new(include_bytes!("../atlas.png"));
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    assert_eq!(reader.info().size(), (WIDTH as u32, HEIGHT as u32));
    let mut committed = vec![[0; 4]; WIDTH * HEIGHT];
    reader.next_frame(committed.as_flattened_mut()).unwrap();
    assert!(committed == picture(), "run `cargo run -p farfield-assets --example draw_atlas`");
}
