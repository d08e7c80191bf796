//! Stored files, cut short or altered: the command answers or refuses, and never crashes.

use std::sync::LazyLock;

use proptest::{
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

use crate::{
    folder::{Ended, Folder},
    scenes::{ball, contact_table},
    stored,
};

const RESTORE: &str = "restore stored.json -o out.csv --std std.csv";
const RESTORE_RASTER: &str = "restore stored.json -o out.tif --std std.tif --fill-holes";
const QUERY: &str = "query stored.json at.csv -o out.csv";

/// Each kind of stored file, and the command that reads it.
static SPECIMENS: LazyLock<[(String, &str); 7]> = LazyLock::new(|| {
    let folder = Folder::with("in.csv", contact_table(&ball(4)));
    folder.run("fit in.csv --value nx --coords x,y,z -o regression.json");
    folder.run("surface in.csv --resolution 2 --save surface.json");
    [
        (stored::SIGNAL.into(), RESTORE),
        (stored::IMAGE.into(), RESTORE),
        (stored::LEVELS.into(), RESTORE_RASTER),
        (stored::PYRAMID.into(), RESTORE_RASTER),
        (stored::TRIANGLES.into(), RESTORE_RASTER),
        (folder.text("regression.json"), QUERY),
        (folder.text("surface.json"), QUERY),
    ]
});

fn load(content: &str, line: &str) -> Ended {
    let folder = Folder::with("stored.json", content);
    folder.write("at.csv", "x,y,z\n0.5,0.5,0.5\n");
    folder.attempt(line)
}

/// The JSON pointer of everything within `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).collect(),
        Value::Object(fields) => fields.keys().cloned().zip(fields.values()).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child): (String, &Value)| {
        pointers(child).into_iter().chain([String::new()]).map(move |rest| format!("/{key}{rest}"))
    };
    children.into_iter().flat_map(below).collect()
}

fn replacement() -> impl Strategy<Value = Value> {
    let values = json!([
        null,
        0,
        1,
        2,
        7,
        -1,
        0.5,
        1e-300,
        1e99,
        1e308,
        -1e308,
        u64::MAX,
        "",
        [],
        [0],
        [[]],
        {}
    ]);
    select(values.as_array().unwrap().clone())
}

proptest! {
    #![proptest_config(suffstat_testkit::config(16))]

    #[test]
    fn a_cut_file_is_refused(cut: Index) {
        for (content, line) in &*SPECIMENS {
            load(&content[..cut.index(content.trim_end().len())], line).assert_refused(1, &["stored.json"]);
        }
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(96))]

    #[test]
    fn an_altered_file_is_refused_or_answers(place: Index, replacement in replacement()) {
        for (content, line) in &*SPECIMENS {
            let mut record: Value = serde_json::from_str(content).unwrap();
            let pointer = place.get(&pointers(&record)).clone();
            *record.pointer_mut(&pointer).unwrap() = replacement.clone();
            let ended = load(&record.to_string(), line);
            let names_a_file = ["stored.json", "at.csv", ".tif"].iter().any(|name| ended.stderr.contains(name));
            prop_assert!(ended.status == Some(0) || ended.status == Some(1) && names_a_file, "{pointer}: {ended:?}");
        }
    }
}
