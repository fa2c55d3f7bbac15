//! Esri's ASCII grids: some keys with their numbers, and then the heights row by row from the north.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use super::header::{Converter, Header};
use super::{Found, Raster, Rows, Samples};
use crate::ImportError;
use crate::input::Input;
use crate::text::{Pieces, number};

pub(super) const MAX_SIDE: usize = 1 << 20;
const KEYS: &str =
    "ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodata_value";

pub(super) fn describe(input: Input<'_>) -> Found<Raster> {
    let (mut words, mut keys) = (Pieces::new(input, false)?, BTreeMap::new());
    while let Some(word) = words.next()? {
        let Some(key) = KEYS.split(' ').find(|key| word.eq_ignore_ascii_case(key)) else { break };
        let value = words.next()?.and_then(number);
        let value = value.ok_or_else(|| input.damaged(format!("its {key} is not a number")))?;
        if keys.insert(key, value).is_some() {
            return Err(input.damaged(format!("it gives {key} twice")));
        }
    }
    if keys.is_empty() {
        return Ok(Err(input.unsupported("it does not start with ncols, as an ASCII grid does")));
    }
    let either = |names: [&str; 2]| {
        let value = names.iter().find_map(|name| keys.get(name)).copied();
        value.ok_or_else(|| input.damaged(format!("its header has no {}", names[0])))
    };
    let size = DVec2::new(either(["ncols"; 2])?, either(["nrows"; 2])?);
    let step = DVec2::new(either(["cellsize", "dx"])?, either(["cellsize", "dy"])?);
    let inset = |key| if keys.contains_key(key) { 0.0 } else { 0.5 };
    let west = either(["xllcorner", "xllcenter"])? - inset("xllcorner") * step.x;
    let south = either(["yllcorner", "yllcenter"])? - inset("yllcorner") * step.y;
    let bytes = input.path.metadata().map_err(ImportError::io(input.path))?.len();
    let DVec2 { x, y } = size;
    if size != size.round().max(DVec2::ONE) {
        return Err(input.damaged(format!("no grid has {x} x {y} cells")));
    } else if size.max_element() > MAX_SIDE as f64 {
        return Err(
            input.too_large(format!("it has {x} x {y} cells, and the limit is {MAX_SIDE} a side"))
        );
    } else if 2.0 * x * y > bytes as f64 {
        return Err(input.damaged(format!("it is cut short of its {x} x {y} heights")));
    }
    let header = Header {
        transform: Some([west, step.x, 0.0, south + y * step.y, 0.0, -step.y]),
        no_data: keys.get("nodata_value").copied(),
        ..Header::default()
    };
    let (size, header_words) = (size.as_ivec2(), 2 * keys.len());
    let read = Box::new(move |input: Input<'_>, converter: &mut Converter, rows: Rows<'_>| {
        read(input, header_words, size, converter, rows)
    });
    Ok(Ok(Raster { size, samples: Samples::Wide, header, values: None, read }))
}

fn read(
    input: Input<'_>,
    header_words: usize,
    size: IVec2,
    converter: &mut Converter,
    rows: Rows<'_>,
) -> Result<(), ImportError> {
    let (mut words, mut heights) = (Pieces::new(input, false)?, vec![0; size.x as usize]);
    (0..header_words).try_for_each(|_| words.next().map(drop))?;
    for row in 0..size.y as usize {
        for height in &mut heights {
            let word = words.next()?.ok_or_else(|| input.damaged("it is cut short"))?;
            let Some(value) = number(word) else {
                let word = word.to_owned();
                return Err(
                    input.damaged(format!("{word:?} on line {} is not a height", words.line))
                );
            };
            *height = converter.steps(value);
        }
        rows(row, &heights)?;
    }
    match words.next()? {
        Some(_) => Err(input.damaged(format!(
            "line {} goes on after the last of its {} x {} heights",
            words.line, size.x, size.y
        ))),
        None => Ok(()),
    }
}
