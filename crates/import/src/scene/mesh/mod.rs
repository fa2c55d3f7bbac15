//! Triangle meshes, as a source that voxelises any node on demand.
//!
//! Each format's reader gives a [`Soup`] of triangles. The soup is fitted to the grid and sorted into
//! an `index`. To make a node, `voxelise` rasterises the triangles that the index finds there.

mod gltf;
mod index;
mod obj;
mod paint;
mod ply;
mod polygon;
mod soup;
mod source;
mod stl;
mod texture;
mod voxelise;

use std::path::PathBuf;

use farfield_profile::zone;
use farfield_storage::Downsample;

use self::soup::Soup;
use self::source::MeshWorld;
use super::fit::{Extent, is_usable};
use super::guarded;
use crate::ImportError;
use crate::format::Format;
use crate::input::Input;
use crate::request::{Request, counted};

pub(crate) fn open(request: &mut Request, format: Format) -> Result<MeshWorld, ImportError> {
    let (_zone, input) = (zone!("read mesh"), request.input);
    let mut soup = guarded(input, || match format {
        Format::Gltf => gltf::read(input),
        Format::Obj => obj::read(input),
        Format::Stl => stl::read(input),
        _ => ply::read(input),
    })?;
    let extent = clean(input, &mut soup)?;
    request.warnings.append(&mut soup.warnings);
    if request.options.downsample != Downsample::default() {
        let warning =
            "a mesh is voxelised at each level, so --downsample applies only to edits and tiling";
        request.warnings.push(warning.into());
    }
    let fit = extent.fit(request, format);
    soup.vertices.iter_mut().for_each(|vertex| vertex.position = fit.place(vertex.position));
    let textures = texture::decode_all(request, std::mem::take(&mut soup.images), soup.bytes())?;
    Ok(MeshWorld::new(soup, textures, fit.size_blocks, request.options))
}

/// The files that a mesh names.
pub(super) fn side_files(input: Input<'_>, format: Format) -> Result<Vec<PathBuf>, ImportError> {
    match format {
        Format::Gltf => gltf::side_files(input),
        Format::Obj => obj::side_files(input),
        _ => ply::side_files(input),
    }
}

/// Removes the triangles that cannot be voxelised, and returns the extent of the rest.
fn clean(input: Input<'_>, soup: &mut Soup) -> Result<Extent, ImportError> {
    let Soup { vertices, triangles, warnings, .. } = soup;
    if triangles.iter().flat_map(|it| it.corners).any(|corner| corner as usize >= vertices.len()) {
        return Err(input.damaged("a face names a vertex that is not there"));
    }
    let (mut is_used, mut unusable, mut degenerate) = (vec![false; vertices.len()], 0, 0);
    triangles.retain(|triangle| {
        let [a, b, c] = triangle.corners.map(|corner| vertices[corner as usize].position);
        if ![a, b, c].into_iter().all(is_usable) {
            unusable += 1;
        } else if (b - a).cross(c - a).length_squared() == 0.0 {
            degenerate += 1;
        } else {
            triangle.corners.iter().for_each(|corner| is_used[*corner as usize] = true);
            return true;
        }
        false
    });
    for (count, fault) in
        [(unusable, "with a NaN or an infinite corner"), (degenerate, "with no area (degenerate)")]
    {
        warnings.extend(
            (count > 0).then(|| format!("left out {} {fault}", counted(count, "triangle"))),
        );
    }
    if triangles.is_empty() {
        let causes = String::from_iter(warnings.iter().map(|warning| format!("; {warning}")));
        return Err(input.unsupported(format!("it has no triangles to voxelise{causes}")));
    }
    let mut extent = Extent::new();
    let used = vertices.iter().zip(is_used).filter(|(_, is_used)| *is_used);
    used.for_each(|(vertex, _)| extent.add(vertex.position));
    Ok(extent)
}
