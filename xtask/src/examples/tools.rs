//! Running examples with one build of suffstat.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Message, MetadataCommand};
use tempfile::TempDir;

use crate::{Language, Page, agrees, root};

/// `cargo run` stands for the command. Whatever else builds, tests or installs is passed over here, since it is what
/// runs this: `cargo xtask ci` and `cargo xtask installs` do those.
const SHELL_PRELUDE: &str = r#"exec 2>&1
set -e
cargo() { if [ "$1" = run ]; then shift 3; suffstat "$@"; fi; }
pip() { :; }
"#;
/// Divides the outputs of a page's Python examples.
const SEPARATOR: char = '\x0c';

/// One build of suffstat. What it lacks is empty.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    /// The folder that holds the command.
    pub bin: PathBuf,
    /// A Python that has the package.
    pub python: PathBuf,
    /// The compiled crates that Rust examples may use.
    pub libraries: Vec<Library>,
}

/// A compiled crate.
#[derive(Clone, Debug)]
pub struct Library {
    name: String,
    /// In the folder of its dependencies.
    file: PathBuf,
}

/// A page's examples in one language, after they ran.
#[derive(Debug)]
pub struct Run {
    /// What each printed.
    pub outputs: Vec<String>,
    /// What they wrote.
    pub folder: TempDir,
}

impl Tools {
    /// The build that the tests use, and the Python of `.ci/python`.
    pub fn of_workspace() -> Result<Self> {
        let target = MetadataCommand::new().current_dir(root()).no_deps().exec()?.target_directory;
        // Naming any test gives the dependencies the features that they have in the tests.
        let libraries =
            Self::libraries_built_in(&root(), "--workspace --test crate_graph --bin suffstat")?;
        Ok(Self {
            bin: target.join("debug").into(),
            python: target.join("python/venv/bin/python").into(),
            libraries,
        })
    }

    /// Runs `cargo build` in a folder, and finds our crates among what it made.
    pub fn libraries_built_in(folder: &Path, arguments: &str) -> Result<Vec<Library>> {
        let mut build = Command::new(env!("CARGO"));
        build
            .args(["build", "--quiet", "--message-format=json-render-diagnostics"])
            .args(arguments.split_whitespace());
        // Cargo tells a test of its own package. Build scripts that watch those variables would run again.
        for (name, _) in env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            build.env_remove(name);
        }
        let messages = output(build.current_dir(folder))?;
        let library = |message| {
            let Ok(Message::CompilerArtifact(built)) = message else { return None };
            let file = built.filenames.into_iter().find(|file| file.extension() == Some("rlib"))?;
            built
                .target
                .name
                .starts_with("suffstat")
                .then(|| Library { name: built.target.name, file: file.into() })
        };
        Ok(Message::parse_stream(messages.as_bytes()).filter_map(library).collect())
    }

    /// Runs a page's examples in one language.
    pub fn run(&self, page: &Page, language: Language) -> Result<Run> {
        let folder = tempfile::tempdir()?;
        copy(&root().join("docs/data"), &folder.path().join("docs/data"))?;
        let codes = page.examples_in(language).map(|example| example.code.as_str());
        let outputs = match language {
            Language::Shell => codes.map(|code| self.shell(code, folder.path())).collect(),
            Language::Rust => codes.map(|code| self.rust(code, folder.path())).collect(),
            Language::Python => self.python(codes, folder.path()),
        };
        Ok(Run { outputs: outputs.with_context(|| page.name())?, folder })
    }

    /// Fails unless each runs, and prints what the page shows.
    pub fn check(&self, page: &Page, language: Language) -> Result<()> {
        for (example, printed) in page.examples_in(language).zip(self.run(page, language)?.outputs)
        {
            let shown = example.shown.clone().map_or(&printed[..], |shown| &page.text[shown]);
            ensure!(
                agrees(shown, &printed),
                "{}:\n{}\nshows\n{shown}\nbut prints\n{printed}\nIf that is right, run `cargo xtask manual`.",
                page.name(),
                example.code
            );
        }
        Ok(())
    }

    fn shell(&self, code: &str, folder: &Path) -> Result<String> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths([self.bin.clone()].into_iter().chain(env::split_paths(&inherited)))?;
        output(
            Command::new("sh")
                .arg("-c")
                .arg([SHELL_PRELUDE, code].concat())
                .env("PATH", path)
                .env("COLUMNS", "100")
                .current_dir(folder),
        )
    }

    fn rust(&self, code: &str, folder: &Path) -> Result<String> {
        fs::write(folder.join("main.rs"), code)?;
        let mut compile = Command::new("rustc");
        for Library { name, file } in &self.libraries {
            compile
                .arg("-L")
                .arg(file.with_file_name(""))
                .arg(format!("--extern={name}={}", file.display()));
        }
        output(compile.args(["--edition=2024", "--deny=warnings", "main.rs"]).current_dir(folder))?;
        output(Command::new(folder.join("main")).current_dir(folder))
    }

    fn python<'a>(
        &self,
        codes: impl Iterator<Item = &'a str>,
        folder: &Path,
    ) -> Result<Vec<String>> {
        let program: String = codes.flat_map(|code| [code, "print(end='\\f')\n"]).collect();
        if program.is_empty() {
            return Ok(Vec::new());
        }
        let printed = output(
            Command::new(&self.python).args(["-X", "utf8", "-c", &program]).current_dir(folder),
        )?;
        Ok(printed.split_terminator(SEPARATOR).map(String::from).collect())
    }
}

fn output(command: &mut Command) -> Result<String> {
    let ended = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    let [printed, errors] =
        [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(ended.status.success(), "{command:?} failed:\n{printed}{errors}");
    Ok(printed)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return Ok(fs::copy(from, to).map(drop)?);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(name))
    })
}
