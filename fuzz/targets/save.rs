#![no_main]

use farfield_fuzz::{save, sow};

libfuzzer_sys::fuzz_target!(init: sow("save", save::seeds()), |input: &[u8]| save::run(input));
