//! Keeps a panic, ours or naga's, from costing more than the one result.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;
use std::thread;

/// naga recurses on the nesting of statements and expressions. Only touched pages are committed.
pub const LARGE_STACK_BYTES: usize = 256 << 20;

/// A panic's message, with its place in the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Panic(String);

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
    #[cfg(any(fuzzing, test))]
    static IS_STRICT: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns its panic instead of printing it.
pub fn contained<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    #[cfg(any(fuzzing, test))]
    if IS_STRICT.get() {
        return Ok(work());
    }
    install_hook();
    let was_contained = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(was_contained);
    result.map_err(|payload| {
        // The host program may have replaced our hook since.
        let message = (LAST_PANIC.take())
            .or_else(|| payload.downcast_ref::<String>().cloned())
            .or_else(|| payload.downcast_ref::<&str>().map(|&text| text.to_owned()));
        Panic(message.unwrap_or_else(|| "a panic without a message".to_owned()))
    })
}

/// Runs `work`, and lets every panic in it through. Inputs are small there, so naga stays on this
/// thread, whose stack a fuzzer watches.
#[cfg(any(fuzzing, test))]
pub fn uncontained(work: impl FnOnce()) {
    let before = (IS_STRICT.replace(true), HAS_LARGE_STACK.replace(true));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_STRICT.set(before.0);
    HAS_LARGE_STACK.set(before.1);
    result.unwrap_or_else(|panic| panic::resume_unwind(panic));
}

/// For a thread that was given [`LARGE_STACK_BYTES`], so that it need not start others.
pub fn declare_large_stack() {
    HAS_LARGE_STACK.set(true);
}

/// Like [`contained`], on a stack that is large enough for naga.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Panic> {
    if HAS_LARGE_STACK.get() {
        return contained(work);
    }
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(LARGE_STACK_BYTES)
            .spawn_scoped(scope, || contained(work))
            .map_err(|error| Panic(format!("no thread could be started: {error}")))?
            .join()
            .unwrap_or_else(|_| Err(Panic("a thread ended early".to_owned())))
    })
}

/// Panics elsewhere still reach the hook that was there before.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CONTAINED.get() {
                return previous(info);
            }
            LAST_PANIC.set(Some(describe(info)));
            if std::env::var_os("DXLENS_BACKTRACE").is_some() {
                previous(info);
            }
        }));
    });
}

fn describe(info: &PanicHookInfo<'_>) -> String {
    let message = info.payload_as_str().unwrap_or("a panic without a message");
    match info.location() {
        Some(place) => format!("{message} ({}:{})", place.file(), place.line()),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_returned_with_its_place() {
        let panic = contained::<()>(|| panic!("lane {} is missing", 3)).unwrap_err();
        assert!(panic.0.starts_with("lane 3 is missing (src"), "{panic}");
        assert!(!IS_CONTAINED.get());
        assert_eq!(contained(|| 7), Ok(7));
    }

    #[test]
    fn the_large_stack_holds_deep_recursion() {
        fn descend(depth: u32) -> u32 {
            let frame = std::hint::black_box([1u8; 1024]);
            if depth == 0 { 0 } else { descend(depth - 1) + u32::from(frame[0]) }
        }
        assert_eq!(on_large_stack(|| descend(16_000)), Ok(16_000));
    }
}
