//! The GLSL in `glsl/` as SPIR-V, and the constants and structs that it shares with Rust.
//!
//! The build gives each shader its `#version`, its extensions and every one of [`constants`].
#![forbid(unsafe_code)]

#[cfg(feature = "compiler")]
mod compiler;
pub mod constants;
pub mod shared;

/// A shader as the build compiled it.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    /// Its path within `glsl/`.
    pub file: &'static str,
    /// Its SPIR-V.
    pub words: &'static [u32],
}

/// Compiles a shader's file within a folder that is laid out like `glsl/`.
pub type Compiler = fn(&std::path::Path, &str) -> Result<Vec<u32>, Box<dyn std::error::Error>>;

/// The GLSL compiler, if the feature `compiler` is on.
pub const COMPILER: Option<Compiler> = cfg_select! {
    feature = "compiler" => Some(compiler::compile),
    _ => None,
};

include!(concat!(env!("OUT_DIR"), "/spirv.rs"));
