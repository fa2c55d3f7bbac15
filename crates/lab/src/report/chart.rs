//! Draws charts as self-contained SVG: plain shapes and text, with no style sheet.

use std::fmt::Write;

use super::axis::Axis;
use super::escape;

const WIDTH: f64 = 560.0;
const RIGHT: f64 = WIDTH - 32.0;
const TOP: f64 = 54.0;
const ROW: f64 = 17.0;
/// About the width of a character.
const LETTER: f64 = 6.4;
const MAX_LABEL_LETTERS: usize = 72;
/// Okabe and Ito's colours, which stay apart for colour-blind readers, then lighter ones.
const COLOURS: [&str; 12] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999",
    "#f0e442", "#7b4fa3", "#a6d9c8", "#8c510a",
];
const DASHED: &str = r#" stroke-dasharray="5 3""#;

pub(super) struct Series {
    pub(super) label: String,
    pub(super) colour: usize,
    /// A dashed series goes with the solid one of its colour, and is not in the legend.
    pub(super) is_dashed: bool,
    pub(super) points: Vec<[f64; 2]>,
    /// Each error bar's x, lower y and upper y.
    pub(super) error_bars: Vec<[f64; 3]>,
    /// A short label for each point.
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marks {
    Lines,
    Dots,
    Both,
}

/// A chart's title, and a subtitle with the conditions of the measurement.
pub(super) struct Heading<'a>(pub(super) &'a str, pub(super) &'a str);

impl Series {
    pub(super) fn new(label: String, colour: usize, points: Vec<[f64; 2]>) -> Self {
        Self { label, colour, is_dashed: false, points, error_bars: Vec::new(), notes: Vec::new() }
    }
}

/// Every point's coordinate on one axis: 0 for x, 1 for y.
pub(super) fn all(series: &[Series], axis: usize) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|one| &one.points).map(move |point| point[axis])
}

/// Draws a line chart. `budget` marks 60 FPS: it holds the axis (0 or 1), and the value on it.
pub(super) fn lines(
    heading: Heading<'_>,
    [x, y]: [Axis; 2],
    series: &[Series],
    marks: Marks,
    budget: Option<(usize, f64)>,
) -> String {
    let letters = y.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0).max(5);
    let (mut svg, left, bottom) = (Svg::default(), 34.0 + LETTER * letters as f64, 290.0);
    let across = |value| left + x.place(value) * (RIGHT - left);
    let up = |value| bottom - y.place(value).clamp(0.0, 1.0) * (bottom - TOP);
    for (value, label) in &y.ticks {
        svg.line([left, up(*value), RIGHT, up(*value)], "#e4e4e4", "");
        svg.text([left - 7.0, up(*value) + 4.0], r#"text-anchor="end""#, label);
    }
    let turned = r#"text-anchor="middle" transform="rotate(-90)""#;
    svg.text([-(TOP + bottom) / 2.0, 16.0], turned, &y.title);
    svg.line([left, TOP, left, bottom], "#333", "");
    svg.x_axis(&x, left, bottom);
    match budget.filter(|&(axis, ms)| (0.0..=1.0).contains(&[&x, &y][axis].place(ms))) {
        Some((0, ms)) => {
            svg.budget([across(ms), TOP, across(ms), bottom], [across(ms) + 4.0, TOP + 12.0])
        }
        Some((_, ms)) => svg.budget([left, up(ms), RIGHT, up(ms)], [RIGHT - 38.0, up(ms) - 4.0]),
        None => {}
    }
    for one in series {
        let (colour, dash) = (colour(one.colour), if one.is_dashed { DASHED } else { "" });
        let points = one.points.iter().map(|&[x, y]| [across(x), up(y)]);
        if marks != Marks::Dots {
            let path = String::from_iter(points.clone().map(|[x, y]| format!("{x:.1},{y:.1} ")));
            let _ = writeln!(
                svg.0,
                r#"<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="1.6" stroke-linejoin="round"{dash}/>"#
            );
        }
        for &[x, low, high] in &one.error_bars {
            let (x, ends) = (across(x), [up(low), up(high)]);
            svg.line([x, ends[0], x, ends[1]], colour, "");
            // An error bar gets no cap where it runs off the chart.
            for end in ends.into_iter().filter(|&end| TOP < end && end < bottom) {
                svg.line([x - 4.0, end, x + 4.0, end], colour, "");
            }
        }
        // Labels alternate above and below, since curves often run side by side.
        let rise = if one.colour % 2 == 0 { -8.0 } else { 16.0 };
        for ([x, y], note) in points.clone().zip(&one.notes) {
            let style = format!(r#"text-anchor="middle" font-size="10" fill="{colour}""#);
            svg.text([x, y + rise], &style, note);
        }
        let fill = if one.is_dashed { "#fff" } else { colour };
        for [x, y] in points.filter(|_| marks != Marks::Lines || one.points.len() == 1) {
            let _ = writeln!(
                svg.0,
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.4" fill="{fill}" stroke="{colour}" stroke-width="1.4"/>"#
            );
        }
    }
    let named = series.iter().filter(|one| !one.is_dashed && !one.label.is_empty());
    svg.finish(heading, bottom, &Vec::from_iter(named.map(|one| (&*one.label, colour(one.colour)))))
}

/// Draws a stacked bar for each row. `parts` holds the name and the colour of each segment.
pub(super) fn stacks(
    heading: Heading<'_>,
    unit: &str,
    parts: &[(String, String)],
    rows: &[(String, Vec<f64>)],
) -> String {
    let (mut svg, left, bottom) = (Svg::default(), 22.0, TOP + 34.0 * rows.len() as f64 + 6.0);
    let x = Axis::linear(unit, rows.iter().map(|(_, lengths)| lengths.iter().sum()));
    let across = |value| left + x.place(value) * (RIGHT - left);
    for (value, _) in &x.ticks {
        svg.line([across(*value), TOP, across(*value), bottom], "#e4e4e4", "");
    }
    for (n, (label, lengths)) in (0..).zip(rows) {
        let (top, mut sum) = (TOP + 34.0 * f64::from(n) + 16.0, 0.0);
        svg.text([left + 3.0, top - 4.0], "", &shortened(label));
        for ((_, fill), length) in parts.iter().zip(lengths) {
            let (x, width) = (across(sum), across(sum + length) - across(sum));
            let _ = writeln!(
                svg.0,
                r#"<rect x="{x:.1}" y="{top}" width="{width:.1}" height="15" fill="{fill}"/>"#
            );
            sum += length;
        }
    }
    svg.x_axis(&x, left, bottom);
    svg.finish(
        heading,
        bottom,
        &Vec::from_iter(parts.iter().map(|(name, colour)| (&**name, &**colour))),
    )
}

pub(super) fn colour(n: usize) -> &'static str {
    COLOURS[n % COLOURS.len()]
}

