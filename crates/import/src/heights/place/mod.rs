//! Placing: which grids are the heights, where each lies, and how large a cell is on the ground.

mod choice;
mod mosaic;
mod shape;
mod tile;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) use self::shape::Shape;
pub(super) use self::tile::Tile;
use super::read::{Grid, Scope, Values};
use crate::ImportError;
use crate::request::Request;

const MAX_SIDE: i64 = 1 << 29;
const MAX_HEIGHTS: i64 = 1 << 34;
/// Latitudes are kept at this many points along each side of the map.
const LATTICE: usize = 9;

/// Everything that decides where a landscape's heights lie. A save records it, so that its edits
/// stay in place however a later release would read the files. `docs/saves.md` has its members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    cells: [i32; 2],
    /// The sides of a cell on the ground, if the files say.
    cell_metres: Option<[f64; 2]>,
    setting: Setting,
    /// In degrees, row by row from the north-west corner to the south-east, if the files say.
    latitudes: Option<[[f32; LATTICE]; LATTICE]>,
    /// What a georeferenced colour map is placed against.
    pub(super) extent: Option<Extent>,
    tiles: Vec<Slot>,
}

/// The map's north-west corner and its size, in the units of a coordinate system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Extent {
    pub(super) system: String,
    /// Whether the files name no system.
    pub(super) is_guessed: bool,
    pub(super) corner: [f64; 2],
    pub(super) size: [f64; 2],
}

/// Where in the universe a map is, as far as that decides its water and its cover.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Setting {
    Earth,
    /// In one of the Earth's large basins below sea level.
    Depression,
    OtherBody,
}

/// The place of one file on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Slot {
    file: String,
    /// The column and row of its north-west cell.
    pub(super) start: [i32; 2],
    /// How many of the map's columns it covers.
    pub(super) columns: i32,
    /// If it is resampled: its own column at the first of those, and the step to the next.
    resampling: Option<[f64; 2]>,
    /// Whether its columns run west, and whether its rows run north.
    flips: [bool; 2],
    values: Values,
}

/// How a landscape's files are to be placed.
#[derive(Clone, Copy, Debug, Default)]
pub enum Reading<'a> {
    /// By what they say of themselves.
    #[default]
    Fresh,
    /// As a save recorded.
    Recorded(&'a Placement),
    /// For a save of landscape version 1, which has no record: by that version's rules.
    Version1,
}

impl Reading<'_> {
    pub(crate) fn scope(self) -> Scope {
        match self {
            Self::Fresh => Scope::All,
            Self::Recorded(_) => Scope::HeightsOnly,
            Self::Version1 => Scope::Version1,
        }
    }
}

pub(super) fn place(
    grids: Vec<Grid>,
    reading: Reading<'_>,
    request: &mut Request,
) -> Result<(Placement, Vec<Tile>), ImportError> {
    let (placement, grids) = match reading {
        Reading::Recorded(placement) => (placement.clone(), grids),
        Reading::Fresh | Reading::Version1 => {
            let grids = choice::heights_among(grids, reading.scope(), request)?;
            (mosaic::lay(&grids, reading.scope(), request)?, grids)
        }
    };
    let mut grids = FxHashMap::from_iter(grids.into_iter().map(|grid| (grid.label.clone(), grid)));
    let tile = |slot: &Slot| {
        let grid = grids.remove(&slot.file)?;
        let start = IVec2::from(slot.start).as_i64vec2();
        let end = start + grid.size.with_x(slot.columns).as_i64vec2();
        let fits = start.min_element() >= 0 && end.cmple(IVec2::from(placement.cells).into()).all();
        let is_wide =
            slot.columns == grid.size.x || (slot.resampling.is_some() && slot.columns > 0);
        (fits && is_wide).then(|| Tile { slot: slot.clone(), grid })
    };
    let tiles: Option<Vec<_>> = placement.tiles.iter().map(tile).collect();
    let tiles =
        tiles.ok_or_else(|| request.unsupported("its files are not those that were placed"))?;
    let heights = tiles.iter().map(|it| i64::from(it.slot.columns) * i64::from(it.grid.size.y));
    check_limits(request, IVec2::from(placement.cells).as_dvec2(), heights.sum())?;
    Ok((placement, tiles))
}

fn check_limits(request: &Request, cells: DVec2, heights: i64) -> Result<(), ImportError> {
    if cells.max_element() <= MAX_SIDE as f64 && heights <= MAX_HEIGHTS {
        return Ok(());
    }
    Err(request.too_large(format!(
        "its heights span a grid of {} x {}, and the limits are {MAX_SIDE} a side and \
         {MAX_HEIGHTS} heights; open a part of it",
        cells.x, cells.y
    )))
}
