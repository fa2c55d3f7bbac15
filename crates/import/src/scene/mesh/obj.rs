//! Wavefront OBJ meshes and their MTL libraries, on top of `tobj`.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::path::PathBuf;

use glam::{Affine2, DVec2, DVec3, Vec2, Vec4};
use tobj::LoadOptions;

use super::soup::{GREY, SIMPLIFY, Soup, Surface, Vertex, named_file};
use super::texture::{Channels, Wrap};
use crate::input::Input;
use crate::request::counted;
use crate::scene::colour::full_scale;
use crate::{ImportError, text};

/// The parser's memory, as a multiple of the file's size.
const COPIES: u64 = 4;

/// A material of a library.
struct Material {
    name: String,
    surface: Surface,
    colour_map: Option<Map>,
    alpha_map: Option<Map>,
}

/// A statement such as `map_Kd`.
struct Map {
    path: PathBuf,
    transform: Affine2,
    wrap: Wrap,
}

/// Gives `take` the keyword and the rest of each statement, with continued lines joined.
fn for_each_statement(
    input: Input<'_>,
    mut take: impl FnMut(&str, &str),
) -> Result<(), ImportError> {
    let (mut file, mut bytes) = (text::open(input)?, Vec::new());
    let length = input.path.metadata().map_err(ImportError::io(input.path))?.len();
    input.check_memory(length.saturating_mul(COPIES), SIMPLIFY)?;
    while file.read_until(b'\n', &mut bytes).map_err(ImportError::io(input.path))? > 0 {
        if let Some(start) = bytes.trim_ascii_end().strip_suffix(b" \\") {
            bytes.truncate(start.len() + 1);
            continue;
        }
        for line in String::from_utf8_lossy(&bytes).split('\r') {
            if let Some((keyword, rest)) = line.trim().split_once([' ', '\t']) {
                take(keyword, rest.trim_start());
            }
        }
        bytes.clear();
    }
    Ok(())
}

/// The files of an `mtllib` statement: one name, which may have spaces, or several.
fn library_files(input: Input<'_>, statement: &str) -> Result<Vec<PathBuf>, ImportError> {
    let are_several =
        statement.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
    let names =
        statement.split(|c: char| are_several && c.is_whitespace()).filter(|name| !name.is_empty());
    names.map(|name| named_file(input, name.trim_matches('"'))).collect()
}

pub(super) fn side_files(input: Input<'_>) -> Result<Vec<PathBuf>, ImportError> {
    let (mut statements, mut files) = (BTreeSet::new(), Vec::new());
    for_each_statement(input, |keyword, rest| {
        statements.extend((keyword == "mtllib").then(|| rest.to_owned()))
    })?;
    for statement in statements {
        for path in library_files(input, &statement)? {
            let materials = library(Input { path: &path, ..input }).unwrap_or_default();
            let maps = materials.into_iter().flat_map(|it| [it.colour_map, it.alpha_map]).flatten();
            files.extend(maps.map(|map| map.path).chain([path]));
        }
    }
    Ok(files)
}

pub(super) fn read(input: Input<'_>) -> Result<Soup, ImportError> {
    // The parser gets only the statements that it reads well. It would take a line for a face.
    let (mut text, mut soup) = ("mtllib all\n".to_owned(), Soup::default());
    let (mut libraries, mut used, mut others) = (BTreeSet::new(), BTreeSet::new(), 0);
    for_each_statement(input, |keyword, rest| match keyword {
        "mtllib" => _ = libraries.insert(rest.to_owned()),
        "usemtl" => {
            used.insert(rest.to_owned());
            text.extend([keyword, " ", rest, "\n"]);
        }
        "v" | "vt" | "vn" | "f" => {
            text.extend([keyword, " ", rest.split('#').next().unwrap_or(rest), "\n"])
        }
        "l" | "p" | "curv" | "surf" => others += 1,
        _ => {}
    })?;
    let mut materials = Vec::new();
    for statement in libraries {
        for path in library_files(input, &statement)? {
            match path.exists() {
                true => materials.extend(library(Input { path: &path, ..input })?),
                false => soup
                    .warnings
                    .push(format!("left out the materials of {}: it is missing", path.display())),
            }
        }
    }
    materials.iter().for_each(|material| _ = used.remove(&material.name));
    if !used.is_empty() && soup.warnings.is_empty() {
        soup.warnings.push(format!(
            "these materials are not defined, and are grey: {}",
            Vec::from_iter(used).join(", ")
        ));
    }
    let options = LoadOptions {
        single_index: true,
        ignore_points: true,
        ignore_lines: true,
        ..LoadOptions::default()
    };
    let names = || materials.iter().map(|material| material.name.clone()).zip(0..).collect();
    let stand_ins = |_: &_| Ok((vec![tobj::Material::default(); materials.len()], names()));
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, stand_ins)
        .map_err(|why| input.damaged(why.to_string()))?;
    drop(text);
    let colours = models.iter().flat_map(|model| &model.mesh.vertex_color);
    let full = full_scale(colours.fold(0.0, |most, channel| channel.max(most)) as f32);
    for model in models {
        let material = model.mesh.material_id.map(|id| &materials[id]);
        add(input, &mut soup, &model.mesh, material, full)?;
    }
    if others > 0 {
        soup.warnings
            .push(format!("left out {}: lines, points or curves", counted(others, "element")));
    }
    Ok(soup)
}

