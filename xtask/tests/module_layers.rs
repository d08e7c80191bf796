//! The modules of a crate form layers: no siblings import each other in a circle.
//!
//! A name counts toward the module that defines it, through any re-exports, and a module's imports include
//! those of the modules inside it. Tests, and paths in a macro's arguments, are not read.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{Attribute, ItemMod, ItemUse, UseTree, visit::Visit};

/// The names that lead to a module or an item.
type Route = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each imported name stands for.
    imports: BTreeMap<String, Route>,
    /// Every path in the module, as written.
    paths: BTreeSet<Route>,
}

struct Reader<'a> {
    source: &'a Path,
    here: Route,
    modules: BTreeMap<Route, Module>,
}

impl Reader<'_> {
    fn read(&mut self, file: &Path) {
        self.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
    }

    fn module(&mut self) -> &mut Module {
        self.modules.entry(self.here.clone()).or_default()
    }

    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(step) => return self.import(&with(&step.ident), &step.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|one| self.import(prefix, one));
            }
            UseTree::Name(last) => (last.ident.to_string(), with(&last.ident)),
            UseTree::Rename(last) => (last.rename.to_string(), with(&last.ident)),
            UseTree::Glob(_) => ("*".into(), prefix.to_vec()),
        };
        self.module().paths.insert(path.clone());
        // `use name;` exports a macro that is defined here.
        if !prefix.is_empty() {
            self.module().imports.insert(name, path);
        }
    }

    /// The module that defines what a path names; `from` itself if that is in another crate.
    fn resolve(&self, from: &Route, path: &[String]) -> Route {
        let Some((name, rest)) = path.split_first() else { return from.clone() };
        let next = match &**name {
            "crate" => Vec::new(),
            "self" => from.clone(),
            "super" => from[..from.len() - 1].to_vec(),
            _ => [from, &path[..1]].concat(),
        };
        if self.modules.contains_key(&next) {
            return self.resolve(&next, rest);
        }
        match self.modules[from].imports.get(name) {
            Some(origin) if origin[0] != *name => self.resolve(from, origin),
            _ => from.clone(),
        }
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let says_test =
        |one: &Attribute| one.parse_args::<syn::Ident>().is_ok_and(|word| word == "test");
    attributes.iter().any(|one| one.path().is_ident("cfg") && says_test(one))
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if is_for_tests(&item.attrs) {
            return;
        }
        self.here.push(item.ident.to_string());
        self.modules.insert(self.here.clone(), Module::default());
        let stem = self.source.join(PathBuf::from_iter(&self.here));
        match [stem.with_extension("rs"), stem.join("mod.rs")].iter().find(|file| file.is_file()) {
            Some(file) => self.read(file),
            None => syn::visit::visit_item_mod(self, item),
        }
        self.here.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.import(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let route: Route = path.segments.iter().map(|step| step.ident.to_string()).collect();
        if route.len() > 1 {
            self.module().paths.insert(route);
        }
        syn::visit::visit_path(self, path);
    }
}

/// Each import of a sibling that lies on a circle.
fn circular_imports(source: &Path) -> Vec<String> {
    let mut reader = Reader { source, here: Vec::new(), modules: [Default::default()].into() };
    reader.read(&source.join("lib.rs"));
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for (from, module) in &reader.modules {
        for to in module.paths.iter().map(|path| reader.resolve(from, path)) {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                uses.entry(from[..=fork].join("::")).or_default().insert(to[..=fork].join("::"));
            }
        }
    }
    let leads = |start: &String, end: &String| {
        let (mut waiting, mut seen) = (vec![start], BTreeSet::new());
        while let Some(module) = waiting.pop() {
            waiting
                .extend(uses.get(module).into_iter().flatten().filter(|&next| seen.insert(next)));
        }
        seen.contains(end)
    };
    let pairs = uses.iter().flat_map(|(from, used)| used.iter().map(move |to| (from, to)));
    pairs
        .filter(|(from, to)| leads(to, from))
        .map(|(from, to)| format!("{from} uses {to}"))
        .collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut found = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates")).unwrap() {
        let entry = entry.unwrap();
        let imports = circular_imports(&entry.path().join("src"));
        found.extend(imports.iter().map(|one| format!("{}: {one}", entry.file_name().display())));
    }
    assert!(found.is_empty(), "these imports lie on circles:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_and_inner_modules() {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("circle");
    let text = "pub use a::A;
        mod a { use crate::b::B; }
        mod b { mod inner { fn make() -> crate::A {} } }
        mod c { use super::{A, b}; }";
    fs::create_dir_all(&source).unwrap();
    fs::write(source.join("lib.rs"), text).unwrap();
    assert_eq!(circular_imports(&source), ["a uses b", "b uses a"]);
}
