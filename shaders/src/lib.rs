//! The GLSL in `glsl/` as SPIR-V, and the constants and structs that it shares with Rust.
//!
//! The build gives each shader its `#version`, its extensions and every one of [`constants`].
#![forbid(unsafe_code)]

pub mod constants;
pub mod shared;

include!(concat!(env!("OUT_DIR"), "/spirv.rs"));