/// `full` is the value of full brightness in the vertices' colours.
fn add(
    input: Input<'_>,
    soup: &mut Soup,
    mesh: &tobj::Mesh,
    material: Option<&Material>,
    full: f32,
) -> Result<(), ImportError> {
    let (count, first) = (mesh.positions.len() / 3, soup.vertices.len() as u32);
    soup.reserve(input, count as u64, mesh.indices.len() as u64 / 3)?;
    let has_colours = mesh.vertex_color.len() == 3 * count;
    let mut surface = material.map_or(Surface::plain(GREY), |material| material.surface);
    let mut transform = Affine2::IDENTITY;
    if let Some(Material { name, colour_map, alpha_map, .. }) = material
        && let Some(map) = colour_map.as_ref().or(alpha_map.as_ref())
    {
        if mesh.texcoords.len() == 2 * count {
            let mut image = |map: &Option<Map>, channels| {
                map.as_ref().map(|it| soup.image_file(it.path.clone(), channels)).transpose()
            };
            surface.texture = image(colour_map, Channels::ColourAndAlpha)?;
            surface.mask = image(alpha_map, Channels::Mask)?.or(surface.texture);
            (surface.wrap, surface.cutoff) =
                ([map.wrap; 2], if surface.is_glass { 0.02 } else { 0.5 });
            transform = map.transform;
        } else {
            let warning =
                format!("left out the texture of {name} where faces lack texture coordinates");
            soup.warnings.extend((!soup.warnings.contains(&warning)).then_some(warning));
        }
    }
    if has_colours && surface.texture.is_none() {
        surface.colour = Vec4::ONE;
    }
    soup.surfaces.push(surface);
    soup.vertices.extend((0..count).map(|n| {
        let mut vertex = Vertex::new(DVec3::from_slice(&mesh.positions[3 * n..]));
        if surface.mask.is_some() {
            let uv =
                transform.transform_point2(DVec2::from_slice(&mesh.texcoords[2 * n..]).as_vec2());
            vertex.uv = Vec2::new(uv.x, 1.0 - uv.y);
        }
        if has_colours {
            vertex.set_srgb(DVec3::from_slice(&mesh.vertex_color[3 * n..]).as_vec3() / full);
        }
        vertex
    }));
    let corners = Vec::from_iter(mesh.indices.iter().map(|corner| first + corner));
    let (mut rest, mut arities) = (&corners[..], mesh.face_arities.iter());
    while let Some(face) = rest.split_off(..arities.next().map_or(3, |arity| *arity as usize)) {
        soup.add_face(input, face, soup.surfaces.len() as u32 - 1)?;
    }
    Ok(())
}

/// The materials of an MTL file.
fn library(input: Input<'_>) -> Result<Vec<Material>, ImportError> {
    let mut text = String::new();
    for_each_statement(input, |keyword, rest| match &*keyword.to_ascii_lowercase() {
        // One number stands for all three channels.
        "kd" => text.extend([
            "Kd ",
            &format!("{} ", rest.split('#').next().unwrap_or(rest)).repeat(3),
            "\n",
        ]),
        "map_kd" => text.extend(["map_Kd ", rest, "\n"]),
        keyword @ ("newmtl" | "d" | "tr" | "map_d") => text.extend([keyword, " ", rest, "\n"]),
        _ => {}
    })?;
    let (materials, _) =
        tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|why| input.damaged(why.to_string()))?;
    let convert = |material: tobj::Material| {
        let map = |statement: Option<String>| statement.map(|it| map(input, &it)).transpose();
        let (colour_map, alpha_map) =
            (map(material.diffuse_texture)?, map(material.dissolve_texture)?);
        // Some exporters write black beside a texture.
        let diffuse = material.diffuse.filter(|colour| colour_map.is_none() || *colour != [0.0; 3]);
        let unset = if colour_map.is_some() { Vec4::ONE } else { GREY };
        let colour = diffuse.map_or(unset, |colour| DVec3::from(colour).as_vec3().extend(1.0));
        let transparency = material.unknown_param.get("tr").and_then(|it| it.parse::<f64>().ok());
        let is_glass =
            material.dissolve.or(transparency.map(|it| 1.0 - it)).is_some_and(|alpha| alpha < 1.0);
        let surface = Surface { is_glass, ..Surface::plain(colour) };
        Ok(Material { name: material.name, surface, colour_map, alpha_map })
    };
    materials.into_iter().map(convert).collect()
}

/// Reads the options of a texture statement, and the file name that follows them.
fn map(input: Input<'_>, statement: &str) -> Result<Map, ImportError> {
    let (mut words, mut scale, mut offset) =
        (statement.split_whitespace().peekable(), Vec2::ONE, Vec2::ZERO);
    let mut wrap = Wrap::Repeat;
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        let numbers = Vec::from_iter(std::iter::from_fn(|| {
            words.next_if(|it| it.parse::<f32>().is_ok())?.parse().ok()
        }));
        let set = |pair: &mut Vec2| {
            numbers.iter().take(2).enumerate().for_each(|(n, number)| pair[n] = *number)
        };
        match option {
            "-s" => set(&mut scale),
            "-o" => set(&mut offset),
            _ if numbers.is_empty() && words.next() == Some("on") && option == "-clamp" => {
                wrap = Wrap::Clamp
            }
            _ => {}
        }
    }
    let path = named_file(input, Vec::from_iter(words).join(" ").trim_matches('"'))?;
    Ok(Map { path, transform: Affine2::from_scale_angle_translation(scale, 0.0, offset), wrap })
}
