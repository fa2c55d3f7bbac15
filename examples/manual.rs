//! Compiles the Rust snippets of the manual, as documentation tests.
#![cfg(doctest)]

#[doc = include_str!("../docs/extending.md")]
mod extending {}

#[doc = include_str!("../docs/play.md")]
mod play {}
