//! The `suffstat` command.

fn main() -> std::process::ExitCode {
    suffstat_cli::run(std::env::args_os()).into()
}
