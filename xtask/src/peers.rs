//! Times suffstat beside its peers, through the scripts in `benches/peers`.

use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;

use crate::{cargo, run};

pub(crate) fn compare(filter: Option<String>, is_small: bool) -> Result<()> {
    let workspace = MetadataCommand::new().no_deps().exec()?;
    let scripts = workspace.workspace_root.join("benches/peers");
    let environment = workspace.target_directory.join("peers");
    let python = environment.join("bin/python");
    let built = |name| workspace.target_directory.join("release").join(name);

    if !environment.join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment))
            .context("the peers need Python 3.11 or later, with its venv module")?;
    }
    run(Command::new(&python)
        .args(["-m", "pip", "install", "--quiet", "--requirement"])
        .arg(scripts.join("requirements.txt")))
    .context("cannot install the peers; docs/performance.md lists what they need")?;
    run(&mut cargo("build --release --package suffstat-cli --package suffstat-benches"))?;

    let mut script = Command::new(python);
    script.arg("-B").arg(scripts.join("run.py"));
    script.arg("--suffstat").arg(built("suffstat")).arg("--in-process").arg(built("in-process"));
    // Either could hold the peers' BLAS to a slower kernel than the one it would choose.
    script.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    run(script.args(is_small.then_some("--small")).args(filter))
}
