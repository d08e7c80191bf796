//! The `suffstat` command.

/// The solvers free and take large blocks at every pass. The system's allocator gives them back to the kernel,
/// and faulting them in again took up to a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    suffstat_cli::run(std::env::args_os()).into()
}
