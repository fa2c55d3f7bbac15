//! `import`, `inspect`, `render` and `info`, run as a user would.

#[path = "../common/mod.rs"]
mod common;
mod devices;
mod import;
mod inspect;
mod moved;
mod outputs;
mod released_saves;
mod render;
mod round_trip;
mod run;
mod scenes;
mod seamless;
mod sparse;
mod usage;
mod worlds;
