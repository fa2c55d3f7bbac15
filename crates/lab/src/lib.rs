//! Repeatable benchmarks: a [`Scenario`] is run on an engine, and its frames become results.
#![forbid(unsafe_code)]

mod results;
mod run;
mod scenario;
mod statistics;

pub use results::Results;
pub use run::{MeasuredFrame, Run};
pub use scenario::Scenario;
pub use statistics::Percentiles;
