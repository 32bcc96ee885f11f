//! Keeps Windows' console away from the window.
//!
//! dxlens is a console program, since only those are waited for by a shell. Its manifest asks for
//! no console of its own, but Windows before 11 24H2 opens one all the same.

#![expect(unsafe_code, reason = "the standard library has no way to leave a console")]

use std::io::{self, IsTerminal};

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE,
    STD_OUTPUT_HANDLE, SetStdHandle,
};

/// Closes a console that was opened for this process alone, as on a double click.
pub fn close_own() {
    if !cfg!(windows) {
        return;
    }
    let mut processes = [0; 2];
    // SAFETY: the length is that of the buffer.
    if unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) } != 1 {
        return;
    }
    for (stream, is_console) in [
        (STD_INPUT_HANDLE, io::stdin().is_terminal()),
        (STD_OUTPUT_HANDLE, io::stdout().is_terminal()),
        (STD_ERROR_HANDLE, io::stderr().is_terminal()),
    ] {
        if is_console {
            // SAFETY: null stands for no stream. A closed handle's number could go to a file.
            unsafe { SetStdHandle(stream, std::ptr::null_mut()) };
        }
    }
    // SAFETY: no stream refers to the console any more.
    unsafe { FreeConsole() };
}

/// Shows an error in a message box, if standard error leads nowhere.
pub fn show_if_unseen(message: &str) {
    // SAFETY: the handle is only compared.
    if cfg!(windows) && unsafe { GetStdHandle(STD_ERROR_HANDLE) }.is_null() {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
        dialog.set_title("dxlens").set_description(message).show();
    }
}
