//! The parts of a view that need no Vulkan: the camera, the framing of a world, CPU ray casts, and
//! the list of rendering techniques.
#![forbid(unsafe_code)]

mod bulk;
mod camera;
mod raycast;
mod technique;

pub use bulk::Bulk;
pub use camera::Camera;
pub use raycast::{Crossing, Hit, RayCaster};
pub use technique::{Technique, Techniques};
