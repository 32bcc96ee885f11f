//! For binary formats: mostly small changes in place, and sometimes libFuzzer's own.

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if seed.is_multiple_of(4) || size == 0 || size > max_size {
        return libfuzzer_sys::fuzzer_mutate(bytes, size, max_size);
    }
    dxlens::fuzzing::mutate_in_place(&mut bytes[..size], seed);
    size
});
