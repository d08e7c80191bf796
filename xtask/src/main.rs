//! The workspace's automation, run as `cargo xtask`.
//!
//! Cargo chooses features for the packages that a command selects. Tasks therefore select the whole
//! workspace with its tests, so that they reuse what `cargo test --workspace` built.

mod installs;
mod manual;
mod peers;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};

/// Check and measure the suffstat workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check formatting, lints and documentation, then run every test, the paper's claims among them
    Ci,
    /// Recompute each claim of the paper, and fail if one does not hold
    Verify,
    /// Run the manual's examples, and write what they print into its pages
    Manual {
        /// Only the pages whose file name contains this
        filter: Option<String>,
    },
    /// Install from a wheel, a git URL and the packaged crates, and run the README's examples with each
    Installs,
    /// Redraw the pictures in docs/pictures
    Pictures {
        /// Only those whose file name contains this
        filter: Option<String>,
    },
    /// Run the tests with more property cases, drawn from another seed
    Props {
        /// The same seed and number of cases repeat a run
        #[arg(long, value_name = "N")]
        seed: u64,
        /// Cases for each property
        #[arg(long, value_name = "N", default_value_t = 1000)]
        #[arg(value_parser = value_parser!(u32).range(1..))]
        cases: u32,
    },
    /// Run the benchmarks
    Bench {
        /// Only those whose name matches this regular expression
        filter: Option<String>,
        /// Time suffstat beside its Python peers instead, which are installed under target/
        #[arg(long)]
        peers: bool,
        /// Shrink the peers' inputs, to check the answers quickly; the times then say little
        #[arg(long, requires = "peers")]
        small: bool,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Ci => {
            run(Command::new("bash").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../.ci/run")))
        }
        Task::Verify => {
            run(&mut cargo("test --quiet --workspace --bin suffstat-paper -- --nocapture"))
        }
        Task::Manual { filter } => manual::rewrite(&filter.unwrap_or_default()),
        Task::Installs => installs::check(),
        Task::Pictures { filter } => manual::redraw(&filter.unwrap_or_default()),
        Task::Props { seed, cases } => run(cargo("test --workspace --no-fail-fast")
            .env("PROPTEST_RNG_SEED", seed.to_string())
            .env("PROPTEST_CASES", cases.to_string())),
        Task::Bench { filter, peers: true, small } => peers::compare(filter, small),
        Task::Bench { filter, .. } => {
            run(cargo("bench --package suffstat-benches --").args(filter))
        }
    }
}

/// The cargo that built this program, with space-separated `arguments`.
fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    // The alias starts this program in its own folder.
    command.args(arguments.split(' ')).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    command
}

fn run(command: &mut Command) -> Result<()> {
    eprintln!("$ {command:?}");
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}
