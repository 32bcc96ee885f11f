//! The `dxlens` program.

fn main() -> std::process::ExitCode {
    dxlens::cli::main()
}
