#![no_main]

use farfield_fuzz::{sow, stored};

libfuzzer_sys::fuzz_target!(init: sow("stored", stored::seeds()), |input: &[u8]| stored::run(input));
