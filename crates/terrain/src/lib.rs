//! The built-in worlds: endless generated terrain, a plain, and volumes that stress a mesher.

mod blocks;
mod builtin;
mod flat;
mod hash;
mod volumes;

pub use builtin::{NAMES, builtin};
pub use volumes::hills;
