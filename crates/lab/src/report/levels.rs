//! Where the cost goes: tables and charts by level of detail.

use farfield_engine::LevelStats;
use farfield_storage::Srgb;

use super::chart::{self, Heading};
use super::{Table, figure, thousands};
use crate::case::CaseResults;

/// A row for each level that has a mesh, as text for a terminal.
pub fn level_table(levels: &[LevelStats]) -> String {
    table(levels).text()
}

pub(super) fn table(levels: &[LevelStats]) -> Table {
    let mut table = Table::new([
        "level",
        "nodes",
        "quads resident",
        "drawn",
        "MiB",
        "pixels",
        "generating ms",
        "meshing ms",
    ]);
    table.rows.extend(levels.iter().filter(|level| level.nodes > 0).map(|one| {
        let counts = [one.level.into(), one.nodes as u64, one.quads_resident, one.quads_drawn];
        let rest = [
            figure(mib(one)),
            thousands(one.pixels as f64),
            figure(one.generate_ms),
            figure(one.mesh_ms),
        ];
        counts.map(|count| thousands(count as f64)).into_iter().chain(rest).collect()
    }));
    table
}

pub(super) fn mib(level: &LevelStats) -> f64 {
    level.bytes as f64 / f64::from(1 << 20)
}

/// One entry for each level at which any of the cases has a mesh.
fn used<'a>(groups: impl Iterator<Item = &'a CaseResults<'a>>) -> Vec<LevelStats> {
    let mut used =
        Vec::from_iter(groups.flat_map(CaseResults::levels).filter(|one| one.nodes > 0).copied());
    used.sort_by_key(|one| one.level);
    used.dedup_by_key(|one| one.level);
    used
}

fn at(group: &CaseResults<'_>, like: &LevelStats) -> LevelStats {
    group.levels().iter().find(|one| one.level == like.level).copied().unwrap_or_default()
}

/// A table of `count`, with a row for each case and a column for each level.
pub(super) fn matrix(groups: &[CaseResults<'_>], count: fn(&LevelStats) -> u64) -> Table {
    let used = used(groups.iter());
    let mut table =
        Table::new(["case".into()].into_iter().chain(used.iter().map(|one| one.level.to_string())));
    let short = |count: u64| match count {
        0 => "-".into(),
        1..10_000 => count.to_string(),
        _ => format!("{:.0}k", count as f64 / 1e3),
    };
    for group in groups.iter().filter(|group| !group.levels().is_empty()) {
        let cells = used.iter().map(|level| short(count(&at(group, level))));
        table.rows.push([group.label()].into_iter().chain(cells).collect());
    }
    table
}

/// A bar for each case, in the colours of `--view lod`.
pub(super) fn stacks(
    heading: Heading<'_>,
    unit: &str,
    groups: &[&CaseResults<'_>],
    amount: fn(&LevelStats) -> f64,
) -> String {
    let used = used(groups.iter().copied());
    let part = |one: &LevelStats| {
        let Srgb([r, g, b]) = one.colour();
        (format!("level {}", one.level), format!("#{r:02x}{g:02x}{b:02x}"))
    };
    let row = |group: &&CaseResults<'_>| {
        (group.case.swept.label(), used.iter().map(|level| amount(&at(group, level))).collect())
    };
    chart::stacks(
        heading,
        unit,
        &Vec::from_iter(used.iter().map(part)),
        &Vec::from_iter(groups.iter().map(row)),
    )
}
