//! Grids as text, with the easting, the northing and the height of a cell on each line, in any order.

use glam::{DVec2, IVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ascii::MAX_SIDE;
use super::header::{Converter, Header};
use super::{Found, Raster, Rows, Samples};
use crate::ImportError;
use crate::heights::grid::VOID;
use crate::input::Input;
use crate::point_rows::for_each_point;

/// Points that fill less than this share of their grid are scattered, and only seem to lie on it.
const LEAST_SHARE: f64 = 0.02;
const SCATTERED: &str = "its points do not lie on a regular grid; make one of them with gdal_grid";
/// A file whose first points are a grid is taken for one, without reading the rest.
const PROBED_POINTS: u64 = 1 << 18;

type Lines = [FxHashSet<u64>; 2];

/// The first and the last coordinate and the number of lines on each axis, if `count` points with
/// these coordinates are a grid.
fn lattice(seen: &Lines, count: u64) -> Option<[(f64, f64, f64); 2]> {
    let [x, y] =
        seen.each_ref().map(|lines| axis(lines.iter().copied().map(f64::from_bits).collect()));
    let size = DVec2::new(x?.2, y?.2);
    let is_filled = count as f64 >= LEAST_SHARE * size.element_product();
    (size.max_element() <= MAX_SIDE as f64 && size != DVec2::ONE && is_filled).then_some([x?, y?])
}

/// Whether a file's points are scattered, or lie above each other, so that they are not a grid.
pub(crate) fn is_point_cloud(input: Input<'_>) -> Result<bool, ImportError> {
    let (mut seen, mut heights) = (Lines::default(), FxHashMap::default());
    let (mut count, mut stacked, mut verdict) = (0, 0, None);
    // One point in a hundred may be a mistake in a grid, which the grid's reader reports.
    let is_stacked = |stacked: u64, count: u64| 100 * stacked > count.min(PROBED_POINTS);
    for_each_point(input, |[x, y, z], _| {
        count += 1;
        seen.iter_mut().zip([x, y]).for_each(|(lines, at)| _ = lines.insert(at.to_bits()));
        if count <= PROBED_POINTS {
            stacked +=
                u64::from((*heights.entry([x, y].map(f64::to_bits)).or_insert(z) - z).abs() > 0.01);
        }
        if seen.iter().any(|lines| lines.len() > MAX_SIDE)
            || (count == PROBED_POINTS && is_stacked(stacked, count))
        {
            verdict = Some(true);
        } else if count == PROBED_POINTS && lattice(&seen, count).is_some() {
            verdict = Some(false);
        }
        Ok(verdict.is_none())
    })?;
    Ok(verdict.unwrap_or_else(|| {
        count > 0 && (is_stacked(stacked, count) || lattice(&seen, count).is_none())
    }))
}

pub(super) fn describe(input: Input<'_>) -> Found<Raster> {
    let (mut seen, mut count) = (Lines::default(), 0_u64);
    let is_whole = for_each_point(input, |point, _| {
        count += 1;
        (0..2).for_each(|axis| _ = seen[axis].insert(point[axis].to_bits()));
        Ok(seen.iter().all(|lines| lines.len() <= MAX_SIDE))
    })?;
    let Some([x, y]) = lattice(&seen, count).filter(|_| is_whole) else {
        let cause = if count == 0 { "it has no lines of x, y and z" } else { SCATTERED };
        return Ok(Err(input.unsupported(cause)));
    };
    let (size, span) = (DVec2::new(x.2, y.2), DVec2::new(x.1 - x.0, y.1 - y.0));
    // A single row or column has square cells.
    let step = span / (size - 1.0).max(DVec2::ONE);
    let step = DVec2::select(step.cmpgt(DVec2::ZERO), step, DVec2::splat(step.max_element()));
    input.check_memory(
        4 * size.element_product() as u64,
        "convert it to a GeoTIFF with gdal_translate",
    )?;
    let (first, size) = (DVec2::new(x.0, y.1), size.as_ivec2());
    let transform =
        Some([first.x - step.x / 2.0, step.x, 0.0, first.y + step.y / 2.0, 0.0, -step.y]);
    let read = Box::new(move |input: Input<'_>, converter: &mut Converter, rows: Rows<'_>| {
        let mut heights = vec![VOID; size.as_usizevec2().element_product()];
        for_each_point(input, |[x, y, z], row| {
            let cell = (DVec2::new(x - first.x, first.y - y) / step).round().as_ivec2();
            let cell = cell.clamp(IVec2::ZERO, size - 1).as_usizevec2();
            let (old, new) = (&mut heights[cell.y * size.x as usize + cell.x], converter.steps(z));
            if ![VOID, new].contains(old) {
                return Err(input.unsupported(format!(
                    "line {} gives {x}, {y} a second height, so it is not a grid",
                    row.line
                )));
            }
            *old = new;
            Ok(true)
        })?;
        heights
            .chunks(size.x as usize)
            .enumerate()
            .try_for_each(|(row, heights)| rows(row, heights))
    });
    let header = Header { transform, ..Header::default() };
    Ok(Ok(Raster { size, samples: Samples::Wide, header, values: None, read }))
}

/// The first and the last of some coordinates, and how many evenly spaced lines they span, if they
/// lie on such lines. Coordinates are often rounded, so each gap is counted on its own.
fn axis(mut lines: Vec<f64>) -> Option<(f64, f64, f64)> {
    lines.sort_by(f64::total_cmp);
    lines.dedup_by(|a, b| *a - *b < 1e-8);
    let (first, last) = (*lines.first()?, *lines.last()?);
    let gaps = lines.array_windows().map(|[a, b]| b - a);
    let least = gaps.clone().fold(f64::INFINITY, f64::min);
    let single = gaps.clone().filter(|gap| *gap < 1.5 * least);
    let usual = single.clone().sum::<f64>() / single.count() as f64;
    let count = gaps.map(|gap| (gap / usual).round()).sum::<f64>();
    let off = |line: &f64| ((line - first) / (last - first) * count + 0.5).fract() - 0.5;
    (count == 0.0 || lines.iter().all(|line| off(line).abs() < 0.2)).then_some((
        first,
        last,
        count + 1.0,
    ))
}
