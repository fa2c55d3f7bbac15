//! The engine's cross-checks, on any device and any world. Each holds one way of getting a result
//! against another that shares as little with it as it can.
#![forbid(unsafe_code)]

mod checks;
mod close_up;
mod culling;
mod equal;
mod finding;
mod glass;
mod holes;
mod kept_shadows;
mod levels;
mod meshes;
mod paint;
mod rays;
mod shaded;
mod shadows;
mod test_scene;
mod verifier;
mod water;
mod ways;

pub use finding::{Check, Finding, Verdict};
pub use verifier::Verifier;
