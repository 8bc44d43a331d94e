//! The `cudafind` command.

fn main() -> std::process::ExitCode {
    cudafind_cli::main(std::env::args_os().collect()).into()
}
