//! Compares the libraries' public items with those of the last release.

use anyhow::{Result, ensure};

use crate::{cargo, run};

/// The commit of the last release.
const RELEASE: &str = "9d41647";
/// The libraries that it holds.
const LIBRARIES: [&str; 6] = [
    "suffstat",
    "suffstat-gpis",
    "suffstat-info",
    "suffstat-io",
    "suffstat-mrf",
    "suffstat-select",
];

pub(crate) fn check() -> Result<()> {
    ensure!(
        cargo("semver-checks --version").output()?.status.success(),
        "cargo-semver-checks is missing; install it with `cargo install --locked cargo-semver-checks`"
    );
    // A minor release may add and deprecate, but break nothing, whatever the version number says.
    let mut command = cargo("semver-checks --release-type minor --baseline-rev");
    run(command.arg(RELEASE).args(LIBRARIES.iter().flat_map(|name| ["--package", name])))
}
