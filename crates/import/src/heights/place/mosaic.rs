//! Laying grids side by side on the cells that they share.

use std::array::from_fn;

use glam::DVec2;

use super::{Extent, LATTICE, Placement, Setting, Slot, check_limits};
use crate::ImportError;
use crate::heights::read::{Frame, Grid, Scope};
use crate::request::Request;

/// How far a grid's cells may lie from those of the map, in cells.
const TOLERANCE: f64 = 0.05;
/// Northings fall as rows are counted.
const SOUTHWARD: DVec2 = DVec2::new(1.0, -1.0);
/// The west, south, east and north of the basins that lie over 10 m below sea level and are wider
/// than a download: the Jordan rift, the Caspian's, Qattara and Faiyum, Death Valley, Salton, Turpan,
/// Danakil, Lake Eyre, the Chotts and San Julián. Their shape alone does not tell them from a sea bed.
const DEPRESSIONS: [[f64; 4]; 10] = [
    [35.1, 30.3, 36.0, 33.0],
    [44.0, 36.0, 56.0, 50.5],
    [24.0, 28.0, 31.2, 30.7],
    [-118.0, 35.0, -116.0, 37.0],
    [-117.0, 32.2, -115.0, 34.0],
    [88.0, 42.0, 91.0, 43.5],
    [39.9, 13.0, 41.0, 14.6],
    [136.0, -30.0, 139.0, -27.0],
    [5.5, 33.0, 9.0, 35.0],
    [-69.0, -50.0, -68.1, -49.0],
];

pub(super) fn lay(
    grids: &[Grid],
    scope: Scope,
    request: &mut Request,
) -> Result<Placement, ImportError> {
    let is_version_1 = scope == Scope::Version1;
    let mut frames = Vec::from_iter(grids.iter().map(|grid| grid.frame.clone()));
    join_across_the_date_line(&mut frames, is_version_1);
    // The map has the cells of the first grid with the narrowest columns.
    let width = |n: usize| frames[n].as_ref().map_or(0.0, |frame| frame.step.x);
    let base =
        (0..grids.len()).fold(0, |base, n| if width(n) < 0.99 * width(base) { n } else { base });
    let mut spans = Vec::new();
    for (n, grid) in grids.iter().enumerate() {
        let span = match (&frames[base], &frames[n]) {
            _ if n == base => Ok((DVec2::ZERO, grid.size.as_dvec2(), None)),
            (Some(map), Some(own)) if map.system.name != own.system.name && !is_version_1 => {
                Err(format!("one is in {} and the other in {}", own.system.name, map.system.name))
            }
            (Some(map), Some(own)) => span(map, own, grid.size.as_dvec2()),
            _ => Err("one of them does not say where it lies".into()),
        };
        spans.push(span.map_err(|why| {
            request.unsupported(format!(
                "{} and {} do not share a grid: {why}. farfield does not reproject, so open them \
                 one at a time",
                grid.label, grids[base].label
            ))
        })?);
    }
    let low = spans.iter().map(|span| span.0).fold(DVec2::ZERO, DVec2::min);
    let cells = spans.iter().map(|span| span.0 + span.1).fold(DVec2::ZERO, DVec2::max) - low;
    check_limits(request, cells, 0)?;
    let tiles = grids.iter().zip(spans).map(|(grid, (start, size, resampling))| Slot {
        file: grid.label.clone(),
        start: (start - low).as_ivec2().into(),
        columns: size.x as i32,
        resampling,
        flips: grid.frame.as_ref().map_or([false; 2], |frame| frame.flips),
        values: grid.values,
    });
    let mut placement = Placement {
        cells: cells.as_ivec2().into(),
        cell_metres: None,
        setting: Setting::Earth,
        latitudes: None,
        extent: None,
        tiles: tiles.collect(),
    };
    let Some(Frame { system, corner, step, .. }) = &frames[base] else { return Ok(placement) };
    let corner = corner + low * step * SOUTHWARD;
    let at = |share: DVec2| corner + cells * share * step * SOUTHWARD;
    let middle = at(DVec2::splat(0.5));
    let measured = system.cell_metres(middle, *step, is_version_1);
    let doubt = system.doubt(measured.is_some()).filter(|_| !is_version_1);
    request.warnings.extend(doubt.map(|why| format!("{} {why}", grids[base].label)));
    placement.cell_metres = Some(measured.unwrap_or(step * system.unit).into());
    placement.extent = (!is_version_1).then(|| Extent {
        system: system.name.clone(),
        is_guessed: system.is_guessed,
        corner: corner.into(),
        size: (cells * step).into(),
    });
    if let Some(DVec2 { x: longitude, y: latitude }) = system.locate(middle) {
        placement.latitudes = Some(from_fn(|z| {
            let share = |x: usize| DVec2::new(x as f64, z as f64) / (LATTICE - 1) as f64;
            from_fn(|x| system.locate(at(share(x))).map_or(latitude, |it| it.y) as f32)
        }));
        let is_in = |[west, south, east, north]: &[f64; 4]| {
            (longitude - west).rem_euclid(360.0) < east - west
                && (*south..*north).contains(&latitude)
        };
        // A wider map may reach a real sea.
        let is_local =
            (cells * DVec2::from(placement.cell_metres.unwrap_or_default())).max_element() < 4e5;
        placement.setting = match () {
            () if !system.is_on_earth() => Setting::OtherBody,
            () if is_local && DEPRESSIONS.iter().any(is_in) => Setting::Depression,
            () => Setting::Earth,
        };
    }
    Ok(placement)
}

