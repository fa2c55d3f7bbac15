//! The built-in worlds: four endless generated ones, a plain, and volumes that stress a mesher.
//!
//! `terrain` is made in steps: `noise` over a `field` of cells gives the `continents`, `relief`
//! erodes them, `cover` chooses what grows, `ground` holds the result for a column of nodes,
//! and `paint` turns it into cells, with `trees` and what lies `underground`.
//!
//! `city`, `islands` and `sponge` have surfaces above one another. They paint on a `canvas` from a
//! `palette`, and share `fractal` noise, the `strata` of rock and the trees of a `grove`.
#![forbid(unsafe_code)]

mod appearance;
mod blocks;
mod builtin;
mod canvas;
mod city;
mod continents;
mod cover;
mod expected;
mod field;
mod flat;
mod floats;
mod fractal;
mod ground;
mod grove;
mod gullies;
mod hash;
mod islands;
mod noise;
mod paint;
mod palette;
mod recent;
mod relief;
mod sponge;
mod strata;
mod terrain;
mod trees;
mod underground;
mod viewpoint;
mod volumes;
mod window;

pub use builtin::{NAMES, builtin, generate};
pub use volumes::hills;
