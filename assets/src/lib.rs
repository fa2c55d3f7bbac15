//! The block textures: `atlas.png` and the names that `blocks.toml` gives to its tiles.
//!
//! Both files are embedded, so the program needs no folder beside it.
#![forbid(unsafe_code)]

mod atlas;

pub use atlas::{Atlas, TILE_TEXELS, Tile};
