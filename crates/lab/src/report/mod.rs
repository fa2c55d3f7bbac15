//! Results for people: tables for the terminal, and one HTML page that needs no other file.

mod axis;
mod chart;
mod errors;
mod findings;
mod levels;
mod page;
mod plots;
mod scorecard;
mod spreadsheet;
mod summary;
mod sweep;
mod table;

use std::path::PathBuf;

use farfield_files::{OutputError, write_whole};

pub use self::levels::level_table;
pub(crate) use self::page::START;
pub(crate) use self::plots::plot_files;
pub(crate) use self::table::Table;
use crate::{Error, Results};

pub(crate) const FILE: &str = "report.html";
pub(crate) const SUMMARY: &str = "summary.csv";

/// Writes the page, the summary, and each of its plots as an SVG file.
pub(crate) fn write(results: &Results) -> Result<(), Error> {
    let groups = results.cases();
    let plots = plots::draw(results, &groups)?;
    let folder = results.folder.join(plots::FOLDER);
    std::fs::create_dir_all(&folder).map_err(OutputError::at(&folder))?;
    for plot in &plots {
        write_whole(&results.folder.join(&plot.file), |file| file.write_all(plot.svg.as_bytes()))?;
    }
    write_whole(&results.folder.join(SUMMARY), |file| spreadsheet::write(file, &groups))?;
    let page = page::page(results, &groups, &plots)?;
    Ok(write_whole(&results.report(), |file| file.write_all(page.as_bytes()))?)
}

impl Results {
    /// Where the HTML report is.
    pub fn report(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    /// Formats the results for a terminal.
    pub fn table(&self) -> String {
        if let Some(suite) = &self.experiment.suite {
            return scorecard::text(self, suite);
        }
        let groups = self.cases();
        let mut text = format!("{}\n", self.machine.device());
        self.machine.caveats().for_each(|caveat| text += &format!("{caveat}\n"));
        for (title, table) in summary::tables(&groups) {
            text += &format!("\n{title}\n{}", table.text());
        }
        text + "\n" + &findings::findings(&self.machine, &groups).join("\n")
    }
}

/// Escapes text for HTML and XML, in an element or an attribute.
fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let text = text.replace('"', "&quot;").replace('\'', "&#39;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Formats a number to about three significant digits, with commas between thousands.
pub(crate) fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        ..1.0 => format!("{value:.3}"),
        ..10.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => thousands(value),
    }
}

fn percent(share: f64) -> String {
    format!("{}%", figure(100.0 * share))
}

fn thousands(value: f64) -> String {
    let mut text = format!("{value:.0}");
    let sign = usize::from(value < 0.0);
    (sign + 3..text.len()).rev().step_by(3).for_each(|at| text.insert(at - 2, ','));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_grouped() {
        let values = [0.0, 0.0123, 1.234, 12.34, 123.4, 1234.0, 262_144.0, 1_048_576.0, -123_456.0];
        let expected = "0 0.012 1.23 12.3 123 1,234 262,144 1,048,576 -123,456";
        assert_eq!(values.map(figure).join(" "), expected);
    }
}
