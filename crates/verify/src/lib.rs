//! The engine's cross-checks, on any device and any world. Each holds one way of getting a result
//! against another that shares as little with it as it can.
#![forbid(unsafe_code)]

mod culling;
mod finding;
mod holes;
mod meshes;
mod rays;
mod verifier;

pub use finding::{Check, Finding};
pub use verifier::Verifier;
