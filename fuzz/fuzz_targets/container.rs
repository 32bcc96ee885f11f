#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dxlens::fuzzing::container(bytes));

mod mutator;
