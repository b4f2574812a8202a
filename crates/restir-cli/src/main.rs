//! The `restir` command.

fn main() -> std::process::ExitCode {
    restir_cli::main()
}
