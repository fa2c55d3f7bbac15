//! The built-in worlds: endless generated terrain, a plain, and volumes that stress a mesher.
//!
//! `terrain` is made in steps: `noise` over a `field` of cells gives the `continents`, `relief`
//! erodes them, `cover` chooses what grows, `ground` holds the result for a column of nodes,
//! and `paint` turns it into cells, with `trees` and what lies `underground`.
#![forbid(unsafe_code)]

mod blocks;
mod builtin;
mod continents;
mod cover;
mod field;
mod flat;
mod floats;
mod ground;
mod gullies;
mod hash;
mod noise;
mod paint;
mod recent;
mod relief;
mod terrain;
mod trees;
mod underground;
mod viewpoint;
mod volumes;
mod window;

pub use builtin::{NAMES, builtin, builtin_with_rule};
#[doc(hidden)]
pub use volumes::hills;
