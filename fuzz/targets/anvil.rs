#![no_main]

use farfield_fuzz::{anvil, sow};

libfuzzer_sys::fuzz_target!(init: sow("anvil", anvil::seeds()), |input: &[u8]| anvil::run(input));
