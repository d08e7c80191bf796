//! The paper's claims and figures, for `cargo xtask verify` and `cargo xtask pictures`.
//!
//! They stand apart so that xtask itself builds without the numerical crates.

mod pictures;
mod scenes;
mod verify;

use std::{fs, path::PathBuf};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Job {
    /// Recompute each claim
    Verify,
    /// Draw the step edges
    Step { path: PathBuf },
    /// Draw the junction
    Junction { path: PathBuf },
}

fn main() -> Result<()> {
    match Job::parse() {
        Job::Verify => verify::run(),
        Job::Step { path } => Ok(fs::write(path, pictures::step::draw()?)?),
        Job::Junction { path } => Ok(fs::write(path, pictures::junction::draw()?)?),
    }
}

#[test]
fn every_claim_holds() -> Result<()> {
    verify::run()
}
