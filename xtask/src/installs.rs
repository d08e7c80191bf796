//! The README's examples, run outside the checkout with each kind of installation.
//!
//! All start from a clone, so they see only what is committed.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use examples::{Language, Library, Page, Tools, root};

use crate::run;

pub(crate) fn check() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let outside = Outside {
        folder: scratch.path(),
        url: format!("file://{}", root().canonicalize()?.display()),
    };
    outside.run("git", &format!("clone --quiet {} clone", outside.url))?;
    let readme = Page::read(outside.folder.join("clone/README.md"))?;
    let check = |name: &str, tools: Tools, library: Language| -> Result<()> {
        tools.check(&readme, Language::Shell)?;
        tools.check(&readme, library)?;
        println!("the README's shell and {library:?} examples run from {name}");
        Ok(())
    };
    check("the packaged crates", outside.packages()?, Language::Rust)?;
    check("a git URL", outside.git()?, Language::Rust)?;
    check("a wheel", outside.wheel()?, Language::Python)
}

struct Outside<'a> {
    folder: &'a Path,
    url: String,
}

impl Outside<'_> {
    /// The builds share one folder, so that each dependency is compiled as seldom as can be.
    fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Result<()> {
        let mut command = Command::new(program.as_ref());
        run(command
            .args(arguments.split(' '))
            .env("CARGO_TARGET_DIR", self.folder.join("target"))
            .current_dir(self.folder))
    }

    fn wheel(&self) -> Result<Tools> {
        let bin = self.folder.join("venv/bin");
        self.run("python3", "-m venv venv")?;
        self.run(bin.join("pip"), "wheel --quiet ./clone --wheel-dir wheels")?;
        self.run(bin.join("pip"), "install --quiet --no-index --find-links wheels suffstat")?;
        self.run(bin.join("pip"), "install --quiet pandas")?;
        Ok(Tools { python: bin.join("python"), bin, ..Tools::default() })
    }

    fn git(&self) -> Result<Tools> {
        self.run(
            env!("CARGO"),
            &format!("install --quiet --locked --git {} suffstat-cli --root git", self.url),
        )?;
        let libraries =
            self.dependent("from_git", &format!("suffstat = {{ git = {:?} }}", self.url))?;
        Ok(Tools { bin: self.folder.join("git/bin"), libraries, ..Tools::default() })
    }

    /// Cargo verifies each package by building it. They then stand in for the registry's.
    fn packages(&self) -> Result<Tools> {
        self.run(
            env!("CARGO"),
            "package --quiet --locked --workspace --manifest-path clone/Cargo.toml",
        )?;
        let (version, mut patches) =
            (env!("CARGO_PKG_VERSION"), String::from("[patch.crates-io]\n"));
        fs::create_dir(self.folder.join("unpacked"))?;
        for entry in fs::read_dir(self.folder.join("clone/crates"))? {
            let name = entry?.file_name().display().to_string();
            self.run("tar", &format!("-xzf target/package/{name}-{version}.crate -C unpacked"))?;
            patches += &format!(
                "{name}.path = {:?}\n",
                self.folder.join(format!("unpacked/{name}-{version}"))
            );
        }
        fs::write(self.folder.join("patches.toml"), &patches)?;
        self.run(env!("CARGO"), &format!("install --quiet --config patches.toml --path unpacked/suffstat-cli-{version} --root packages"))?;
        let libraries =
            self.dependent("from_packages", &format!("suffstat = {version:?}\n{patches}"))?;
        Ok(Tools { bin: self.folder.join("packages/bin"), libraries, ..Tools::default() })
    }

    /// Builds a new crate with these dependencies, and gives ours as that has them.
    fn dependent(&self, name: &str, dependencies: &str) -> Result<Vec<Library>> {
        self.run(env!("CARGO"), &format!("new --quiet --vcs none {name}"))?;
        let manifest = self.folder.join(name).join("Cargo.toml");
        fs::write(&manifest, fs::read_to_string(&manifest)? + dependencies)?;
        Tools::libraries_built_in(&self.folder.join(name), "--release --target-dir ../target")
    }
}
