//! The block textures: the built-in `atlas.png` and `blocks.toml`, and a user's own.
//!
//! The built-in files are embedded, so the program needs no folder beside it.
#![forbid(unsafe_code)]

mod atlas;
mod blocks;
mod tiles;

pub use atlas::{Atlas, AtlasError, Look};
pub use tiles::{TILE_TEXELS, Tile};
