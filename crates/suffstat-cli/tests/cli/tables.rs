//! Every command reads a table the same way, and reads back what any command wrote.

use std::{fs::File, process::Command};

use crate::folder::{Folder, PROGRAM, assert_close};

const MODEL: &str = "--kernel se --length-scale 2 --signal-std 1 --noise 0.1 --prior-mean 0";

#[test]
fn dates_are_a_coordinate_in_days() {
    let folder = Folder::with("in.csv", "date,v\n0,1\n2,3\n3,2\n");
    folder.run(&format!("fit in.csv --value v {MODEL} -o model.json"));
    assert!(
        folder.text("model.json").starts_with(r#"{"format":"suffstat-regression","version":3"#)
    );
    let expected = folder.ask("1\n2.5\n", "mean");
    for (table, places) in [
        ("date,v\n20240228,1\n20240301,3\n20240302,2\n", ["20240229", "202403011200"]),
        ("date,v\n2024-02-28,1\n2024-03-01,3\n2024-03-02,2\n", ["29 Feb 2024", "2024-03-01T12:00"]),
        ("date,v\n28/02/2024,1\n01/03/2024,3\n02/03/2024,2\n", ["2024-02-29", "01/03/2024 12:00"]),
        (
            "date,time,v\n2024-02-27,24:00,1\n2024-03-01,0:00,3\n2024-03-02,0:00,2\n",
            ["2024-02-29", "2024-03-01 12:00"],
        ),
    ] {
        folder.write("in.csv", table);
        folder.run(&format!("fit in.csv --value v {MODEL} -o model.json"));
        assert!(folder.text("model.json").contains(r#""times":[{"origin":"#));
        folder.run("query model.json in.csv -o own.csv");
        assert_close(&folder.column("own.csv", "mean"), &[1.0, 3.0, 2.0], 0.3);
        assert_close(
            &folder.ask(&format!("when\n{}\n", places.join("\n")), "mean"),
            &expected,
            1e-9,
        );
        let answers = folder.text("answers.csv");
        assert!(answers.lines().skip(1).map(|line| line.split(',').next().unwrap()).eq(places));
    }
    folder.write("at.csv", "date time\n1.5\n");
    folder.attempt("query model.json at.csv -o out.csv").assert_refused(1, &["line 2", "1.5"]);
}

#[test]
fn a_model_reads_digits_as_it_did_and_leaves_out_a_constant_date() {
    let folder =
        Folder::with("in.csv", "month,saved,v\n202312,2024-05-01,1\n202401,2024-05-01,3\n");
    let fit = folder.run(&format!("fit in.csv --value v {MODEL} -o model.json"));
    assert_eq!(fit.keys["coords"], serde_json::json!(["month"]));
    assert_close(&folder.ask("202401\n20231201\n", "mean"), &[3.0 / 1.01, 1.0 / 1.01], 1e-9);
}

#[test]
fn a_surface_matches_names_on_standard_input() {
    let folder = Folder::new();
    let row = |i: i32| {
        let (sin, cos) = (f64::from(i) * std::f64::consts::TAU / 30.0).sin_cos();
        format!("{},{sin},{},{sin}\n", 3.0 * cos, cos / 3.0)
    };
    folder.write("in.csv", "east,north,nx,ny\n".to_owned() + &(0..30).map(row).collect::<String>());
    folder.run("surface in.csv --coords east,north --save model.json");
    folder.write("at.csv", "north,east\n0,2\n");
    let input = File::open(folder.path("at.csv")).unwrap();
    let ended = folder
        .finish(Command::new(PROGRAM).args(["query", "model.json", "-", "-o", "-"]).stdin(input));
    folder.write("out.csv", ended.stdout);
    assert!(folder.column("out.csv", "distance")[0] < 0.0);
    folder.write("at.csv", "north,e\n0,2\n");
    folder.attempt("query model.json at.csv -o -").assert_refused(1, &["name them alike"]);
}

#[test]
fn what_is_written_reads_back() {
    let folder = Folder::new();
    for (table, flags, restored) in [
        ("5\n7\n6\n", "", "value\n5\n7\n6\n"),
        ("0,5\n1,7\n3,6.5\n", "", "time,value\n0,5\n1,7\n3,6.5\n"),
        ("\"# a\"\n5\n7\n", "", "\"# a\"\n5\n7\n"),
        ("-A1\n5\n7\n", "", "'-A1\n5\n7\n"),
        ("v,sky\n5,-RA\n7,=1+1\n", "", "v,sky\n5,-RA\n7,'=1+1\n"),
        (
            "t,index,time\n0,5,1\n1,7,0\n",
            "--time t --column index --column time",
            "t,index,time\n0,5,1\n1,7,0\n",
        ),
    ] {
        folder.write("in.csv", table);
        for input in ["in.csv", "back.csv.gz"] {
            folder.run(&format!("thin {input} {flags} --keep 100% -o kept.json -o kept.csv"));
            folder.run(&format!("score {input} {flags} --kept kept.csv"));
            folder.run("restore kept.json -o back.csv.gz");
            let ended = folder.attempt("restore kept.json -o -");
            assert_eq!(ended.stdout, restored);
            assert!(ended.stderr.contains("Restored"));
        }
    }
    assert!(folder.text("kept.csv").starts_with("index,index_2,time_2,time\n"));
    folder.attempt("thin in.csv -o - -o -").assert_refused(1, &["named twice"]);
}
