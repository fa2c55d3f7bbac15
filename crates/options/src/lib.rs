//! Options that are declared once. Flags, scenario keys, sweeps and results follow from that.
//!
//! This crate is a part of farfield's own machinery. Its items may change in any release, except
//! as far as a stable crate re-exports them. `docs/extending.md` lists the stable crates.
#![forbid(unsafe_code)]

mod set;
pub mod text;
mod value;

pub use set::{OptionHelp, OptionSet, tags};
pub use value::{Named, Value};
