//! The built-in benchmark scenarios, embedded as the TOML that users may copy and change.
#![forbid(unsafe_code)]

/// Each scenario's name and text.
pub const ALL: &[(&str, &str)] = &[("orbit", include_str!("../orbit.toml"))];
