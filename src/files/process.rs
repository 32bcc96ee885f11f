//! Starts other programs.

use std::ffi::OsStr;
use std::process::Command;

/// For a program whose output is captured. Windows would open a console for it whenever this
/// process has none.
pub fn windowless_command(program: impl AsRef<OsStr>) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}
