//! Repeatable benchmarks: scenarios and sweeps in, a folder of results and a report out.
//!
//! ```no_run
//! use farfield_lab::{Existing, Experiment, Figure};
//!
//! let mut experiment = Experiment::open(&["vista"])?;
//! experiment.set("size", "640x360")?;
//! experiment.sweep("distance=1024,16384")?;
//! let results = experiment.run("out".as_ref(), Existing::Keep, |job| job.run(|_| {}))?;
//! for case in results.cases() {
//!     println!("{}: {:?}", case.label(), case.mean(Figure::QuadsDrawn));
//! }
//! # Ok::<(), farfield_lab::Error>(())
//! ```
#![forbid(unsafe_code)]

mod case;
mod compare;
mod error;
mod execute;
mod experiment;
mod figure;
mod files;
mod flicker;
mod folder;
mod frames;
mod job;
mod machine;
mod measure;
mod options;
mod pictures;
mod quality;
mod report;
mod results;
mod runner;
mod scenario;
mod script;
mod stage;
mod statistics;
mod steadiness;
mod storm;
mod truth;

pub use case::CaseResults;
pub use compare::Comparison;
pub use error::Error;
pub use experiment::Experiment;
pub use figure::Figure;
pub use folder::Existing;
pub use job::{Job, Outcome};
pub use options::Options;
#[doc(hidden)]
pub use options::RunOptions;
#[doc(hidden)]
pub use report::level_table;
pub use results::Results;
pub use scenario::{Recording, Scenario};
pub use statistics::Estimate;
