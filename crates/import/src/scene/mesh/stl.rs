//! STL meshes, on top of `stl_io`.

use std::io::Cursor;

use glam::Vec3;

use super::soup::{GREY, Soup, Surface, Vertex, read_whole};
use crate::ImportError;
use crate::input::Input;

const BATCH_TRIANGLES: usize = 1 << 12;

pub(super) fn read(input: Input<'_>) -> Result<Soup, ImportError> {
    let mut bytes = read_whole(input, 3)?;
    // The parser takes any file that starts with "solid " for text, as many binary files do. It
    // also stops after the first solid, and needs that to have a name.
    if bytes.contains(&0) {
        bytes[0] = 0;
    } else {
        bytes.make_ascii_lowercase();
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
        let lines = lines.filter(|line| !line.is_empty());
        if !lines.clone().next_back().is_some_and(|line| line.starts_with("endsolid")) {
            return Err(input.damaged("it does not end with \"endsolid\", so it may be cut short"));
        }
        let facets =
            lines.filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
        let all = ["solid all"].into_iter().chain(facets).chain(["endsolid all"]);
        bytes = String::from_iter(all.flat_map(|line| [line, "\n"])).into();
    }
    let (mut soup, mut file) = (Soup::default(), Cursor::new(bytes));
    soup.surfaces.push(Surface::plain(GREY));
    for facet in stl_io::create_stl_reader(&mut file).map_err(|why| input.unreadable(why))? {
        if soup.triangles.len().is_multiple_of(BATCH_TRIANGLES) {
            soup.reserve(input, 3 * BATCH_TRIANGLES as u64, BATCH_TRIANGLES as u64)?;
        }
        let (corners, first) =
            (facet.map_err(|why| input.unreadable(why))?.vertices, soup.vertices.len() as u32);
        soup.vertices.extend(corners.map(|corner| Vertex::new(Vec3::from(corner.0).as_dvec3())));
        soup.add_face(input, &[first, first + 1, first + 2], 0)?;
    }
    Ok(soup)
}
