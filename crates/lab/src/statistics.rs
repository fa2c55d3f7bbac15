//! Percentiles over frames, and confidence intervals over runs.
//!
//! The frames of a run are not independent, so a run counts as one sample. Times are compared as
//! ratios, so means and intervals are taken of their logarithms.

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

/// Nearest-rank percentiles: each is one of the values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Percentiles {
    pub(crate) p50: f64,
    pub(crate) p95: f64,
    pub(crate) p99: f64,
    pub(crate) max: f64,
}

impl Percentiles {
    /// The percentiles of `values`, or `None` if there are none.
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        let rank = |percent: usize| values[(percent * values.len()).div_ceil(100) - 1];
        let max = *values.last()?;
        Some(Self { p50: rank(50), p95: rank(95), p99: rank(99), max })
    }
}

/// A value, and its 95% confidence interval if there were enough runs for one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The point estimate.
    pub value: f64,
    /// The lower and upper ends of the confidence interval.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The geometric mean of one figure from each run, with Student's interval.
    pub(crate) fn mean(runs: &[f64]) -> Self {
        if let [first, rest @ ..] = runs
            && rest.iter().all(|value| value == first)
        {
            return Self { value: *first, interval: rest.first().map(|_| [*first; 2]) };
        }
        let logs = Logs::of(runs);
        Self::around(logs.mean, logs.variance_of_mean.map(|variance| (variance, logs.freedom)))
    }

    /// The geometric mean of `b` divided by that of `a`, with Welch's interval.
    pub(crate) fn ratio(a: &[f64], b: &[f64]) -> Self {
        let (a, b) = (Logs::of(a), Logs::of(b));
        let spread = a.variance_of_mean.zip(b.variance_of_mean).map(|(va, vb)| {
            let freedom = (va + vb).powi(2) / (va * va / a.freedom + vb * vb / b.freedom);
            (va + vb, freedom.max(1.0))
        });
        Self::around(b.mean - a.mean, spread)
    }

    fn around(log: f64, variance_and_freedom: Option<(f64, f64)>) -> Self {
        let half = variance_and_freedom.map(|(variance, freedom)| t_975(freedom) * variance.sqrt());
        let interval = half.map(|half| [log - half, log + half].map(f64::exp));
        Self { value: log.exp(), interval }
    }
}

struct Logs {
    mean: f64,
    variance_of_mean: Option<f64>,
    freedom: f64,
}

impl Logs {
    fn of(values: &[f64]) -> Self {
        // A timer can read zero, which has no logarithm.
        let (logs, n) = (values.iter().map(|value| value.max(1e-9).ln()), values.len() as f64);
        let mean = logs.clone().sum::<f64>() / n;
        let squares: f64 = logs.map(|log| (log - mean).powi(2)).sum();
        let variance_of_mean = (values.len() > 1).then(|| squares / (n - 1.0) / n);
        Self { mean, variance_of_mean, freedom: n - 1.0 }
    }
}

/// The 97.5th percentile of Student's t. With t = √ν tan θ its density is proportional to
/// cos^(ν−1) θ on a finite range, which a sum integrates for any ν ≥ 1.
fn t_975(freedom: f64) -> f64 {
    const STEPS: u32 = 4000;
    let step = FRAC_PI_2 / f64::from(STEPS);
    let density = |n: u32| ((f64::from(n) + 0.5) * step).cos().powf(freedom - 1.0);
    let (mut left, mut n) = (0.95 * (0..STEPS).map(density).sum::<f64>(), 0);
    while left > density(n) {
        (left, n) = (left - density(n), n + 1);
    }
    freedom.sqrt() * ((f64::from(n) + left / density(n)) * step).tan()
}

/// The arithmetic mean, or 0 if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / f64::max(count, 1.0)
}

/// The share of `cases` that are true.
pub(crate) fn share(cases: impl IntoIterator<Item = bool>) -> f64 {
    mean(cases.into_iter().map(f64::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let thirty = Percentiles::of((1..=30).rev().map(f64::from));
        assert_eq!(thirty, Some(Percentiles { p50: 15.0, p95: 29.0, p99: 30.0, max: 30.0 }));
        assert_eq!(Percentiles::of([7.0]).unwrap().p50, 7.0);
        assert_eq!(Percentiles::of([]), None);
    }

    #[test]
    fn t_agrees_with_the_tables() {
        for (freedom, t) in [(1, 12.706), (2, 4.303), (4, 2.776), (10, 2.228), (1000, 1.962)] {
            assert!((t_975(freedom.into()) - t).abs() < 1e-3, "{freedom}");
        }
    }

    #[test]
    fn intervals_hold_the_true_ratio_95_times_in_100() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut runs = |count: usize, median: f64, spread: f64| {
            let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
            Vec::from_iter((0..count).map(|_| median * (spread * normal()).exp()))
        };
        let held = share((0..1500).map(|_| {
            let ratio = Estimate::ratio(&runs(4, 10.0, 0.05), &runs(6, 13.0, 0.2));
            ratio.interval.is_some_and(|[low, high]| (low..high).contains(&1.3))
        }));
        assert!((0.935..0.965).contains(&held), "{held}");
    }

    #[test]
    fn one_run_gives_no_interval_and_equal_runs_an_empty_one() {
        assert_eq!(Estimate::mean(&[3.0]).interval, None);
        assert_eq!(Estimate::ratio(&[1.0], &[2.0, 2.1]).interval, None);
        assert_eq!(Estimate::ratio(&[2.0, 2.0], &[2.0, 2.0]).interval, Some([1.0, 1.0]));
    }
}
