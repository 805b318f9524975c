//! The `kernscope` command.

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    kernscope::cli::main()
}

#[cfg(target_family = "wasm")]
fn main() {}
