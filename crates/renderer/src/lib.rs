//! Culls resident meshes on the GPU, and draws them with one indirect multi-draw a pass.
//!
//! A [`Scene`] holds the meshes. A [`Renderer`] draws a scene's list into its own [`Picture`].
#![forbid(unsafe_code)]

mod camera;
mod cull;
mod materials;
mod passes;
mod picture;
mod renderer;
mod scene;
mod settings;
mod tables;
mod targets;

pub use camera::Camera;
pub use cull::Funnel;
pub use picture::{Capture, Picture};
pub use renderer::Renderer;
pub use scene::{Reservation, Scene};
pub use settings::{DrawSettings, View};
