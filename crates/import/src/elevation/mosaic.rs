//! Laying tiles side by side on the grid that they share.

use glam::{DVec2, IVec2};

use super::placement::{Placement, Projection};
use super::tile::Tile;
use crate::ImportError;
use crate::input::Input;
use crate::request::Request;

/// How far a tile's cells may lie from those of the first tile, in cells.
const TOLERANCE: f64 = 0.05;
const MAX_SIDE: f64 = (1 << 29) as f64;
const MAX_HEIGHTS: u64 = 1 << 34;

pub(super) struct Mosaic {
    /// Each tile, after the column and row of its first cell.
    pub(super) tiles: Vec<(IVec2, Tile)>,
    pub(super) size: IVec2,
    pub(super) placement: Option<Placement>,
}

impl Mosaic {
    pub(super) fn new(mut tiles: Vec<Tile>, request: &mut Request) -> Result<Self, ImportError> {
        let Some(first) = tiles.first() else {
            return Err(request.unsupported("it holds no elevation models"));
        };
        if first.placement.is_none()
            && !first.is_grey
            && request.options.given_cell_size().is_none()
        {
            request.warnings.push(format!(
                "{} does not say how wide its cells are, so each is one block: give --cell-size",
                first.path.display()
            ));
        }
        join_across_the_date_line(&mut tiles);
        let mut starts = vec![DVec2::ZERO];
        for tile in &tiles[1..] {
            starts.push(offset(&tiles[0], tile).map_err(|why| {
                let [first, other] = [&tiles[0], tile].map(|tile| name(request.input, tile));
                request.unsupported(format!(
                    "{other} and {first} do not share a grid: {why}. \
                     farfield does not reproject, so open them one at a time"
                ))
            })?);
        }
        let low = starts.iter().copied().fold(DVec2::ZERO, DVec2::min);
        let ends = starts.iter().zip(&tiles).map(|(start, tile)| start + tile.size.as_dvec2());
        let size = ends.fold(DVec2::ZERO, DVec2::max) - low;
        let heights: u64 = tiles.iter().map(|tile| tile.size.as_u64vec2().element_product()).sum();
        if size.max_element() > MAX_SIDE || heights > MAX_HEIGHTS {
            return Err(request.too_large(format!(
                "it has {heights} heights on a grid of {} x {}, and the limits are {MAX_HEIGHTS} \
                 and {MAX_SIDE} a side; open a part of it",
                size.x, size.y
            )));
        }
        let placement = tiles[0].placement.clone().map(|first| Placement {
            corner: first.corner + low * first.step * DVec2::new(1.0, -1.0),
            ..first
        });
        let mut placed: Vec<(IVec2, Tile)> = Vec::new();
        for (start, mut tile) in starts.into_iter().map(|at| (at - low).as_ivec2()).zip(tiles) {
            // Downloads come with masks and counts on the same cells, named after the heights.
            match placed.iter().find(|(at, other)| (*at, other.size) == (start, tile.size)) {
                Some((_, other)) => {
                    let [other, own] = [other, &tile].map(|tile| name(request.input, tile));
                    request
                        .warnings
                        .push(format!("left out {own}, which has the same cells as {other}"));
                }
                None => {
                    request.warnings.append(&mut tile.warnings);
                    placed.push((start, tile));
                }
            }
        }
        Ok(Self { tiles: placed, size: size.as_ivec2(), placement })
    }
}

fn name(folder: Input<'_>, tile: &Tile) -> String {
    tile.path.strip_prefix(folder.path).unwrap_or(&tile.path).display().to_string()
}

/// How many cells east and south of `first` a tile starts.
fn offset(first: &Tile, tile: &Tile) -> Result<DVec2, String> {
    let (Some(grid), Some(own)) = (&first.placement, &tile.placement) else {
        return Err("one of them does not say where it lies".into());
    };
    let cells = (own.corner - grid.corner) / grid.step * DVec2::new(1.0, -1.0);
    let drift = (own.step / grid.step - 1.0) * tile.size.max(first.size).as_dvec2();
    if own.system != grid.system {
        Err(format!("one is in {} and the other in {}", own.system, grid.system))
    } else if drift.abs().max_element() > TOLERANCE {
        let [own, grid] =
            [own, grid].map(|it| format!("{} x {}", it.step.x as f32, it.step.y as f32));
        Err(format!("one has cells of {own} and the other of {grid}"))
    } else if (cells - cells.round()).abs().max_element() > TOLERANCE {
        Err("one is shifted by a part of a cell".into())
    } else {
        Ok(cells.round())
    }
}

/// Moves the western hemisphere to the east of 180°, if that brings the tiles closer together.
fn join_across_the_date_line(tiles: &mut [Tile]) {
    let placements = tiles.iter_mut().filter_map(|tile| tile.placement.as_mut());
    let in_degrees = placements.filter(|it| it.projection == Projection::Degrees);
    let mut wests = Vec::from_iter(in_degrees.map(|it| &mut it.corner.x));
    let moved = |west: f64| if west < -0.5 { west + 360.0 } else { west };
    let span = |place: &dyn Fn(f64) -> f64| {
        let all = wests.iter().map(|west| place(**west));
        all.clone().fold(f64::MIN, f64::max) - all.fold(f64::MAX, f64::min)
    };
    if span(&moved) + 1.0 < span(&|west| west) {
        wests.iter_mut().for_each(|west| **west = moved(**west));
    }
}
