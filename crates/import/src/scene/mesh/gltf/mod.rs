//! glTF and GLB scenes, on top of `gltf`: places every instance of every mesh, with its materials.

mod file;

use glam::{Affine2, DMat4, DQuat, Mat4, Vec4, Vec4Swizzles};
use gltf::material::AlphaMode;
use gltf::mesh::Mode;
use gltf::texture::WrappingMode;
use gltf::{Node, Primitive, Semantic, image};

pub(super) use self::file::side_files;
use self::file::{File, INSTANCING, resolve};
use super::soup::{SIMPLIFY, Soup, Surface, Triangle, Vertex};
use super::texture::{Channels, Origin, Wrap};
use crate::ImportError;
use crate::input::Input;
use crate::request::counted;

/// Glass has a hole wherever its alpha is under this.
const CLEAR_ALPHA: f32 = 0.02;

pub(super) fn read(input: Input<'_>) -> Result<Soup, ImportError> {
    let (file, mut soup) = (File::open(input)?, Soup::default());
    let placements = placements(&file)?;
    let placed = file.document.meshes().zip(&placements).filter(|(_, places)| !places.is_empty());
    let (faces, others): (Vec<_>, Vec<_>) = placed
        .flat_map(|(mesh, places)| mesh.primitives().map(move |primitive| (primitive, places)))
        .partition(|(it, _)| {
            matches!(it.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
        });
    let (mut vertices, mut triangles) = (0_u64, 0_u64);
    for (primitive, places) in &faces {
        let own = primitive.get(&Semantic::Positions).map_or(0, |it| it.count());
        let corners = primitive.indices().map_or(own, |it| it.count());
        let all = |count: usize| (count as u64).saturating_mul(places.len() as u64);
        vertices = vertices.saturating_add(all(own));
        triangles = triangles.saturating_add(all(if primitive.mode() == Mode::Triangles {
            corners / 3
        } else {
            corners
        }));
    }
    soup.reserve(input, vertices, triangles)?;
    faces.iter().try_for_each(|(primitive, places)| add(&file, &mut soup, primitive, places))?;
    if !others.is_empty() {
        soup.warnings.push(format!(
            "left out {} of lines or points",
            counted(others.len() as u64, "primitive")
        ));
    }
    if file.document.skins().len() > 0 || faces.iter().any(|(it, _)| it.morph_targets().len() > 0) {
        soup.warnings
            .push("skins and morph targets are ignored: each mesh is in its rest pose".into());
    }
    Ok(soup)
}

/// For each mesh, the transform of each of its instances in the default scene.
fn placements(file: &File) -> Result<Vec<Vec<DMat4>>, ImportError> {
    let document = &file.document;
    let mut is_met = vec![false; document.nodes().len()];
    let roots = match document.default_scene().or(document.scenes().next()) {
        Some(scene) => Vec::from_iter(scene.nodes()),
        None => {
            let mut is_child = is_met.clone();
            document
                .nodes()
                .flat_map(|node| node.children())
                .for_each(|it| is_child[it.index()] = true);
            document.nodes().filter(|node| !is_child[node.index()]).collect()
        }
    };
    let mut pending = Vec::from_iter(roots.into_iter().map(|node| (node, DMat4::IDENTITY)));
    let (mut placements, mut count) = (vec![Vec::new(); document.meshes().len()], 0);
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut is_met[node.index()], true) {
            return Err(file
                .input
                .damaged(format!("node {} is in a cycle, or has two parents", node.index())));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        if let Some(mesh) = node.mesh() {
            placements[mesh.index()]
                .extend(instances(file, &node, &mut count)?.map(|own| transform * own));
        }
        pending.extend(node.children().map(|child| (child, transform)));
    }
    Ok(placements)
}

/// The transform of each instance of a node's mesh, within the node. `total` counts all instances.
fn instances(
    file: &File,
    node: &Node,
    total: &mut u64,
) -> Result<impl Iterator<Item = DMat4> + use<>, ImportError> {
    let index = |name: &str| node.extension_value(INSTANCING)?["attributes"][name].as_u64();
    let mut accessors = Vec::new();
    for index in ["SCALE", "ROTATION", "TRANSLATION"].map(index) {
        let missing = || file.input.damaged("an instance names an accessor that is not there");
        accessors.push(
            index
                .map(|n| file.document.accessors().nth(n as usize).ok_or_else(missing))
                .transpose()?,
        );
    }
    let count = accessors.iter().flatten().next().map_or(1, |accessor| accessor.count());
    *total = total.saturating_add(count as u64);
    file.input.check_memory(total.saturating_mul(2 * size_of::<DMat4>() as u64), SIMPLIFY)?;
    let read = |n: usize, unset: Vec4| {
        accessors[n].as_ref().map_or(Ok(vec![unset; count]), |it| file.vectors(it, count))
    };
    let (scales, turns, shifts) = (read(0, Vec4::ONE)?, read(1, Vec4::W)?, read(2, Vec4::ZERO)?);
    Ok((0..count).map(move |n| {
        let turn = DQuat::from_vec4(turns[n].normalize_or(Vec4::W).as_dvec4());
        DMat4::from_scale_rotation_translation(
            scales[n].xyz().as_dvec3(),
            turn,
            shifts[n].xyz().as_dvec3(),
        )
    }))
}

