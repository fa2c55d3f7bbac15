#![no_main]

use farfield_fuzz::{scene, sow};

libfuzzer_sys::fuzz_target!(init: sow("scene", scene::seeds()), |input: &[u8]| scene::run(input));
