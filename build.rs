//! Gives the Windows program its icon, its manifest and its stack.

use std::env;

/// As on Linux and macOS. The window runs on the main thread, to which Windows gives 1 MiB.
const MAIN_STACK_BYTES: u32 = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=assets/desktop");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return;
    }
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc");
    let stack_option = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={stack_option}{MAIN_STACK_BYTES}");

    let compiled = winresource::WindowsResource::new()
        .set_icon("assets/desktop/dxlens.ico")
        .set_manifest_file("assets/desktop/dxlens.manifest")
        .compile_for("dxlens");
    // The program works without them, and a type check has no resource compiler.
    if let Err(error) = compiled {
        println!("cargo::warning=dxlens.exe gets no icon and no manifest: {error}");
    }
}
