//! Pictures against oracles: a ray cast, the unculled frame, the unmerged mesh. Every frame runs
//! under Vulkan validation.

mod air;
mod appearance;
mod culling;
mod debris;
mod devices;
mod edge_on;
mod faults;
mod kept;
mod levels;
mod light;
mod memory;
mod motion;
mod oracle;
mod rays;
mod rig;
mod scale;
mod settings;
mod textures;
mod water;
mod ways;
