#![no_main]

use farfield_fuzz::{sow, vox};

libfuzzer_sys::fuzz_target!(init: sow("vox", vox::seeds()), |input: &[u8]| vox::run(input));
