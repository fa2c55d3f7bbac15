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
mod inputs;
mod job;
mod machine;
mod measure;
mod options;
mod pictures;
mod quality;
mod reference;
mod report;
mod results;
mod runner;
mod scenario;
mod script;
mod setup;
mod statistics;
mod steadiness;
mod storm;
mod suite;
mod tabulate;
mod timeline;

pub use case::CaseResults;
pub use compare::Comparison;
pub use error::Error;
pub use experiment::Experiment;
pub use figure::Figure;
pub use folder::Existing;
pub use job::{Job, Outcome};
pub use options::Options;
pub use options::RunOptions;
pub use report::level_table;
pub use results::Results;
pub use scenario::{Recording, Scenario};
pub use statistics::Estimate;