/// Shortens a long label by cutting its start, since the end says more, as in a path.
fn shortened(label: &str) -> String {
    match label.chars().count().saturating_sub(MAX_LABEL_LETTERS) {
        0 => label.into(),
        extra => String::from_iter(['…'].into_iter().chain(label.chars().skip(extra + 1))),
    }
}

#[derive(Default)]
struct Svg(String);

impl Svg {
    fn line(&mut self, [x1, y1, x2, y2]: [f64; 4], colour: &str, more: &str) {
        let _ = writeln!(
            self.0,
            r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"{more}/>"#
        );
    }

    fn text(&mut self, [x, y]: [f64; 2], more: &str, text: &str) {
        let _ = writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" {more}>{}</text>"#, escape(text));
    }

    fn budget(&mut self, line: [f64; 4], label: [f64; 2]) {
        self.line(line, "#555", r#" stroke-dasharray="2 3""#);
        self.text(label, r##"font-size="11" fill="#555""##, "60 FPS");
    }

    fn x_axis(&mut self, axis: &Axis, left: f64, bottom: f64) {
        let (middle, mut free_from) = (r#"text-anchor="middle""#, 0.0);
        self.line([left, bottom, RIGHT, bottom], "#333", "");
        for (value, label) in &axis.ticks {
            let x = left + axis.place(*value) * (RIGHT - left);
            let half = LETTER * label.chars().count() as f64 / 2.0;
            self.line([x, bottom, x, bottom + 4.0], "#333", "");
            if x - half >= free_from {
                self.text([x, bottom + 17.0], middle, label);
                free_from = x + half + 4.0;
            }
        }
        self.text([(left + RIGHT) / 2.0, bottom + 35.0], middle, &axis.title);
    }

    fn finish(mut self, heading: Heading<'_>, bottom: f64, legend: &[(&str, &str)]) -> String {
        let Heading(title, conditions) = heading;
        self.text([22.0, 21.0], r#"font-size="14" font-weight="bold""#, title);
        self.text([22.0, 38.0], r##"font-size="11" fill="#555""##, conditions);
        let letters = legend.iter().map(|(label, _)| shortened(label).chars().count()).max();
        let pitch = 30.0 + LETTER * letters.unwrap_or(0) as f64;
        let columns = (((RIGHT - 22.0) / pitch) as usize).max(1);
        for (n, (label, shade)) in legend.iter().enumerate() {
            let x = 22.0 + pitch * (n % columns) as f64;
            let y = bottom + 54.0 + ROW * (n / columns) as f64;
            self.line([x, y, x + 14.0, y], shade, r#" stroke-width="6""#);
            self.text([x + 19.0, y + 4.0], "", &shortened(label));
        }
        let height = bottom + 50.0 + ROW * legend.len().div_ceil(columns) as f64;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
             width=\"{WIDTH}\" height=\"{height}\" role=\"img\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n\
             <title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            escape(title),
            self.0
        )
    }
}
