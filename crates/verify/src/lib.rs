//! The engine's cross-checks, which run on any device and any world. Each compares a result with an
//! oracle that shares as little code with it as possible.
#![forbid(unsafe_code)]

mod checks;
mod close_up;
mod culling;
mod draw_paths;
mod equal;
mod final_picture;
mod finding;
mod glass;
mod holes;
mod levels;
mod meshes;
mod paint;
mod ray_march;
mod rays;
mod shaded;
mod shadow_cache;
mod shadows;
mod test_scene;
mod verifier;
mod visibility;
mod water;

pub use finding::{Check, Finding, Verdict};
pub use verifier::Verifier;
