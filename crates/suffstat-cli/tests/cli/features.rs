//! `features` and `sufficiency`: their tables, reports and pictures.

use suffstat::info::{Draws, sufficiency};

use crate::folder::Folder;

/// Repeatable noise, of std about 0.7.
fn noise(index: usize) -> f64 {
    ((index * index) as f64).sin()
}

#[test]
fn a_change_is_listed_and_drawn_in_its_own_columns() {
    let column = |shift: usize, size: f64| {
        Vec::from_iter((0..300).map(|i| noise(i + shift) + size * f64::from(i >= 120)))
    };
    let folder = Folder::new();
    folder.write_table(
        "in.csv",
        &[("calm", &column(0, 0.0)), ("=moved", &column(500, 9.0)), ("too", &column(900, -9.0))],
    );
    let found = folder.run("features in.csv -o found.csv --plot all.svg").keys;
    assert!(
        found["found"] == 1
            && found["features"][0]["columns"] == serde_json::json!(["=moved", "too"]),
        "{found}"
    );
    let table = folder.text("found.csv");
    assert!(
        table.starts_with("index,kind,nats,columns\n120,step,")
            && table.ends_with(",'=moved;too\n"),
        "{table}"
    );
    // One dot is the legend's.
    assert_eq!(folder.text("all.svg").matches("<circle").count(), 3);
}

#[test]
fn keypoints_have_fractions_and_a_defect_is_noted() {
    let is_inside = |i: usize| (12..36).contains(&(i % 48)) && (12..36).contains(&(i / 48));
    let image = Vec::from_iter(
        (0..48 * 48)
            .map(|i| if i == 100 { 9e4 } else { 50.0 * f64::from(is_inside(i)) + noise(i) }),
    );
    let folder = Folder::new();
    folder.write_array("in.npy", &[48, 48], &image);
    assert!(
        folder
            .attempt("features in.npy -o found.csv --edges edges.npy")
            .stderr
            .contains("1 lone pixel")
    );
    let rows = folder.column("found.csv", "row");
    assert!(
        rows.len() == 4 && rows.iter().all(|row| ((row - 23.5).abs() - 12.0).abs() < 0.4),
        "{rows:?}"
    );
    assert_eq!(folder.run("features in.npy --keep 9").keys["found"], 9);
}

#[test]
fn sufficiency_is_the_librarys_and_accounts_for_every_row() {
    let state = |row: usize| (row % 3) as f64;
    let cells = |row: usize| [0, 1].map(|reading| state(row) + noise(2 * row + reading));
    let line =
        |row: usize| format!("{},{},{}\n", ["a", "b", "c"][row % 3], cells(row)[0], cells(row)[1]);
    let rows: String = (0..300).map(line).collect();
    let folder = Folder::with("in.csv", format!("kind,first,second\n{rows},1,2\n"));
    let command = "sufficiency in.csv --state kind --data first,second --feature first";
    assert!(folder.attempt(command).stderr.contains("skipped 1 row"));

    let draws = |width, values: Vec<f64>| Draws::vectors(width, &values).unwrap();
    let [state, data, feature] = [
        draws(1, (0..300).map(state).collect()),
        draws(2, (0..300).flat_map(cells).collect()),
        draws(1, (0..300).map(|row| cells(row)[0]).collect()),
    ];
    let (own, report) =
        (sufficiency(&state, &data, &feature, &Default::default()).unwrap(), folder.run(command));
    assert!(
        own.lost.nats > 0.1
            && (report.number("nats") - own.lost.nats).abs() < 1e-12
            && report.keys["rows"] == 300
    );

    folder
        .attempt("sufficiency in.csv --state kind --feature kind")
        .assert_refused(2, &["is the state"]);
    folder
        .attempt("sufficiency in.csv --state kind --feature first,second")
        .assert_refused(2, &["for the data"]);
    folder.write("few.csv", "a,b,c\n1,2,3\n");
    folder.attempt("sufficiency few.csv --state a --feature b").assert_refused(1, &["at least 20"]);
}
