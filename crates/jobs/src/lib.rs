//! Long-lived named workers that run jobs by priority.
//!
//! A [`Pool`] owns the threads. A [`Queue`] submits jobs to it and collects their results.
//!
//! ```
//! use farfield_jobs::{Affinity, Pool, Priority};
//!
//! let pool = Pool::new(Pool::default_threads())?;
//! let mut queue = pool.queue();
//! queue.submit(Priority(1.0), Affinity::Any, |_scratch| 6 * 7);
//! assert_eq!(queue.wait()?, Some(42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(unsafe_code)]

mod pool;
mod queue;
mod scratch;

pub use pool::{Pool, Priority};
pub use queue::{Affinity, JobPanic, Queue, Ticket};
pub use scratch::Scratch;