/// A grid's first column and row on the map, the cells that it covers, and how it is resampled.
type Span = (DVec2, DVec2, Option<[f64; 2]>);

fn span(map: &Frame, own: &Frame, size: DVec2) -> Result<Span, String> {
    let (start, ratio) = ((own.corner - map.corner) / map.step * SOUTHWARD, own.step / map.step);
    let (drift, shift) = (((ratio - 1.0) * size).abs(), (start - start.round()).abs());
    let is_whole = |number: f64| (number - number.round()).abs() < 1e-3;
    if drift.y > TOLERANCE || (drift.x > TOLERANCE && ratio.x < 1.01) {
        let [own, map] =
            [own, map].map(|it| format!("{} x {}", it.step.x as f32, it.step.y as f32));
        Err(format!("one has cells of {own} and the other of {map}"))
    } else if shift.y > TOLERANCE || (shift.x > TOLERANCE && drift.x <= TOLERANCE) {
        Err("one is shifted by a part of a cell".into())
    } else if drift.x <= TOLERANCE {
        Ok((start.round(), size, None))
    } else {
        // Tiles have either their edges on round coordinates, or the centres of their first columns.
        // Some of the second kind have their last columns there too, and share them.
        let has_round_edges = is_whole(own.corner.x / own.step.x);
        let first = if has_round_edges { start.x } else { start.x + (ratio.x - 1.0) / 2.0 }.round();
        let is_shared = !has_round_edges
            && is_whole((size.x - 1.0) * own.step.x * 100.0)
            && size.x % 2.0 == 1.0;
        let columns = if is_shared { (size.x - 1.0) * ratio.x + 1.0 } else { size.x * ratio.x };
        let resampling = [(first + 0.5 - start.x) / ratio.x - 0.5, ratio.x.recip()];
        Ok((start.round().with_x(first), size.with_x(columns.round()), Some(resampling)))
    }
}

/// Moves the western hemisphere to the east of 180°, if that brings the grids closer together.
fn join_across_the_date_line(frames: &mut [Option<Frame>], only_in_degrees: bool) {
    let Some(turn) = frames[0].as_ref().and_then(|it| it.system.turn(only_in_degrees)) else {
        return;
    };
    let mut wests = Vec::from_iter(frames.iter_mut().flatten().map(|it| &mut it.corner.x));
    let moved = |west: f64| if west < -turn / 720.0 { west + turn } else { west };
    let span = |place: &dyn Fn(f64) -> f64| {
        let all = wests.iter().map(|west| place(**west));
        all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)
    };
    if span(&moved) + turn / 360.0 < span(&|west| west) {
        wests.iter_mut().for_each(|west| **west = moved(**west));
    }
}
