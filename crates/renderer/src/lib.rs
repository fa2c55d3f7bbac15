//! Culls resident meshes on the GPU, draws them into a G-buffer, and lights them.
//!
//! A [`MeshStore`] holds the meshes, and [`FrameLists`] say which of them one frame shows.
//! [`Renderer::draw`] records that frame, and is the place to start reading. Each stage is a module
//! with the name of its folder in `shaders/glsl`, and owns its images, push constants and settings.
#![forbid(unsafe_code)]

mod picture;
mod renderer;
mod scene;
mod settings;
mod shared;
mod visibility;

// The rasteriser, which fills the G-buffer and the shadow maps, and its four draw paths.
mod culling;
mod direct;
mod draw_path;
mod hybrid;
mod indirect;
mod mesh_shader;
mod rasteriser;
mod shadows;

// The rasteriser's rival, which needs no quads.
mod ray_march;

// The stages that do not depend on how the G-buffer is filled.
mod air;
mod lighting;
mod surfaces;

pub use air::AirSettings;
pub use culling::CullSettings;
pub use draw_path::DrawMode;
pub use farfield_shaders::shared::CullStats;
pub use lighting::LightSettings;
pub use picture::{Capture, Picture};
pub use ray_march::NodeTree;
pub use renderer::Renderer;
pub use scene::{FrameLists, LevelUsage, MeshStore, NodePart, Reservation};
pub use settings::{DrawSettings, PipelineKey, Resolution, Sampling, View};
pub use surfaces::{PixelCounts, SurfaceSettings};
pub use visibility::{Calls, Counts};

/// A value for each level of detail.
pub type ByLevel<T> = [T; farfield_shaders::constants::LEVELS as usize];

const _: () =
    assert!(size_of::<ByLevel<u8>>() == farfield_storage::NodeKey::MAX_LEVEL as usize + 1);
const _: () = assert!(
    farfield_shaders::constants::COMMAND_QUADS == farfield_mesher::QuadCounts::MAX_ADJACENT
);
