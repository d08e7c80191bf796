//! Bringing the manual's outputs and pictures up to date, by running its examples.

use std::{env::consts::EXE_SUFFIX, fs, process::Command};

use anyhow::{Result, ensure};
use examples::{Language, Page, Tools, root};

use crate::{cargo, run};

/// The jobs of `suffstat-paper` that draw a picture of their name.
const PAPER: [&str; 2] = ["step", "junction"];

/// Rewrites the outputs in the pages whose file name contains `filter`.
pub(crate) fn rewrite(filter: &str) -> Result<()> {
    let tools = tools()?;
    for page in Page::all()?.iter().filter(|page| page.name().contains(filter)) {
        let mut edits = Vec::new();
        for language in [Language::Shell, Language::Python, Language::Rust] {
            let printed = page.examples_in(language).zip(tools.run(page, language)?.outputs);
            edits.extend(
                printed.filter_map(|(example, output)| Some((example.shown.clone()?, output))),
            );
        }
        edits.sort_by_key(|(shown, _)| shown.start);
        let mut text = page.text.clone();
        edits.into_iter().rev().for_each(|(shown, output)| text.replace_range(shown, &output));
        fs::write(&page.path, text)?;
        println!("ran {}", page.name());
    }
    Ok(())
}

/// Redraws the pictures whose file name contains `filter`. Each is the file of that name that an example writes.
pub(crate) fn redraw(filter: &str) -> Result<()> {
    let (tools, folder, mut drawn) = (tools()?, root().join("docs/pictures"), Vec::new());
    for page in Page::all()? {
        for language in [Language::Shell, Language::Python] {
            let is_written =
                |name: &&str| page.examples_in(language).any(|example| example.code.contains(name));
            let names: Vec<_> =
                page.pictures().filter(|name| name.contains(filter)).filter(is_written).collect();
            if !names.is_empty() {
                let written = tools.run(&page, language)?.folder;
                names.iter().try_for_each(|name| {
                    fs::copy(written.path().join(name), folder.join(name)).map(drop)
                })?;
                drawn.extend(names.into_iter().map(String::from));
            }
        }
    }
    for job in PAPER.into_iter().filter(|job| format!("{job}.svg").contains(filter)) {
        run(&mut cargo("build --quiet --workspace --test crate_graph --bin suffstat-paper"))?;
        let (program, name) =
            (tools.bin.join(format!("suffstat-paper{EXE_SUFFIX}")), format!("{job}.svg"));
        run(Command::new(program).arg(job).arg(folder.join(&name)))?;
        drawn.push(name);
    }
    ensure!(!drawn.is_empty(), "no picture's name contains {filter:?}");
    println!("drew {}", drawn.join(", "));
    Ok(())
}

fn tools() -> Result<Tools> {
    run(Command::new("bash").arg(root().join(".ci/python")).arg("--install-only"))?;
    Tools::of_workspace()
}
