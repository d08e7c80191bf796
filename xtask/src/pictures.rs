//! Redraws the pictures in `docs/pictures`.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::Command;

use anyhow::Result;
use cargo_metadata::MetadataCommand;

use crate::{cargo, run};

enum Recipe {
    /// A job of `suffstat-paper`.
    Paper(&'static str),
    /// The arguments of `suffstat`, run from the workspace's root; `--plot FILE` is added.
    Command(&'static str),
}

const PICTURES: &[(&str, Recipe)] = &[
    ("step.svg", Recipe::Paper("step")),
    ("junction.svg", Recipe::Paper("junction")),
    ("select.png", Recipe::Command("select docs/data/camera.png --keep 5%")),
    ("features.png", Recipe::Command("features docs/data/camera.png --keep 200")),
    ("thin.png", Recipe::Command("thin docs/data/co2_weekly.csv --max-rmse 0.5")),
    ("fill.png", Recipe::Command("fill docs/data/co2_weekly.csv")),
    ("cup.png", Recipe::Command("surface docs/data/simulated_strokes.csv --suggest 3 --up 0,0,1")),
    (
        "surface.png",
        Recipe::Command("surface docs/data/simulated_touches.csv --keep 100 --suggest 3"),
    ),
];

/// Redraws those whose file name contains `filter`.
pub(crate) fn redraw(filter: &str) -> Result<()> {
    let workspace = MetadataCommand::new().no_deps().exec()?;
    let root = &workspace.workspace_root;
    let folder = root.join("docs/pictures");
    fs::create_dir_all(&folder)?;
    let chosen: Vec<_> = PICTURES.iter().filter(|(name, _)| name.contains(filter)).collect();
    anyhow::ensure!(!chosen.is_empty(), "no picture's name contains {filter:?}");
    for (name, recipe) in chosen {
        let path = folder.join(name);
        let (program, arguments) = match recipe {
            Recipe::Paper(job) => ("suffstat-paper", job.to_string()),
            Recipe::Command(arguments) => ("suffstat", format!("{arguments} --plot")),
        };
        // Naming any test gives the dependencies the features that they have in the tests.
        run(cargo("build --quiet --workspace --test crate_graph --bin").arg(program))?;
        let built = workspace.target_directory.join(format!("debug/{program}{EXE_SUFFIX}"));
        run(Command::new(built).args(arguments.split(' ')).arg(&path).current_dir(root))?;
        println!("drew docs/pictures/{name}");
    }
    Ok(())
}
