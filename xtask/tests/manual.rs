//! The README and the manual say what the product does.

use std::thread;

use anyhow::{Result, ensure};
use examples::{Language, Page, Tools};

fn check(language: Language) -> Result<()> {
    let (tools, pages) = (&Tools::of_workspace()?, Page::all()?);
    ensure!(
        pages[0].examples_in(language).any(|example| example.shown.is_some()),
        "the README shows no {language:?}"
    );
    thread::scope(|scope| {
        let runs: Vec<_> =
            pages.iter().map(|page| scope.spawn(move || tools.check(page, language))).collect();
        runs.into_iter().try_for_each(|run| run.join().expect("a check does not panic"))
    })
}

#[test]
fn shell_examples_print_what_is_shown() -> Result<()> {
    check(Language::Shell)
}

#[test]
fn rust_examples_print_what_is_shown() -> Result<()> {
    check(Language::Rust)
}

#[test]
#[ignore = "it needs the Python package, so .ci/python runs it"]
fn python_examples_print_what_is_shown() -> Result<()> {
    check(Language::Python)
}

#[test]
fn links_lead_somewhere() -> Result<()> {
    for page in Page::all()? {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_found = target.exists()
                && (anchor.is_empty()
                    || Page::read(target)?.anchors.iter().any(|own| own == anchor));
            ensure!(is_found, "{} links to {link}", page.name());
        }
    }
    Ok(())
}
