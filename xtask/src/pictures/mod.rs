//! Redraws the pictures in `docs/pictures`.

mod junction;
mod sheet;
mod step;

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::{cargo, run};

enum Recipe {
    /// Returns the text of an SVG file.
    Drawn(fn() -> Result<String>),
    /// The arguments of `suffstat`, run from the workspace's root; `--plot FILE` is added.
    Command(&'static str),
}

const PICTURES: &[(&str, Recipe)] = &[
    ("step.svg", Recipe::Drawn(step::draw)),
    ("junction.svg", Recipe::Drawn(junction::draw)),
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
        match recipe {
            Recipe::Drawn(draw) => fs::write(&path, draw()?)
                .with_context(|| format!("cannot write {}", path.display()))?,
            Recipe::Command(arguments) => {
                let mut command =
                    cargo(&format!("run --quiet --release --package suffstat-cli -- {arguments}"));
                run(command.arg("--plot").arg(&path).current_dir(root))?;
            }
        }
        println!("drew docs/pictures/{name}");
    }
    Ok(())
}
