//! Summaries of a run's frames.

use serde::Serialize;

/// Nearest-rank percentiles: each is one of the values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest value.
    pub max: f64,
}

impl Percentiles {
    /// Panics if there are no values.
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let [p50, p95, p99, max] =
            [50, 95, 99, 100].map(|p| values[(p * values.len()).div_ceil(100) - 1]);
        Self { p50, p95, p99, max }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let thirty = Percentiles::of((1..=30).rev().map(f64::from));
        assert_eq!(thirty, Percentiles { p50: 15.0, p95: 29.0, p99: 30.0, max: 30.0 });
        assert_eq!(Percentiles::of([7.0].into_iter()).p50, 7.0);
    }
}
