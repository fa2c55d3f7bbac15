//! Culls resident meshes on the GPU, and draws them with one indirect multi-draw a pass.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! A [`Scene`] holds the meshes. A [`Renderer`] draws a scene's list into its own [`Picture`].
#![forbid(unsafe_code)]

mod camera;
mod cascades;
mod cull;
mod debris;
mod direct;
mod materials;
mod picture;
mod pipelines;
mod quads;
mod renderer;
mod scene;
mod settings;
mod shadows;
mod tables;
mod targets;
mod uniforms;

pub use camera::Camera;
pub use farfield_shaders::shared::Funnel;
pub use picture::{Capture, Picture};
pub use renderer::Renderer;
pub use scene::{Reservation, Scene};
pub use settings::{DrawMode, DrawSettings, View};
