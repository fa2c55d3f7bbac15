//! PLY meshes, with colours for vertices or faces, or one texture.

use std::path::PathBuf;

use glam::{Vec2, Vec3, Vec4};

use super::soup::{GREY, Soup, Surface, Vertex, named_file};
use super::texture::Channels;
use crate::ImportError;
use crate::input::Input;
use crate::scene::colour::full_scale;
use crate::scene::ply::{Ply, Record};

pub(super) fn side_files(input: Input<'_>) -> Result<Vec<PathBuf>, ImportError> {
    Ply::open(input)?.textures().iter().map(|name| named_file(input, name)).collect()
}

pub(super) fn read(input: Input<'_>) -> Result<Soup, ImportError> {
    let (ply, mut soup) = (Ply::open(input)?, Soup::default());
    soup.reserve(input, ply.count("vertex"), ply.count("face"))?;
    let texture = match &ply.textures()[..] {
        [] => None,
        [name] => Some(soup.image_file(named_file(input, name)?, Channels::Colour)?),
        names => {
            soup.warnings.push(format!(
                "left out the textures {}: a PLY may have only one",
                names.join(", ")
            ));
            None
        }
    };
    let flipped = |uv: Vec2| Vec2::new(uv.x, 1.0 - uv.y);
    // Each coloured vertex, with its colour on the file's scale.
    let mut colours = Vec::<(u32, Vec3)>::new();
    ply.read(|element, Record { position, uv, colour, mut corners, corner_uvs, .. }| {
        let first = soup.vertices.len() as u32;
        if element == "vertex" {
            soup.vertices.push(Vertex { uv: flipped(uv), ..Vertex::new(position) });
        } else if element != "face" {
            return Ok(());
        } else {
            // A face with its own colour or texture coordinates needs its own vertices.
            let has_uvs = texture.is_some() && corner_uvs.len() == 2 * corners.len();
            let own_vertices = if has_uvs || colour.is_some() { corners.len() } else { 0 };
            soup.reserve(input, own_vertices as u64, corners.len().saturating_sub(2) as u64)?;
            for (n, corner) in corners[..own_vertices].iter_mut().enumerate() {
                let shared = soup.vertices[..first as usize].get(*corner as usize);
                let shared = *shared
                    .ok_or_else(|| input.damaged("a face names a vertex that is not there"))?;
                let uv = if has_uvs {
                    flipped(Vec2::from_slice(&corner_uvs[2 * n..]))
                } else {
                    shared.uv
                };
                soup.vertices.push(Vertex { uv, ..shared });
                *corner = first + n as u32;
            }
            soup.add_face(input, &corners, 0)?;
        }
        if let Some(colour) = colour.filter(|_| texture.is_none()) {
            colours.extend((first..soup.vertices.len() as u32).map(|vertex| (vertex, colour)));
        }
        Ok(())
    })?;
    let full =
        full_scale(colours.iter().fold(0.0, |most, (_, colour)| colour.max_element().max(most)));
    let is_plain = colours.is_empty() && texture.is_none();
    soup.surfaces
        .push(Surface { texture, ..Surface::plain(if is_plain { GREY } else { Vec4::ONE }) });
    colours
        .into_iter()
        .for_each(|(vertex, colour)| soup.vertices[vertex as usize].set_srgb(colour / full));
    Ok(soup)
}
