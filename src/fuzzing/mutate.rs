//! Damage that keeps a file's length. Most changes of length end at bitcode's first check.

/// Makes one to three small changes, which `seed` decides.
pub fn mutate_in_place(bytes: &mut [u8], seed: u32) {
    let mut state = u64::from(seed);
    // SplitMix64.
    let mut below = |bound: usize| {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    };
    if bytes.is_empty() {
        return;
    }
    for _ in 0..[1, 1, 1, 2, 2, 3][below(6)] {
        let at = below(bytes.len());
        match below(10) {
            0 => bytes[at] = below(256) as u8,
            1 => bytes[at] = bytes[below(bytes.len())],
            2 => {
                let extreme = [0, 1, 0xFFFF, i32::MAX as u32, 1 << 31, u32::MAX][below(6)];
                bytes[at & !3..].iter_mut().zip(extreme.to_le_bytes()).for_each(|(a, b)| *a = b);
            }
            _ => bytes[at] ^= 1 << below(8),
        }
    }
}
