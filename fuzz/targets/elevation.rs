#![no_main]

use farfield_fuzz::{elevation, sow};

libfuzzer_sys::fuzz_target!(init: sow("elevation", elevation::seeds()), |input: &[u8]| elevation::run(input));
