//! Redraws the pictures in `docs/pictures`.

use std::{fs, path::Path};

use anyhow::{Context, Result};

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
    ("thin.png", Recipe::Command("thin docs/data/co2_weekly.csv --max-rmse 0.5")),
    (
        "surface.png",
        Recipe::Command("surface docs/data/simulated_touches.csv --keep 100 --suggest 3"),
    ),
];

/// Redraws those whose file name contains `filter`.
pub(crate) fn redraw(filter: &str) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace root")?;
    let folder = root.join("docs/pictures");
    fs::create_dir_all(&folder)?;
    let chosen: Vec<_> = PICTURES.iter().filter(|(name, _)| name.contains(filter)).collect();
    anyhow::ensure!(!chosen.is_empty(), "no picture's name contains {filter:?}");
    for (name, recipe) in chosen {
        let path = folder.join(name);
        let line = match recipe {
            Recipe::Paper(job) => format!("suffstat-paper -- {job}"),
            Recipe::Command(arguments) => format!("suffstat-cli --release -- {arguments} --plot"),
        };
        run(cargo(&format!("run --quiet --package {line}")).arg(&path).current_dir(root))?;
        println!("drew docs/pictures/{name}");
    }
    Ok(())
}
