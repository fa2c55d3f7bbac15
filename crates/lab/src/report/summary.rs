//! The tables that appear both in the terminal and in the HTML report.

use super::{Table, figure, levels, percent, thousands};
use crate::Figure;
use crate::case::{CaseResults, first_of};
use crate::results::Figures;
use crate::scenario::Mode;
use crate::statistics::{Estimate, mean};

const NONE: &str = "-";

/// Each table that has rows, with its title.
pub(super) fn tables(groups: &[CaseResults<'_>]) -> Vec<(&'static str, Table)> {
    let mut times = Table::new([
        "case",
        "runs",
        "p50",
        "95% CI",
        "p95",
        "p99",
        "max",
        "<60 FPS",
        "quads",
        "cell px",
        "device MiB",
        "world MiB",
    ]);
    let mut streaming = Table::new([
        "case",
        "first cover",
        "full detail",
        "incomplete",
        "coarse pixels",
        "frames to detail",
        "edit p50",
        "edit p99",
    ]);
    let mut quality = Table::new([
        "case",
        "reference px",
        "its own FLIP",
        "FLIP",
        "on ground",
        "flicker",
        "depth mean",
        "depth p99",
        "silhouette",
        "RMSE",
        "PSNR dB",
    ]);
    let mut counts =
        Table::new(["case", "nodes", "quads resident", "drawn", "in shadows", "farthest seen"]);
    for group in groups {
        let label = group.case.label();
        if group.figures.is_empty() {
            times.rows.push(vec![label, "failed".into()]);
            continue;
        }
        let average = |of: fn(&Figures) -> f64| mean(group.values(of));
        let median = group.estimate(|run| run.frame_ms.p50);
        times.rows.push(vec![
            label.clone(),
            match (group.figures.len(), group.runs.len()) {
                (ok, all) if ok == all => ok.to_string(),
                (ok, all) => format!("{ok} of {all}"),
            },
            figure(median.value),
            median.interval.map_or("none".into(), |ends| ends.map(figure).join("–")),
            figure(group.estimate(|run| run.frame_ms.p95).value),
            figure(group.estimate(|run| run.frame_ms.p99).value),
            figure(group.worst(|run| run.frame_ms.max)),
            percent(average(|run| run.missed_60_fps_share)),
            thousands(average(|run| run.quads_drawn_mean)),
            figure(group.worst(|run| run.lod_pixels_achieved)),
            group
                .mean(Figure::DeviceBytes)
                .map_or(NONE.into(), |bytes| figure(bytes.value / f64::from(1 << 20))),
            figure(group.worst(Figures::memory_mib)),
        ]);
        let shown = |of: Figure<'_>, text: fn(f64) -> String| {
            group.mean(of).map_or(NONE.into(), |mean| text(mean.value))
        };
        let held =
            [Figure::NodesResident, Figure::QuadsResident, Figure::QuadsDrawn, Figure::ShadowQuads];
        let cells =
            held.into_iter().chain([Figure::FarthestVisibleBlocks]).map(|of| shown(of, thousands));
        counts.rows.push([label.clone()].into_iter().chain(cells).collect());
        if group.case.scenario.mode != Mode::Steady {
            let time = |of: fn(&Figures) -> Option<f64>, missing: &str| {
                let values: Option<Vec<_>> = group.figures.iter().map(|run| of(run)).collect();
                values.map_or(missing.into(), |values| figure(Estimate::mean(&values).value))
            };
            streaming.rows.push(vec![
                label.clone(),
                time(|run| run.first_cover_ms, "not reached"),
                time(|run| run.full_detail_ms, "not reached"),
                percent(average(|run| run.incomplete_share)),
                shown(Figure::CoarsePixelShare, percent),
                time(|run| run.frames_to_detail.map(f64::from), "not reached"),
                time(|run| Some(run.edit_latency_ms?.p50), NONE),
                time(|run| Some(run.edit_latency_ms?.p99), NONE),
            ]);
        }
        if let Some(errors) = group.quality() {
            quality.rows.push(vec![
                label,
                figure(errors.reference_lod_pixels),
                errors.reference_flip.map_or(NONE.into(), figure),
                shown(Figure::Flip, figure),
                shown(Figure::FlipGround, figure),
                shown(Figure::FlickerShare, percent),
                percent(errors.depth_error_mean),
                percent(errors.depth_error_p99),
                percent(errors.silhouette_error_share),
                figure(errors.pixel_rmse),
                errors.psnr_db.map_or("same".into(), figure),
            ]);
        }
    }
    let tables = [
        ("Frame time (ms)", times),
        ("Streaming (ms)", streaming),
        ("Counts", counts),
        ("Nodes by level", levels::matrix(groups, |level| level.nodes as u64)),
        ("Quads drawn by level", levels::matrix(groups, |level| level.quads_drawn)),
        ("Error against the truth", quality),
        ("Ratio to the first case, with its 95% interval", ratios(groups)),
    ];
    tables.into_iter().filter(|(_, table)| !table.rows.is_empty()).collect()
}

fn ratios(groups: &[CaseResults<'_>]) -> Table {
    const SHOWN: [Figure<'_>; 5] = [
        Figure::FrameMsP50,
        Figure::SettleMs,
        Figure::QuadsDrawn,
        Figure::MemoryMib,
        Figure::FlipGround,
    ];
    let mut table =
        Table::new(["case", "frame p50", "settling", "quads drawn", "memory", "FLIP on ground"]);
    for (n, group) in groups.iter().enumerate().filter(|(_, group)| !group.figures.is_empty()) {
        let first = first_of(groups, group);
        let cell = |of| match group.ratio_to(&groups[first], of) {
            Some(Estimate { value, interval: Some([low, high]) }) if low < high => {
                format!("{} ({}–{})", figure(value), figure(low), figure(high))
            }
            ratio => ratio.map_or(NONE.into(), |ratio| figure(ratio.value)),
        };
        let label = match group.case.scene_differences(groups[first].case).is_empty() {
            true => group.label(),
            false => format!("{} (another scene)", group.label()),
        };
        table
            .rows
            .extend((n != first).then(|| [label].into_iter().chain(SHOWN.map(cell)).collect()));
    }
    table
}
