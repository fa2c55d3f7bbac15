//! The migration of saves of landscape version 1, which record no placement.
//!
//! Their placement is worked out from the same tags, by the few rules that version had. Those rules
//! are wrong for many files, and must stay so: the saves' edits lie on the land that they gave.

use std::path::{Path, PathBuf};

use super::files::holds_heights;
use super::geokeys::{
    GEOGRAPHIC_SYSTEM, GeoTags, MODEL_TYPE, PROJECTED_SYSTEM, VERTICAL_SYSTEM, VERTICAL_UNIT,
    unit_metres,
};
use super::header::{FOOT_METRES, Header, SURVEY_FOOT_METRES, Values, unit_named};
use super::system::{Kind, System};
use crate::ImportError;
use crate::folder::{entries, has_extension, plain_name};

/// The only files that were read from an archive.
pub(super) fn is_read(name: &Path) -> bool {
    has_extension(name, &["hgt", "tif", "tiff", "geotiff"])
}

/// The files of the first of a folder's three topmost levels that has any.
pub(super) fn files(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool,
    has_encoding: bool,
) -> Result<Vec<PathBuf>, ImportError> {
    let (mut folders, mut found) = (vec![folder.to_owned()], Vec::new());
    for _ in 0..3 {
        let within = folders.iter().map(|folder| entries(folder)).collect::<Result<Vec<_>, _>>()?;
        (folders, found) = within.concat().into_iter().partition(|entry| entry.is_dir());
        found.retain(|file| {
            let is_tile = plain_name(file).ends_with(".hgt.gz")
                || (has_encoding && has_extension(file, &["png"]));
            (is_read(file) || is_tile || holds_heights(file, is_read)) && is_wanted(file)
        });
        if !found.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// Every grid was on WGS 84 or flat, and in metres unless a key said otherwise. The first scale,
/// offset and unit counted, whichever band they belonged to.
pub(super) fn header(tags: &GeoTags) -> Result<(Header, Values), String> {
    let transform = tags.transform()?;
    let [x, step, _, y, ..] = transform.unwrap_or_default();
    let (geographic, projected) = (tags.code(GEOGRAPHIC_SYSTEM), tags.code(PROJECTED_SYSTEM));
    let is_in_degrees = match tags.code(MODEL_TYPE) {
        Some(model @ (1 | 2)) => model == 2,
        _ if geographic.or(projected).is_some() => projected.is_none(),
        _ => step.abs() < 0.01 && x.abs() <= 360.5 && y.abs() <= 90.5,
    };
    let system = if is_in_degrees {
        System::new("degrees", Kind::Degrees, tags.angular_unit().unwrap_or(1.0))
    } else {
        // A projection gives only the latitude, for the cover.
        let own = tags.system().ok().flatten().map(|system| system.kind);
        let kind = own.filter(|kind| matches!(kind, Kind::Projected(_))).unwrap_or(Kind::Plane);
        System::new("its own system", kind, tags.linear_unit().ok().flatten().unwrap_or(1.0))
    };
    // Metadata that was not UTF-8 was passed over.
    let item = |role| tags.item(role, true).filter(|_| !tags.metadata.contains('\u{fffd}'));
    let named = unit_named(&item("unittype").unwrap_or_default().to_lowercase());
    let unit = match (tags.registered(VERTICAL_UNIT), tags.code(VERTICAL_SYSTEM)) {
        (Some(code), _) => unit_metres(code)?,
        (_, Some(5702 | 6360)) => SURVEY_FOOT_METRES,
        (_, Some(8228)) if named != Some(SURVEY_FOOT_METRES) => FOOT_METRES,
        _ => named.unwrap_or(1.0),
    };
    let number =
        |role, usual: f64| item(role).and_then(|text| text.parse().ok()).unwrap_or(usual) * unit;
    let no_data = tags.no_data.trim().parse().ok();
    let values = Values {
        scale: number("scale", 1.0),
        offset: number("offset", 0.0),
        no_data,
        has_usual_marks: no_data.is_none() && transform.is_some(),
        has_absurd_marks: false,
    };
    Ok((Header { transform, system: Some(system), ..Header::default() }, values))
}
