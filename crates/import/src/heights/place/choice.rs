//! Telling the heights from the counts, masks and hillshades that are downloaded with them.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::ImportError;
use crate::heights::read::{Grid, Samples, Scope};
use crate::request::Request;

/// Words in the names of heights, and of the other layers of ALOS, ASTER, Copernicus, EU-DEM,
/// GEBCO, NASADEM, TanDEM-X and `gdaldem`.
const HEIGHTS: &str = "dem dsm dtm dgm dom mnt mdt elev elevation height heights";
const OTHERS: &str = "acm amp aspect cnt com count counts cov datamask density edm err error flm \
    hem hillshade hillshaded hs lsm mask matchtag msk num qa ql roughness shade shaded slope src \
    std stddev stk swb tid tpi tri uncertainty wam wbm";

/// Whether a path names heights or another layer, if it has a word for either. The last one counts.
fn is_named_heights(grid: &Grid) -> Option<bool> {
    grid.label.to_lowercase().rsplit(|c: char| !c.is_ascii_alphabetic()).find_map(|word| {
        let has = |list: &str| list.split(' ').any(|one| one == word);
        (has(HEIGHTS) || has(OTHERS)).then(|| has(HEIGHTS))
    })
}

/// The grids that are the heights, one for each place. A warning names each of the others.
pub(super) fn heights_among(
    mut grids: Vec<Grid>,
    scope: Scope,
    request: &mut Request,
) -> Result<Vec<Grid>, ImportError> {
    let is_version_1 = scope == Scope::Version1;
    // Hillshades and masks have 8 bits, which are too few for a survey.
    let rank = |grid: &Grid| match is_named_heights(grid) {
        _ if is_version_1 => 0,
        Some(false) => 0,
        named => 1 + u8::from(named.is_some()) + 2 * u8::from(grid.samples != Samples::Bytes),
    };
    // Whatever their names, grids of more than 8 bits may be neighbours on one map.
    let least =
        grids.iter().map(rank).max().map_or(0, |best| best - u8::from(best == 2 || best == 4));
    let others = Vec::from_iter(grids.extract_if(.., |grid| rank(grid) < least).map(|it| it.label));
    if !others.is_empty() {
        let warning =
            format!("left out what seem to be counts, masks or shading: {}", others.join(", "));
        request.warnings.push(warning);
    }
    grids.sort_by_key(|grid| u8::MAX - rank(grid));
    let mut chosen: Vec<Grid> = Vec::new();
    for mut grid in grids {
        let has_same_cells = |other: &&Grid| match (&other.frame, &grid.frame) {
            (Some(a), Some(b)) => other.size == grid.size && a.is_like(b),
            _ => false,
        };
        let Some(other) = chosen.iter().find(has_same_cells) else {
            request.warnings.append(&mut grid.warnings);
            chosen.push(grid);
            continue;
        };
        let (own, first) = (&grid.label, &other.label);
        if !is_version_1 && rank(other) == rank(&grid) && digest(other)? != digest(&grid)? {
            return Err(request.unsupported(format!(
                "{first} and {own} cover the same cells, and either may be the heights; \
                 open one of them, or move the other out"
            )));
        }
        request.warnings.push(format!("left out {own}, which has the same cells as {first}"));
    }
    Ok(chosen)
}

/// A hash of a grid's heights, which tells a download from its unpacked copy.
fn digest(grid: &Grid) -> Result<u64, ImportError> {
    let mut hasher = DefaultHasher::new();
    grid.read(grid.values, &mut |_, heights| {
        heights.hash(&mut hasher);
        Ok(())
    })?;
    Ok(hasher.finish())
}
