//! The files beside a raster that place it and scale it: a world file, a `.prj` and GDAL's `.aux.xml`.

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::header::Header;
use crate::ImportError;
use crate::folder::has_extension;
use crate::input::Input;
use crate::text::{self, number};

const WORLD_FILES: [&str; 8] = ["tfw", "tifw", "tiffw", "pgw", "pngw", "jgw", "jpgw", "wld"];

pub(super) fn is_side_file(name: &Path) -> bool {
    has_extension(name, &WORLD_FILES) || has_extension(name, &["prj", "xml", "msk"])
}

/// The file that has a raster's name with another extension, or with one more.
fn find(raster: &Path, extension: &str) -> Option<PathBuf> {
    let cases = [extension.to_owned(), extension.to_uppercase()];
    let names =
        cases.iter().flat_map(|it| [raster.with_added_extension(it), raster.with_extension(it)]);
    names.into_iter().find(|path| path.is_file())
}

/// GDAL's mask of a raster, if that is a file of its own.
pub(super) fn mask(raster: &Path) -> Option<PathBuf> {
    find(raster, "msk").filter(|mask| mask.with_extension("") == raster)
}

pub(super) fn files_beside(raster: &Path) -> impl Iterator<Item = PathBuf> {
    WORLD_FILES.iter().chain(&["prj", "aux.xml", "msk"]).filter_map(|it| find(raster, it))
}

/// The files beside a raster that say where it lies, what its values mean, or which of them are void.
pub fn side_files(raster: &Path) -> Vec<PathBuf> {
    files_beside(&super::files::without_gz(raster)).collect()
}

/// Adds what a raster's side files say to its own header. As in GDAL, an `.aux.xml` counts before the
/// raster itself, and the others after it.
pub(super) fn read(raster: Input<'_>, header: &mut Header) -> Result<(), ImportError> {
    let world_file = WORLD_FILES.iter().find_map(|extension| find(raster.path, extension));
    if let Some(path) = world_file.filter(|_| header.transform.is_none()) {
        let input = Input { path: &path, ..raster };
        let numbers =
            Option::<Vec<_>>::from_iter(text::read(input)?.split_whitespace().map(number));
        let Some(&[xx, yx, xy, yy, x, y]) = numbers.as_deref() else {
            return Err(input.damaged("a world file is six numbers, one on each line"));
        };
        // It gives the centre of the first cell.
        header.transform = Some([x - (xx + xy) / 2.0, xx, xy, y - (yx + yy) / 2.0, yx, yy]);
    }
    if let Some(path) = find(raster.path, "prj").filter(|_| header.system.is_none()) {
        header.set_systems(&text::read(Input { path: &path, ..raster })?);
    }
    if let Some(path) = find(raster.path, "aux.xml") {
        let input = Input { path: &path, ..raster };
        read_auxiliary(&text::read(input)?, header).map_err(|cause| input.damaged(cause))?;
    }
    Ok(())
}

/// Reads GDAL's "persistent auxiliary metadata". An error says what is wrong with it.
fn read_auxiliary(xml: &str, header: &mut Header) -> Result<(), String> {
    fn child<'a>(parent: Option<Node<'a, '_>>, name: &str) -> Option<&'a str> {
        let text = parent?.children().find(|node| node.has_tag_name(name))?.text()?.trim();
        Some(text).filter(|text| !text.is_empty())
    }
    let document = Document::parse(xml.trim_start()).map_err(|error| error.to_string())?;
    let root = document.root_element();
    let is_first =
        |node: &Node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some("1");
    let band = root.children().find(is_first);
    for (name, field) in [
        ("Scale", &mut header.scale),
        ("Offset", &mut header.offset),
        ("NoDataValue", &mut header.no_data),
    ] {
        if let Some(text) = child(band, name) {
            *field = Some(number(text).ok_or(format!("its {name} is not a number"))?);
        }
    }
    header.unit = child(band, "UnitType").map(Into::into).or(header.unit.take());
    if let Some(text) = child(Some(root), "GeoTransform") {
        let numbers = Option::<Vec<_>>::from_iter(text.split(',').map(|part| number(part.trim())));
        let numbers = numbers.and_then(|all| all.try_into().ok());
        header.transform = Some(numbers.ok_or("its GeoTransform is not six numbers")?);
    }
    let of_esri = root.descendants().find(|node| node.has_tag_name("SpatialReference"));
    if let Some(text) = child(Some(root), "SRS").or(child(of_esri, "WKT")) {
        header.set_systems(text);
    }
    Ok(())
}
