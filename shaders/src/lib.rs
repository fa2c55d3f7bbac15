//! The GLSL in `glsl/` as SPIR-V, and the constants and structs that it shares with Rust.
//!
//! This crate is a part of farfield's own machinery. Its items may change in any release, except
//! as far as a stable crate re-exports them. `docs/extending.md` lists the stable crates.
//!
//! The build gives each shader its `#version`, its extensions and every one of [`constants`].
#![forbid(unsafe_code)]

pub mod constants;
pub mod shared;

include!(concat!(env!("OUT_DIR"), "/spirv.rs"));
