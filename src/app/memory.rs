//! Keeps the allocator's dealings with the system out of the window's frames.

/// mimalloc asks Linux for pages of 2 MiB. Clearing one can take 4 ms, in whichever frame first
/// touches it.
pub fn avoid_huge_pages() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
}

/// Gives freed pages back now. mimalloc would do so a second later on whichever thread allocates,
/// which after a large translation takes 8 ms of a frame.
pub fn release_freed_pages() {
    #[cfg(feature = "mimalloc")]
    #[expect(unsafe_code, reason = "the crate has no safe way to call it")]
    // SAFETY: any thread may call it at any time, and it touches only memory that is free.
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
}
