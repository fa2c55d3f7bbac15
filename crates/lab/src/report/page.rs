//! The HTML page. Its plots and pictures are inside it, and it has no script.

use std::fmt::Write;
use std::io;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::plots::{Plot, scenarios};
use super::{escape, figure, findings, levels, summary};
use crate::case::CaseResults;
use crate::pictures::read_png;
use crate::{Error, Results};

/// Pictures wider than this are shrunk by a whole factor.
const PICTURE_PIXELS: usize = 720;

/// The first bytes of every report, by which `--overwrite` recognises one.
pub(crate) const START: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>farfield: ";

const METHOD: &str = "A frame's time runs from the start of its work on the CPU until the device has \
    finished it; with overlap, from the end of the frame before. Percentiles are by nearest rank within a run, and \
    the tables give their geometric mean over runs; max is that of all runs. Intervals are \
    Student's, on the logarithms of the runs' medians. “Quads” is the mean drawn in a frame, \
    “cell px” the largest error by the metric, “device” all Vulkan memory, and “world” the peak of the world's data on the CPU and the GPU. Ratios pair \
    the runs of each round. FLIP is perceived error from 0 to 1, at 67 pixels a degree, against plain \
    faces at the reference's pixel target with 16 samples a pixel.";

pub(super) fn page(
    results: &Results,
    groups: &[CaseResults<'_>],
    plots: &[Plot],
) -> Result<String, Error> {
    let (machine, names) = (&results.machine, scenarios(&results.experiment));
    let (title, style) = (escape(&names.join(", ")), include_str!("page.css"));
    let mut html = format!(
        "{START}{title}</title>\n<style>\n{style}</style>\n\
         <h1>farfield benchmark: {title}</h1>\n<p class=\"note\">{}</p>\n",
        escape(&format!(
            "{} · {} · {} threads",
            machine.device(),
            machine.cpu,
            machine.cpu_threads
        )),
    );
    for caveat in machine.caveats() {
        let _ = writeln!(html, "<p class=\"caveat\">{}</p>", escape(caveat));
    }
    if results.experiment.suite.is_some() {
        let _ = writeln!(
            html,
            "<pre class=\"wide\">{}</pre>",
            results.table().lines().map(|line| escape(line) + "\n").collect::<String>()
        );
    }
    for (title, table) in summary::tables(groups) {
        let _ = writeln!(html, "<h3>{title}</h3>\n<div class=\"wide\">{}</div>", table.html());
    }
    let _ = writeln!(html, "<p class=\"note\">{METHOD}</p>\n<ul>");
    for finding in findings::findings(machine, groups) {
        let _ = writeln!(html, "<li>{}</li>", escape(&finding));
    }
    html += "</ul>\n";

    let mut numbers = 1..;
    for name in names {
        let groups = Vec::from_iter(groups.iter().filter(|group| group.case.scenario.name == name));
        let (heading, description) = (escape(name), escape(&groups[0].case.scenario.description));
        let _ = writeln!(html, "<h2>{heading}</h2>\n<p>{description}</p>\n<div class=\"plots\">");
        let own = plots.iter().filter(|plot| plot.scenario == name);
        for (Plot { file, svg, caption, .. }, number) in own.zip(&mut numbers) {
            let _ = writeln!(
                html,
                "<figure>{svg}<figcaption><b>Figure {number}.</b> {caption} <code>{file}</code>\
                 </figcaption></figure>"
            );
        }
        html += "</div>\n";
        html += &pictures(&results.folder, &groups)?;
        html += "<h3>Cost by level</h3>\n";
        for group in groups.iter().filter(|group| !group.levels().is_empty()) {
            let (label, table) = (escape(&group.label()), levels::table(group.levels()).html());
            let open = if groups.len() == 1 { " open" } else { "" };
            let _ = writeln!(
                html,
                "<details{open}><summary>{label}</summary><div class=\"wide\">{table}</div></details>"
            );
        }
        html += "<h3>Options that its cases share</h3>\n";
        let options = Vec::from_iter(groups.iter().filter_map(|group| group.options()));
        let first = options.first().into_iter().flat_map(|options| options.iter());
        html += &list(
            first.filter(|&(name, value)| options.iter().all(|o| o.get(name) == Some(value))),
        );
    }

    let (conditions, commit) = (machine.conditions(), machine.commit.as_deref());
    let build = [
        ("Vulkan", &*machine.vulkan),
        ("farfield", &machine.version),
        ("commit", commit.unwrap_or("unknown")),
    ];
    html += "<h2>Machine and build</h2>\n";
    html += &list(conditions.iter().map(|(name, value)| (*name, &**value)).chain(build));
    Ok(
        html + "<p class=\"note\">To repeat this experiment: <code>farfield bench results.json -o DIR</code></p>\n</html>\n"
    )
}

/// HTML for each case's picture, beside its reference picture and error map if it has them.
fn pictures(folder: &Path, groups: &[&CaseResults<'_>]) -> Result<String, Error> {
    let has_truth = groups.iter().any(|group| group.quality().is_some());
    let mut html = format!("<div class=\"pictures{}\">\n", if has_truth { " judged" } else { "" });
    for group in groups {
        let (label, quality) = (escape(&group.label()), group.quality());
        let flip = quality.and_then(|one| one.flip_ground).map(figure).unwrap_or_default();
        for (file, caption) in [
            (group.picture(), label.clone()),
            (quality.and_then(|one| one.reference.as_deref()), "The truth".into()),
            (
                quality.and_then(|one| one.error_map.as_deref()),
                format!("FLIP, from black for 0 to white for 1: {flip} on the ground"),
            ),
        ] {
            let Some(path) = file.map(|file| folder.join(file)) else { continue };
            let png = BASE64_STANDARD.encode(shrunk(&path).map_err(|why| Error::read(path, why))?);
            let _ = writeln!(
                html,
                "<figure><img alt=\"{caption}\" src=\"data:image/png;base64,{png}\">\
                 <figcaption>{caption}</figcaption></figure>"
            );
        }
    }
    Ok(html + "</div>\n")
}

fn list<'a>(entries: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let entry =
        |(name, value)| format!("<div><dt>{}</dt><dd>{}</dd></div>\n", escape(name), escape(value));
    format!("<dl>\n{}</dl>\n", String::from_iter(entries.map(entry)))
}

/// A run's picture as a PNG that is small enough to embed.
fn shrunk(path: &Path) -> io::Result<Vec<u8>> {
    let (size, pixels) = read_png(path)?;
    let ([width, height], pixels) = (size.map(|side| side as usize), pixels.as_flattened());
    let step = width.div_ceil(PICTURE_PIXELS).min(height);
    let [columns, rows] = [width / step, height / step];
    let average = |n: usize| {
        let corner = 3 * step * (n / 3 / columns * width + n / 3 % columns) + n % 3;
        let square = (0..step * step).map(|k| pixels[corner + 3 * (k / step * width + k % step)]);
        (square.map(usize::from).sum::<usize>() / (step * step)) as u8
    };
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, columns as u32, rows as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()?
        .write_image_data(&Vec::from_iter((0..3 * columns * rows).map(average)))?;
    Ok(png)
}
