//! Culls resident meshes on the GPU, and draws them with one indirect multi-draw a pass.
//!
//! This crate is internal: only what a stable crate re-exports is kept (`docs/extending.md`).
//!
//! A [`Scene`] holds the meshes. A [`Renderer`] draws a scene's list into its own [`Picture`].
#![forbid(unsafe_code)]

mod air;
mod camera;
mod cascades;
mod census;
mod cull;
mod debris;
mod history;
mod materials;
mod picture;
mod pipelines;
mod quads;
mod renderer;
mod reservation;
mod scene;
mod settings;
mod shading;
mod shadows;
mod slots;
mod tables;
mod targets;
mod uniforms;
mod ways;

pub use air::Weather;
pub use camera::Camera;
pub use farfield_shaders::shared::Funnel;
pub use history::STILL_FRAMES;
pub use picture::{Capture, Picture};
pub use renderer::{Calls, Counts, Renderer};
pub use reservation::Reservation;
pub use scene::{Held, Scene};
pub use settings::{DrawSettings, Purpose, View};
pub use ways::{DrawMode, Style};

/// A value for each level of detail.
pub type ByLevel<T> = [T; farfield_shaders::constants::LEVELS as usize];

const _: () =
    assert!(size_of::<ByLevel<u8>>() == farfield_storage::NodeKey::MAX_LEVEL as usize + 1);
const _: () = assert!(
    farfield_shaders::constants::COMMAND_QUADS == farfield_mesher::QuadCounts::MAX_ADJACENT
);
