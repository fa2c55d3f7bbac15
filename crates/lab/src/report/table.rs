//! A table, as aligned text or as HTML. The first column names the row.

use super::escape;

pub(crate) struct Table {
    head: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(head: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { head: head.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub(crate) fn text(&self) -> String {
        let lines = || [&self.head].into_iter().chain(&self.rows);
        let width = |n: usize| lines().filter_map(|row| Some(row.get(n)?.chars().count())).max();
        let widths = Vec::from_iter((0..self.head.len()).filter_map(width));
        let line = |row: &Vec<String>| {
            let cell = |(n, (cell, &width)): (usize, (&String, &usize))| match n {
                0 => format!("{cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            };
            row.iter().zip(&widths).enumerate().map(cell).collect::<String>() + "\n"
        };
        lines().map(line).collect()
    }

    pub(super) fn html(&self) -> String {
        let row = |tag: &str, cells: &[String]| {
            let cells = cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
            format!("<tr>{}</tr>\n", String::from_iter(cells))
        };
        let body = String::from_iter(self.rows.iter().map(|cells| row("td", cells)));
        format!("<table><thead>{}</thead><tbody>{body}</tbody></table>", row("th", &self.head))
    }
}
