//! The `suffstat` command.

mod field;
mod flags;
mod plot;
mod process;
mod progress;
mod report;
mod solver;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::{flags::Usage, report::Report};

/// Which few measurements carry the information, what do they reconstruct, and how much was lost?
#[derive(Parser)]
#[command(name = "suffstat", version, max_term_width = 100)]
#[command(after_help = "Example:\n  suffstat select camera.png --keep 5% --plot features.png\n\n\
    Exit status: 0 on success, 1 for bad data, 2 for bad usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object in place of the summary
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Select(field::Select),
    Thin(field::Thin),
    Score(field::Score),
    Restore(field::Restore),
    Fit(Box<process::Fit>),
    Surface(Box<process::SurfaceCommand>),
    Query(process::Query),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  suffstat completions bash > suffstat.bash")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Cli {
    fn run(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        let report: Report = match &self.command {
            Command::Select(command) => command.run()?,
            Command::Thin(command) => command.run()?,
            Command::Score(command) => command.run()?,
            Command::Restore(command) => command.run()?,
            Command::Fit(command) => command.run()?,
            Command::Surface(command) => command.run()?,
            Command::Query(command) => command.run()?,
            Command::Completions { shell } => completions(*shell)?,
        };
        report.print(self.json)
    }
}

fn completions(shell: Shell) -> Result<Report> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "suffstat", &mut script);
    Ok(Report::of_text("script", String::from_utf8(script)?.trim_end()))
}

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
