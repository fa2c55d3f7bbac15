//! A world's materials and the atlas's tiles, as shaders read them.

use std::sync::Arc;

use farfield_assets::{Atlas, TILE_TEXELS, Tile};
use farfield_gpu::{Buffer, Gpu, Image, ImageSpec, Memory, Recorder, Result, vk};
use farfield_shaders::constants::{NO_TILES, TILE_BITS};
use farfield_shaders::shared::MaterialRecord;
use farfield_storage::{Material, MaterialTable, Srgb, Surface};
use glam::{Vec3, Vec4};

const MIPS: u32 = TILE_TEXELS.ilog2() + 1;

/// The material records, and the tiles as layers of a texture array, so that no mip level can
/// bleed.
pub(crate) struct Materials {
    pub(crate) tiles: Image,
    pub(super) records: Buffer,
    /// The texels and the records, until they have been uploaded.
    staged: Option<[Buffer; 2]>,
}

impl Materials {
    pub(crate) fn new(gpu: &Arc<Gpu>, materials: &MaterialTable, atlas: &Atlas) -> Result<Self> {
        let mip = |mip: u32| atlas.tiles().iter().flat_map(move |tile| reduced(tile, 1 << mip));
        let texels = Vec::from_iter((0..MIPS).flat_map(mip).map(encode));
        let mut records = vec![MaterialRecord::default()];
        for (_, material) in materials.iter() {
            records.push(match material.surface {
                Some(Surface { liquid, y, depth_blocks }) => {
                    let plain = records[usize::from(liquid.0)];
                    let colours =
                        plain.colours.map(|colour| colour | u32::from(depth_blocks) << 24);
                    MaterialRecord { colours, surface_y: y, ..plain }
                }
                None => record(material, atlas),
            });
        }

        let (texels, staged) =
            (Buffer::holding(gpu, "tiles", &texels)?, Buffer::holding(gpu, "materials", &records)?);
        let spec = ImageSpec::target("tiles", vk::Format::R8G8B8A8_SRGB, [TILE_TEXELS as u32; 2]);
        let layers = Some(atlas.tiles().len() as u32);
        let tiles = Image::new(gpu, ImageSpec { layers, mips: MIPS, ..spec })?;
        let records = Buffer::new(gpu, "materials", staged.bytes(), Memory::Device)?;
        Ok(Self { tiles, records, staged: Some([texels, staged]) })
    }

    /// Records the upload of the tiles and the records, unless that has been done.
    pub(crate) fn upload(&mut self, recorder: &mut Recorder<'_>) {
        if let Some([texels, records]) = self.staged.take() {
            recorder.transfer_images(c"materials", [&[], &[&self.tiles]], |pass| {
                pass.fill_image(&texels, &self.tiles);
                pass.copy_all(&records, &self.records);
            });
        }
    }
}

fn record(material: &Material, atlas: &Atlas) -> MaterialRecord {
    let with_colours = |colours: [Srgb; 2]| MaterialRecord {
        colours: colours
            .map(|Srgb([r, g, b])| u32::from_le_bytes([r, g, b, material.is_canopy.into()])),
        root_colours: colours.map(|colour| {
            let [r, g, b] =
                colour.to_linear().map(|linear| (1023.0 * linear.sqrt()).round() as u32);
            r | g << 10 | b << 20
        }),
        tiles: NO_TILES,
        surface_y: i32::MAX,
        ..MaterialRecord::default()
    };
    let Some(look) = atlas.look(material) else { return with_colours([material.colour; 2]) };
    let average = |tile: u16| reduced(&atlas.tiles()[usize::from(tile)], TILE_TEXELS)[0].truncate();
    let tint =
        |tile| Vec3::from(material.colour.to_linear()) / average(tile).max(Vec3::splat(1e-3));
    let (tint, [top, side, bottom]) =
        (look.tinted_from.map_or(Vec3::ONE, tint), look.tiles.map(u32::from));
    let colours = [0, 1].map(|n| {
        let [r, g, b, _] = encode((average(look.tiles[n]) * tint).extend(0.0));
        Srgb([r, g, b])
    });
    let tiles = top | side << TILE_BITS | bottom << (2 * TILE_BITS);
    MaterialRecord { tint: tint.into(), tiles, ..with_colours(colours) }
}

/// The tile's linear averages over squares of `step` texels. Holes add nothing to the colour.
fn reduced(tile: &Tile, step: usize) -> Vec<Vec4> {
    let side = TILE_TEXELS / step;
    let average = |n: usize| {
        let corner = (n / side * TILE_TEXELS + n % side) * step;
        let texels =
            (0..step * step).map(|k| decode(tile[corner + k / step * TILE_TEXELS + k % step]));
        let sum: Vec4 = texels.map(|t| t.truncate().extend(1.0) * t.w.max(1e-4)).sum();
        (sum.truncate() / sum.w).extend(sum.w / (step * step) as f32)
    };
    (0..side * side).map(average).collect()
}

fn decode([r, g, b, alpha]: [u8; 4]) -> Vec4 {
    Vec3::from(Srgb([r, g, b]).to_linear()).extend(f32::from(alpha) / 255.0)
}

fn encode(linear: Vec4) -> [u8; 4] {
    let srgb =
        |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    linear.truncate().map(srgb).extend(linear.w).to_array().map(|c| (c * 255.0).round() as u8)
}
