//! Charts of error against cost.

use super::axis::Axis;
use super::chart::{self, Heading, Marks, Series, all};
use super::sweep::{Placed, Sweep};
use crate::Figure;
use crate::case::CaseResults;
use crate::measure::FRAME_BUDGET_MS;

/// Plots FLIP against `cost`. Cases that differ only in their pixel target form one curve.
pub(super) fn against(
    heading: Heading<'_>,
    unit: &str,
    groups: &[&CaseResults<'_>],
    cost: Figure<'_>,
) -> String {
    let point = |group: &CaseResults<'_>| {
        Some([group.mean(cost)?.value, group.mean(Figure::FlipGround)?.value])
    };
    let mut lines = Sweep::of("lod-pixels", groups).series;
    let unswept = groups.iter().filter(|group| group.case.swept.get("lod-pixels").is_none());
    lines.extend(unswept.map(|group| (group.case.swept.label(), vec![(0.0, *group)])));
    let curve = |(n, (label, members)): (usize, (String, Vec<Placed<'_, '_>>))| {
        let note = |group: &CaseResults<'_>| {
            group.case.swept.get("lod-pixels").map(|pixels| format!("{pixels} px"))
        };
        let dots = members
            .iter()
            .filter_map(|(_, group)| Some((point(group)?, note(group).unwrap_or_default())));
        let (points, notes) = dots.unzip();
        Series { notes, ..Series::new(label, n, points) }
    };
    let curves = Vec::from_iter(lines.into_iter().enumerate().map(curve));
    let axes =
        [Axis::fitting(unit, all(&curves, 0)), Axis::linear("FLIP on the ground", all(&curves, 1))];
    let budget = (cost == Figure::FrameMsP50).then_some((0, FRAME_BUDGET_MS));
    chart::lines(heading, axes, &curves, Marks::Both, budget)
}
