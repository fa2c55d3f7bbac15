//! What the tests of the checks share.

use std::sync::Arc;

use farfield_engine::{Gpu, GpuOptions};

/// A device under validation, with synchronization checks. `Verifier::check` fails on any message.
pub(crate) fn gpu() -> Arc<Gpu> {
    let mut options = GpuOptions::default();
    options.validate = true;
    Gpu::new(&options).unwrap()
}
