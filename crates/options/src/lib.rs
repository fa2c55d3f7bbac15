//! Options that are declared once. Flags, scenario keys, sweeps and results follow from that.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
#![forbid(unsafe_code)]

mod set;
pub mod text;
mod value;

pub use farfield_storage::Registry;
pub use set::{OptionHelp, OptionSet, tags};
pub use value::{Named, Value};
