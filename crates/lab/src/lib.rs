//! Repeatable benchmarks: scenarios and sweeps in, a folder of results and a report out.
//!
//! ```no_run
//! use farfield_lab::{Existing, Experiment};
//!
//! let mut experiment = Experiment::open(&["orbit"])?;
//! experiment.set("size", "640x360")?;
//! experiment.sweep("distance=1024,16384")?;
//! let results = experiment.run("out".as_ref(), Existing::Keep, |job| job.run(|_| {}))?;
//! println!("{}", results.table());
//! # Ok::<(), farfield_lab::Error>(())
//! ```
#![forbid(unsafe_code)]

mod compare;
mod error;
mod experiment;
mod folder;
mod frames;
mod job;
mod machine;
mod measure;
mod options;
mod quality;
mod report;
mod results;
mod runner;
mod scenario;
mod statistics;
mod storm;

pub use compare::Comparison;
pub use error::Error;
pub use experiment::Experiment;
pub use folder::Existing;
pub use job::{Job, Outcome};
pub use options::Options;
#[doc(hidden)]
pub use options::RunOptions;
pub use results::Results;
pub use scenario::{Recording, Scenario};
