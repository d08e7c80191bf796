//! A page's examples, links and headings.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// The workspace's folder.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// What an example is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Commands for a POSIX shell.
    Shell,
    /// Statements, which may use the names of the page's earlier ones.
    Python,
    /// A whole program.
    Rust,
}

/// A block of code.
#[derive(Clone, Debug)]
pub struct Example {
    /// What it is written in.
    pub language: Language,
    /// As the page has it.
    pub code: String,
    /// Where in the page's text its output is shown, if it is.
    pub shown: Option<Range<usize>>,
}

/// The README, or a page of the manual.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Its file.
    pub path: PathBuf,
    /// Its Markdown.
    pub text: String,
    /// In order.
    pub examples: Vec<Example>,
    /// The targets of its links and pictures.
    pub links: Vec<String>,
    /// The names by which links reach its headings.
    pub anchors: Vec<String>,
}

impl Page {
    /// The README, and then the pages under `docs`.
    pub fn all() -> Result<Vec<Self>> {
        let entries = fs::read_dir(root().join("docs"))?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.sort();
        [root().join("README.md")].into_iter().chain(paths).map(Self::read).collect()
    }

    /// Refuses a block that could be an example and would not be run. A `plain` block is a drawing.
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let mut page = Self { path, text: text.clone(), ..Self::default() };
        for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => page.add_block(&kind, range)?,
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::Heading { .. }) => page.anchors.push(anchor(&text[range])),
                _ => {}
            }
        }
        Ok(page)
    }

    fn add_block(&mut self, kind: &CodeBlockKind<'_>, fenced: Range<usize>) -> Result<()> {
        let place =
            format!("{}, line {}", self.name(), self.text[..fenced.start].lines().count() + 1);
        let CodeBlockKind::Fenced(mark) = kind else {
            bail!("{place}: an indented block is never run")
        };
        let inside = fenced.start + "```\n".len() + mark.len()..fenced.end - "```".len();
        let language = match (&**mark, self.examples.last_mut()) {
            ("sh", _) => Language::Shell,
            ("python", _) => Language::Python,
            ("rust", _) => Language::Rust,
            ("plain", _) => return Ok(()),
            ("text", Some(last)) if last.shown.is_none() => {
                last.shown = Some(inside);
                return Ok(());
            }
            _ => bail!("{place}: this block is neither an example nor the output of one"),
        };
        self.examples.push(Example { language, code: self.text[inside].into(), shown: None });
        Ok(())
    }

    /// Its file's name.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    /// Those in one language.
    pub fn examples_in(&self, language: Language) -> impl Iterator<Item = &Example> {
        self.examples.iter().filter(move |example| example.language == language)
    }

    /// The names of the files in `docs/pictures` that it shows.
    pub fn pictures(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter_map(|link| Some(link.split_once("pictures/")?.1))
    }
}

/// By GitHub's rule.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}
