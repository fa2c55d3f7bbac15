//! Text with a point on each line, which is a grid of heights or a point cloud.

use crate::ImportError;
use crate::input::Input;
use crate::text::{Pieces, number};

/// How the names of the three columns may start.
const COLUMN_NAMES: [&[&str]; 3] =
    [&["x", "lon", "east"], &["y", "lat", "north"], &["z", "alt", "elev", "h"]];

/// The line that a point came from.
pub(crate) struct Row<'a> {
    /// The line's number, from 1.
    pub(crate) line: u64,
    pub(crate) fields: &'a [&'a str],
    /// The names of the columns in lower case, if the text has a header.
    pub(crate) names: &'a [String],
    text: &'a str,
    /// The columns of x, y and z.
    order: [usize; 3],
}

impl Row<'_> {
    /// The first empty column, if it lies at or before a coordinate or the column `last`. Empty
    /// columns are not among the fields, so the later ones have moved.
    pub(crate) fn gap(&self, last: usize) -> Option<usize> {
        let columns = self.text.split(if self.text.contains(';') { ';' } else { ',' });
        columns.take(self.order.into_iter().fold(last, usize::max) + 1).position(str::is_empty)
    }
}

/// Gives each point and its line to `take`, for as long as that returns true. Returns whether it
/// always did. Lines of words before the first point are titles, and the last may name the columns.
pub(crate) fn for_each_point(
    input: Input<'_>,
    mut take: impl FnMut([f64; 3], &Row) -> Result<bool, ImportError>,
) -> Result<bool, ImportError> {
    let (mut lines, mut order, mut has_begun) = (Pieces::new(input, true)?, [0, 1, 2], false);
    let (mut line, mut header) = (String::new(), Vec::new());
    while let Some(next) = lines.next()? {
        next.clone_into(&mut line);
        let split = |at: fn(char) -> bool| {
            let fields = line.split(at).map(|field| field.trim_matches([',', '"', '\'', ' ']));
            Vec::from_iter(fields.filter(|field| !field.is_empty()))
        };
        // Where anything else parts the fields, a comma within one is a decimal mark.
        let fields = Some(split(|c| c == ';' || c.is_whitespace())).filter(|all| all.len() > 2);
        let fields = fields.unwrap_or_else(|| split(|c| c == ','));
        let numbers = fields.iter().filter(|field| !has_begun && number(field).is_some()).count();
        let is_mostly_numbers = numbers >= 2 && numbers + 1 >= fields.len();
        match order.map(|column| number(fields.get(column)?)) {
            _ if fields.first().is_none_or(|first| has_begun && first.starts_with('#')) => {}
            [Some(x), Some(y), Some(z)] if x.is_finite() && y.is_finite() => {
                has_begun = true;
                if !take(
                    [x, y, z],
                    &Row { line: lines.line, fields: &fields, names: &header, text: &line, order },
                )? {
                    return Ok(false);
                }
            }
            _ if has_begun || is_mostly_numbers => {
                return Err(input.damaged(format!("line {} is not an x, a y and a z", lines.line)));
            }
            _ => {
                let (names, is_spaced) = (line.to_lowercase(), !line.contains([',', ';', '\t']));
                let names = names.split(|c| ",;\t".contains(c) || (is_spaced && c == ' '));
                let names = names.map(|name| name.trim_matches(['"', '\'', ' ', '#', '/']));
                // pandas and R leave the column of row numbers without a name.
                let index = line.trim_start_matches('"').starts_with([',', ';']).then_some("");
                let names = index.into_iter().chain(names.filter(|name| !name.is_empty()));
                let column = |starts: &[&str]| {
                    names.clone().position(|name| starts.iter().any(|it| name.starts_with(it)))
                };
                if let [Some(x), Some(y), z] = COLUMN_NAMES.map(column) {
                    order = [x, y, z.unwrap_or(x.max(y) + 1)];
                    header = names.map(String::from).collect();
                }
            }
        }
    }
    Ok(true)
}
