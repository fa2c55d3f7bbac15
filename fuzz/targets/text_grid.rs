#![no_main]

use farfield_fuzz::{sow, text_grid};

libfuzzer_sys::fuzz_target!(init: sow("text_grid", text_grid::seeds()), |input: &[u8]| text_grid::run(input));
