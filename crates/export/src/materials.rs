//! The glTF materials: one for each pair of a world's material and a tile that it shows.

use std::io;

use farfield_assets::{Atlas, TILE_TEXELS, Tile};
use farfield_mesher::Quad;
use farfield_storage::{Class, Facing, Material, MaterialId, MaterialTable};
use glam::Vec3;
use serde_json::{Value, json};

/// The key of a glTF material.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Surface {
    material: MaterialId,
    /// The face's tile, and the tile of its block's top.
    tiles: Option<[u16; 2]>,
}

impl Surface {
    pub(crate) fn of(quad: Quad, materials: &MaterialTable, atlas: &Atlas) -> Self {
        let texture = materials.get(quad.material()).and_then(|one| one.texture.as_deref());
        let tiles = texture.and_then(|name| atlas.texture(name)).map(|[top, side, bottom]| {
            match quad.facing() {
                Facing::PosY => [top, top],
                Facing::NegY => [bottom, top],
                _ => [side, top],
            }
        });
        Self { material: quad.material(), tiles }
    }

    /// The glTF material, and its PNG if it is textured. `texture` is the index for that PNG.
    pub(crate) fn describe(
        self,
        materials: &MaterialTable,
        atlas: &Atlas,
        texture: usize,
    ) -> io::Result<(Value, Option<Vec<u8>>)> {
        let Some(Material { name, class, colour, .. }) = materials.get(self.material) else {
            return Err(io::Error::other("the mesher made a quad of air"));
        };
        let (mode, alpha, roughness) = match class {
            Class::Opaque => ("OPAQUE", 1.0, 1.0),
            Class::Cutout => ("MASK", 1.0, 1.0),
            Class::Glass => ("BLEND", 0.4, 0.1),
            Class::Liquid => ("BLEND", 0.7, 0.1),
        };
        let colour = linear(colour.0);
        let factor = if self.tiles.is_some() { Vec3::ONE } else { colour };
        let mut pbr = json!({
            "baseColorFactor": factor.extend(alpha).to_array(),
            "metallicFactor": 0,
            "roughnessFactor": roughness,
        });
        let tiles = self.tiles.map(|tiles| tiles.map(|n| &atlas.tiles()[usize::from(n)]));
        let png = tiles.map(|[tile, top]| tinted(tile, colour / average(top))).transpose()?;
        if png.is_some() {
            pbr["baseColorTexture"] = json!({ "index": texture });
        }
        let name = match self.tiles {
            Some([tile, top]) if tile != top => format!("{name}, tile {tile}"),
            _ => name.clone(),
        };
        Ok((json!({ "name": name, "alphaMode": mode, "pbrMetallicRoughness": pbr }), png))
    }
}

fn linear(srgb: [u8; 3]) -> Vec3 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    Vec3::from(srgb.map(|c| decode(f32::from(c) / 255.0).min(1.0)))
}

/// A tile's mean linear colour, weighted by alpha.
fn average(tile: &Tile) -> Vec3 {
    let weighted =
        tile.iter().map(|&[r, g, b, a]| linear([r, g, b]).extend(1.0) * f32::from(a.max(1)));
    let sum: glam::Vec4 = weighted.sum();
    (sum.truncate() / sum.w).max(Vec3::splat(1e-3))
}

/// Bakes the tint into a PNG, because a tint may exceed 1 and a glTF colour factor may not.
fn tinted(tile: &Tile, tint: Vec3) -> io::Result<Vec<u8>> {
    let encode =
        |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let texels = tile.map(|[r, g, b, a]| {
        let [r, g, b] =
            (linear([r, g, b]) * tint).to_array().map(|c| (255.0 * encode(c)).round() as u8);
        [r, g, b, a]
    });
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, TILE_TEXELS as u32, TILE_TEXELS as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(texels.as_flattened())?;
    Ok(png)
}