fn add(
    file: &File,
    soup: &mut Soup,
    primitive: &Primitive,
    places: &[DMat4],
) -> Result<(), ImportError> {
    let count = primitive.get(&Semantic::Positions).map_or(0, |it| it.count());
    let read =
        |semantic| primitive.get(&semantic).map_or(Ok(Vec::new()), |it| file.vectors(&it, count));
    let mut vertices = Vec::from_iter(
        read(Semantic::Positions)?.iter().map(|it| Vertex::new(it.xyz().as_dvec3())),
    );
    vertices
        .iter_mut()
        .zip(read(Semantic::Colors(0))?)
        .for_each(|(vertex, colour)| vertex.set_light(colour));
    if let Some((set, transform)) = add_surface(file, soup, &primitive.material())? {
        for (vertex, uv) in vertices.iter_mut().zip(read(Semantic::TexCoords(set))?) {
            vertex.uv = transform.transform_point2(uv.xy());
        }
    }
    let indices = primitive
        .indices()
        .map_or_else(|| Ok((0..count as u32).collect()), |it| file.indices(&it))?;
    if indices.iter().any(|index| *index as usize >= count) {
        return Err(file.input.damaged("a face names a vertex that is not there"));
    }
    let runs = indices.array_windows();
    let mut faces: Vec<[u32; 3]> = match primitive.mode() {
        Mode::TriangleStrip => runs
            .enumerate()
            .map(|(n, &[a, b, c])| if n % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        Mode::TriangleFan => runs.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.into(),
    };
    // Strips are joined by repeating an index.
    faces.retain(|[a, b, c]| primitive.mode() == Mode::Triangles || (a != b && b != c && c != a));
    for place in places {
        let (first, surface) = (soup.vertices.len() as u32, soup.surfaces.len() as u32 - 1);
        let order = if place.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        soup.vertices.extend(
            vertices
                .iter()
                .map(|it| Vertex { position: place.transform_point3(it.position), ..*it }),
        );
        soup.triangles.extend(
            faces.iter().map(|face| Triangle { corners: order.map(|n| first + face[n]), surface }),
        );
    }
    Ok(())
}

/// Adds a material's surface. If it has a texture, returns which set of coordinates that uses, and
/// their transform.
fn add_surface(
    file: &File,
    soup: &mut Soup,
    material: &gltf::Material,
) -> Result<Option<(u32, Affine2)>, ImportError> {
    let metallic = material.pbr_metallic_roughness();
    let (colour, info) = match material.pbr_specular_glossiness() {
        Some(glossy) => (glossy.diffuse_factor(), glossy.diffuse_texture()),
        None => (metallic.base_color_factor(), metallic.base_color_texture()),
    };
    let (mut surface, mode) = (Surface::plain(colour.into()), material.alpha_mode());
    surface.is_glass = mode == AlphaMode::Blend
        || material.transmission().is_some_and(|it| it.transmission_factor() > 0.0);
    surface.cutoff = match mode {
        AlphaMode::Opaque => 0.0,
        AlphaMode::Mask => material.alpha_cutoff().unwrap_or(0.5),
        AlphaMode::Blend => CLEAR_ALPHA * surface.colour.w,
    };
    match info.as_ref().map(|info| (info.texture().source(), info.texture().sampler())) {
        Some((Some(image), sampler)) => {
            let channels =
                if mode == AlphaMode::Opaque { Channels::Colour } else { Channels::ColourAndAlpha };
            let embedded = format!("image {}", image.index());
            surface.texture = Some(match image.source() {
                image::Source::View { view, .. } => soup
                    .image(embedded, channels, || Ok(Origin::Embedded(file.view(&view)?.into())))?,
                image::Source::Uri { uri, .. } => {
                    let name = if uri.starts_with("data:") { embedded } else { uri.into() };
                    soup.image(name, channels, || resolve(file.input, uri))?
                }
            });
            surface.mask = surface.texture.filter(|_| mode != AlphaMode::Opaque);
            surface.wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
                WrappingMode::Repeat => Wrap::Repeat,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
                WrappingMode::ClampToEdge => Wrap::Clamp,
            });
        }
        Some((None, _)) => {
            let warning = "left out a texture that has no PNG or JPEG image".to_owned();
            soup.warnings.extend((!soup.warnings.contains(&warning)).then_some(warning));
        }
        None => {}
    }
    soup.surfaces.push(surface);
    Ok(info.map(|info| match info.texture_transform() {
        Some(own) => (
            own.tex_coord().unwrap_or(info.tex_coord()),
            Affine2::from_scale_angle_translation(
                own.scale().into(),
                -own.rotation(),
                own.offset().into(),
            ),
        ),
        None => (info.tex_coord(), Affine2::IDENTITY),
    }))
}
