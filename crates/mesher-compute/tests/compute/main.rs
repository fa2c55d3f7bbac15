//! The compute mesher against the CPU's, on a real driver and with validation on.

mod common;
mod jobs;
mod nodes;
mod stored;
mod worlds;
