//! Cutting a picture into tiles.

use std::io::Cursor;

/// Texels along each side of a tile.
pub const TILE_TEXELS: usize = 16;
/// The most tiles in one picture (512 × 448 texels). The remaining indices are for the built-in
/// tiles.
const MAX_TILES: usize = 896;

/// One face's picture in sRGB with alpha, top row first.
pub type Tile = [[u8; 4]; TILE_TEXELS * TILE_TEXELS];

/// Decodes a PNG of any colour type, and cuts it into tiles, row by row.
pub(crate) fn cut(file: &[u8]) -> Result<Vec<Tile>, String> {
    let broken = |error| format!("not a PNG that can be read ({error})");
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(broken)?;
    let [width, height] = [reader.info().width, reader.info().height].map(|side| side as usize);
    if width % TILE_TEXELS != 0 || height % TILE_TEXELS != 0 {
        return Err(format!("it is {width}x{height}, and both must be multiples of {TILE_TEXELS}"));
    } else if (width / TILE_TEXELS).saturating_mul(height / TILE_TEXELS) > MAX_TILES {
        return Err(format!(
            "it is {width}x{height}, which is more than {MAX_TILES} tiles of 16x16"
        ));
    }
    let channels = reader.output_color_type().0.samples();
    let mut bytes = vec![0; width * height * channels];
    reader.next_frame(&mut bytes).map_err(broken)?;
    let texel = |at: usize| match bytes[at * channels..][..channels] {
        [r, g, b, a] => [r, g, b, a],
        [r, g, b] => [r, g, b, 255],
        [grey, a] => [grey, grey, grey, a],
        ref grey => [grey[0], grey[0], grey[0], 255],
    };
    let corners = (0..height)
        .step_by(TILE_TEXELS)
        .flat_map(|y| (0..width).step_by(TILE_TEXELS).map(move |x| y * width + x));
    Ok(corners
        .map(|corner| {
            std::array::from_fn(|n| texel(corner + n / TILE_TEXELS * width + n % TILE_TEXELS))
        })
        .collect())
}
