//! What each crate may depend on.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};

/// Each published crate, and those of the workspace that it uses.
const DESIGN: [(&str, &[&str]); 12] = [
    ("suffstat", &["suffstat-gpis", "suffstat-info", "suffstat-mrf", "suffstat-select"]),
    ("suffstat-cli", &["suffstat-jobs"]),
    ("suffstat-geometry", &["suffstat-info", "suffstat-numeric"]),
    ("suffstat-gpis", &["suffstat-geometry", "suffstat-info", "suffstat-numeric"]),
    ("suffstat-info", &[]),
    ("suffstat-io", &[]),
    ("suffstat-jobs", &["suffstat", "suffstat-io", "suffstat-plot"]),
    ("suffstat-mrf", &["suffstat-info", "suffstat-numeric"]),
    ("suffstat-numeric", &[]),
    ("suffstat-plot", &[]),
    ("suffstat-python", &["suffstat-cli", "suffstat-jobs"]),
    ("suffstat-select", &["suffstat-info"]),
];

const FILES: [&str; 5] = ["csv", "image", "npyz", "tempfile", "tiff"];
const TERMINAL: [&str; 2] = ["clap", "indicatif"];
const DRAWING: [&str; 1] = ["plotters"];
const NUMERICS: [&str; 3] = ["basin", "faer", "kiddo"];

static WORKSPACE: LazyLock<Metadata> = LazyLock::new(|| {
    // Other platforms' dependencies would have to be downloaded.
    let options = ["--all-features", "--filter-platform", "host-tuple"].map(String::from);
    MetadataCommand::new().other_options(options).exec().unwrap()
});

fn published() -> impl Iterator<Item = &'static Package> {
    WORKSPACE.workspace_packages().into_iter().filter(|package| package.publish.is_none())
}

/// What building a package needs directly, which leaves out what only its tests need.
fn dependencies(package: &Package) -> impl Iterator<Item = &'static Package> + use<> {
    let nodes = &WORKSPACE.resolve.as_ref().unwrap().nodes;
    let edges = nodes.iter().find(|node| node.id == package.id).unwrap().deps.iter();
    edges
        .filter(|edge| edge.dep_kinds.iter().any(|info| info.kind != DependencyKind::Development))
        .map(|edge| &WORKSPACE[&edge.pkg])
}

fn pulled_in_by(name: &str) -> BTreeSet<&'static str> {
    let mut waiting = vec![published().find(|package| package.name == name).unwrap()];
    let mut found = BTreeSet::new();
    while let Some(package) = waiting.pop() {
        waiting.extend(dependencies(package).filter(|next| found.insert(&next.id)));
    }
    found.into_iter().map(|id| WORKSPACE[id].name.as_str()).collect()
}

#[test]
fn the_crates_depend_on_each_other_as_designed() {
    let members_used = |package| {
        let members = dependencies(package).filter(|used| used.source.is_none());
        members.map(|used| used.name.as_str()).collect::<BTreeSet<_>>()
    };
    let found: BTreeMap<_, _> =
        published().map(|package| (package.name.as_str(), members_used(package))).collect();
    assert_eq!(found, DESIGN.map(|(name, uses)| (name, uses.iter().copied().collect())).into());
}

#[test]
fn a_library_pulls_in_only_what_its_job_needs() {
    let everything = [&FILES[..], &TERMINAL, &DRAWING, &NUMERICS].concat();
    for (name, barred) in [
        ("suffstat-info", everything.clone()),
        ("suffstat-select", everything.clone()),
        ("suffstat", [&FILES[..], &TERMINAL, &DRAWING].concat()),
        ("suffstat-io", [&TERMINAL[..], &DRAWING, &NUMERICS].concat()),
        ("suffstat-plot", [&TERMINAL[..], &NUMERICS, &["csv", "tempfile"]].concat()),
        ("suffstat-jobs", TERMINAL.to_vec()),
    ] {
        let pulled_in = pulled_in_by(name);
        let found: Vec<_> = barred.iter().filter(|other| pulled_in.contains(*other)).collect();
        assert!(found.is_empty(), "{name} pulls in {found:?}");
    }
    // A name that the workspace has stopped using would bar nothing.
    let used = pulled_in_by("suffstat-cli");
    everything.iter().for_each(|name| assert!(used.contains(name), "nothing uses {name}"));
}

#[test]
fn each_published_crate_has_its_metadata_and_licences() {
    for package in published() {
        let (name, folder) = (&package.name, package.manifest_path.parent().unwrap());
        assert!(package.description.is_some() && package.rust_version.is_some(), "{name}");
        assert!(package.license.is_some() && !package.categories.is_empty(), "{name}");
        assert!(package.readme().is_some_and(|readme| readme.is_file()), "{name}");
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            assert!(folder.join(licence).is_file(), "{name} lacks {licence}");
        }
    }
}
