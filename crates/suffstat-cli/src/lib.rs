//! The `suffstat` command as a function, so that another program can install it.
//!
//! ```
//! assert_eq!(suffstat_cli::run(["suffstat", "--version"]), 0);
//! assert_eq!(suffstat_cli::run(["suffstat", "thin"]), 2);
//! ```

mod dialect_flags;
mod field;
mod flags;
mod interruption;
mod printing;
mod process;
mod progress;
mod search_flags;
mod sufficiency;

use std::{ffi::OsString, path::PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::printing::{BAD_DATA, BAD_USAGE};

/// Store a log or a terrain within an error bound, fill its gaps or forecast it, or turn touches and scans into a surface
#[derive(Parser)]
#[command(name = "suffstat", version, max_term_width = 100)]
#[command(after_help = "Examples:\n  \
    suffstat thin log.csv --max-error 1% --refit-values -o log.suff\n  \
    suffstat restore log.suff -o restored.csv\n  \
    suffstat fill log.csv -o filled.csv --std std.csv\n  \
    suffstat fit log.csv --value level -o model.json\n  \
    suffstat surface touches.csv -o mesh.ply --suggest 3\n\n\
    Exit status: 0 on success, 1 for bad data, 2 for bad usage; 130 or 143 for a stream that Ctrl-C or SIGTERM ended.")]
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
    Thin(field::Thin),
    Restore(field::Restore),
    Fill(field::Fill),
    Surface(Box<process::SurfaceCommand>),
    Locate(Box<process::Locate>),
    Fit(Box<process::Fit>),
    Query(process::Query),
    Place(process::Place),
    Features(field::Features),
    Sufficiency(sufficiency::Sufficiency),
    Select(field::Select),
    Score(field::Score),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  suffstat completions bash > suffstat.bash")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// Runs a command line, whose first word is the program's name, and returns its exit status:
/// 0 on success, 1 for bad data, 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let cli = match Cli::try_parse_from(arguments.into_iter().map(Into::<OsString>::into)) {
        Ok(cli) => cli,
        Err(error) => {
            // A closed pipe leaves nowhere to say so.
            let _ = error.print();
            return if error.use_stderr() { BAD_USAGE } else { 0 };
        }
    };
    let builder = rayon::ThreadPoolBuilder::new();
    let status = match cli.threads {
        Some(threads) => {
            builder.num_threads(threads.into()).build().map(|pool| pool.install(|| cli.run()))
        }
        // The threads start before an input takes the memory that they need. Within Python they may be running.
        None => match builder.build_global() {
            Err(error) if std::error::Error::source(&error).is_some() => Err(error),
            _ => Ok(cli.run()),
        },
    };
    status.unwrap_or_else(|error| printing::failure(error, BAD_DATA))
}

impl Command {
    /// Whether an output is `-`, which leaves standard output to the table.
    fn prints_table(&self) -> bool {
        let is_printed = |path: &PathBuf| path == "-";
        match self {
            Self::Select(command) => command.output.paths().any(is_printed),
            Self::Thin(command) => command.output.paths().any(is_printed),
            Self::Features(command) => command.paths().any(is_printed),
            Self::Score(command) => command.output.paths().any(is_printed),
            Self::Restore(command) => command.paths().any(is_printed),
            Self::Fill(command) => command.paths().any(is_printed),
            Self::Surface(command) => command.paths().any(is_printed),
            Self::Locate(command) => command.output.iter().any(is_printed),
            Self::Query(command) => is_printed(&command.output),
            Self::Fit(command) => command.paths().any(is_printed),
            Self::Sufficiency(_) | Self::Place(_) | Self::Completions { .. } => false,
        }
    }
}

impl Cli {
    fn run(&self) -> u8 {
        let report = match &self.command {
            Command::Select(command) => command.run(),
            Command::Thin(command) => command.run(),
            Command::Features(command) => command.run(),
            Command::Sufficiency(command) => command.run(),
            Command::Score(command) => command.run(),
            Command::Restore(command) => command.run(),
            Command::Fill(command) => command.run(),
            Command::Fit(command) => command.run(),
            Command::Place(command) => command.run(),
            Command::Surface(command) => command.run(),
            Command::Locate(command) => command.run(),
            Command::Query(command) => command.run(),
            Command::Completions { shell } => return printing::answer(&self.completions(*shell)),
        };
        let print = if self.command.prints_table() { printing::aside } else { printing::answer };
        let status = match report {
            Ok(report) if self.json => print(&report.to_json()),
            Ok(report) => print(&report.to_string()),
            Err(error) => printing::error(&error),
        };
        interruption::status().unwrap_or(status)
    }

    fn completions(&self, shell: Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "suffstat", &mut script);
        let script = String::from_utf8_lossy(&script).trim_end().to_owned();
        if self.json { serde_json::json!({ "script": script }).to_string() } else { script }
    }
}
