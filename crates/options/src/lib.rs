//! Declaring an option once, so that its flag, scenario key, sweep and place in results all follow.
#![forbid(unsafe_code)]

mod name_set;
mod named;
mod param;
mod parser;
mod plugin;
mod set;
pub mod text;
mod value;

pub use name_set::NameSet;
pub use named::Named;
pub use param::{Param, Params};
pub use parser::{Form, Parser};
pub use plugin::{Plugin, Registry};
pub use set::{OptionHelp, OptionSet, tags};
pub use value::Value;
