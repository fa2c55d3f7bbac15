//! The player: keys and a block query in, a pose and edit requests out.
//!
//! It knows nothing of Vulkan, threads or what is drawn. Wherever it needs the world, it takes a
//! [`Blocks`] query, which must answer at full detail.
#![forbid(unsafe_code)]

mod body;
mod game;
mod keys;
mod pick;
mod player;

pub use body::Blocks;
pub use game::{EditRequest, Game, Pose};
pub use keys::{Command, Intent};
pub use pick::{Pick, REACH_BLOCKS, pick};
pub use player::{EYE_BLOCKS, Player, STEP_SECONDS};
