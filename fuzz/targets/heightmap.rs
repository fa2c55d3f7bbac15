#![no_main]

use farfield_fuzz::{heightmap, sow};

libfuzzer_sys::fuzz_target!(init: sow("heightmap", heightmap::seeds()), |input: &[u8]| heightmap::run(input));
