//! Every cell of a generated table is accounted for, by every door.

use proptest::prelude::*;

use crate::{
    folder::{Folder, Report},
    generated_logs::{Column, Kind, Log, Saved, logs, ways},
};

/// Far below a unit of the last digit.
const ROUNDING: f64 = 1e-7;

/// The names and the cells of a CSV file, by another reader than the product's.
fn cells(folder: &Folder, name: &str) -> Vec<(String, Vec<String>)> {
    let mut reader = csv::Reader::from_path(folder.path(name)).unwrap();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let column = |(place, name): (usize, &str)| {
        (name.into(), rows.iter().map(|row| row[place].into()).collect())
    };
    reader.headers().unwrap().iter().enumerate().map(column).collect()
}

/// A bound for each column of numbers, in units of its last digit.
struct Bounds(Vec<f64>);

impl Bounds {
    /// By name, and backwards.
    fn flag(&self, log: &Log) -> String {
        let named = log.columns.iter().enumerate().rev().filter_map(|(place, column)| {
            let Column::Numbers(kind, _) = column else { return None };
            Some(format!("{}={}", Log::name(place), self.0[place] / kind.units()))
        });
        format!("--max-error {}", named.collect::<Vec<_>>().join(","))
    }
}

fn bounds() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop::sample::select(&[0.0, 0.4, 3.0, 25.5, 400.0][..]), 4)
}

/// `back.csv` has the log's names, times, text and holes, and its values are those that the report says.
/// Returns the errors of each column of numbers, in units of its last digit.
#[track_caller]
fn account(log: &Log, folder: &Folder, report: &Report) -> Vec<(usize, Vec<f64>)> {
    let (names, mut back): (Vec<_>, Vec<_>) = cells(folder, "back.csv").into_iter().unzip();
    assert_eq!(names, log.names());
    if log.time(0).is_some() {
        let times: Vec<_> = (0..log.ticks.len()).filter_map(|row| log.time(row)).collect();
        assert_eq!(back.remove(0), times);
    }
    let (mut told, mut all) = (report.keys["columns"].as_array().unwrap().iter(), Vec::new());
    for (place, (column, back)) in log.columns.iter().zip(back).enumerate() {
        let (kind, values) = match column {
            Column::Numbers(kind, values) => (*kind, values),
            Column::Text(cells) => {
                assert_eq!(&back, cells);
                continue;
            }
        };
        let back: Vec<_> = back.iter().map(|cell| kind.read(cell)).collect();
        assert!(back.iter().map(Option::is_some).eq(values.iter().map(Option::is_some)));
        let (values, back) = (values.iter().flatten(), back.iter().flatten());
        let [least, most] =
            [values.clone().min(), values.clone().max()].map(|x| *x.unwrap() as f64);
        assert!(back.clone().all(|x| (least - ROUNDING..=most + ROUNDING).contains(x)));
        let errors: Vec<f64> = back.zip(values).map(|(back, &value)| back - value as f64).collect();

        let told = told.next().unwrap();
        assert!(told["name"] == Log::name(place) && told["valid"] == errors.len(), "{told}");
        let greatest = errors.iter().fold(0.0, |most: f64, error| most.max(error.abs()));
        let rmse = (errors.iter().map(|x| x * x).sum::<f64>() / errors.len() as f64).sqrt();
        for (key, measured) in [("max_error", greatest), ("rmse", rmse)] {
            let told = told[key].as_f64().unwrap() * kind.units();
            assert!((told - measured).abs() <= ROUNDING, "{key}: {told} for {measured}");
        }
        all.push((place, errors));
    }
    assert!(told.next().is_none());
    all
}

#[track_caller]
fn round_trip(log: &Log, folder: &Folder, arguments: &str) -> Vec<(usize, Vec<f64>)> {
    let report = folder.run(&format!("thin {arguments} -o kept.suff -o kept.json"));
    folder.run("restore kept.suff -o back.csv");
    folder.run("restore kept.json -o plain.csv");
    assert_eq!(folder.text("back.csv"), folder.text("plain.csv"));
    account(log, folder, &report)
}

#[track_caller]
fn assert_within(errors: &[(usize, Vec<f64>)], bounds: &Bounds) {
    for (place, errors) in errors {
        assert!(errors.iter().all(|x| x.abs() <= bounds.0[*place] + ROUNDING), "column {place}");
    }
}

/// The lines between a kept table's values pass every value within its bound, and its text is as it was.
#[track_caller]
fn assert_lines_hold(log: &Log, folder: &Folder, name: &str, bounds: &Bounds) {
    let kept = cells(folder, name);
    let rows: Vec<usize> = kept[0].1.iter().map(|cell| cell.parse().unwrap()).collect();
    for (place, column) in log.columns.iter().enumerate() {
        let is_it = |name: &String| *name == Log::name(place);
        let own = &kept.iter().find(|own| is_it(&own.0)).unwrap_or(&kept[1]).1;
        let (kind, values) = match column {
            Column::Numbers(kind, values) => (kind, values),
            Column::Text(cells) => {
                assert!(own.iter().eq(rows.iter().map(|&row| cells[row])));
                continue;
            }
        };
        let knot = |(&row, cell): (&usize, &String)| Some((row, kind.read(cell)?));
        let knots: Vec<_> = rows.iter().zip(own).filter_map(knot).collect();
        for (row, value) in values.iter().enumerate().filter_map(|(row, x)| Some((row, (*x)?))) {
            let from = knots.iter().rfind(|knot| knot.0 <= row).expect("the first value is kept");
            let to = knots.iter().find(|knot| knot.0 >= row).expect("the last value is kept");
            let since = |row: usize| (log.ticks[row] - log.ticks[from.0]) as f64;
            let line = from.1 + (to.1 - from.1) * since(row) / since(to.0).max(1.0);
            assert!((line - value as f64).abs() <= bounds.0[place] + ROUNDING, "{place}, {row}");
        }
    }
}

proptest! {
    #![proptest_config(suffstat_testkit::config(24))]

    #[test]
    fn a_bound_holds_in_each_column(log in logs(), way in ways(), bounds in bounds()) {
        let (folder, bounds) = (Folder::with("in.csv", log.saved(way)), Bounds(bounds));
        let arguments = format!("in.csv {} -o kept.csv", bounds.flag(&log));
        assert_within(&round_trip(&log, &folder, &arguments), &bounds);
        assert_lines_hold(&log, &folder, "kept.csv", &bounds);
    }

    #[test]
    fn the_smallest_file_keeps_zeros_and_totals(log in logs(), way in ways(), bounds in bounds()) {
        let (folder, bounds) = (Folder::with("in.csv", log.saved(way)), Bounds(bounds));
        let errors = round_trip(&log, &folder, &format!("in.csv {} --refit-values", bounds.flag(&log)));
        assert_within(&errors, &bounds);
        for (place, errors) in errors {
            let Column::Numbers(kind, values) = &log.columns[place] else { unreachable!() };
            let mut at_zeros = values.iter().flatten().zip(&errors).filter(|pair| *pair.0 == 0);
            assert!(*kind == Kind::Counter || at_zeros.all(|pair| *pair.1 == 0.0));
            let most = bounds.0[place] * (0.1 * errors.len() as f64).max(1.0);
            assert!(errors.iter().sum::<f64>().abs() <= most + ROUNDING);
        }
    }

    #[test]
    fn any_other_budget_gives_back_the_same_kind_of_table(
        log in logs(),
        budget in prop::sample::select(&["--keep 8", "--keep 8 --refit-values", "--max-rmse 2", "--keep 8 --weight time"][..]),
    ) {
        round_trip(&log, &Folder::with("in.csv", log.saved(Saved::Plain)), &format!("in.csv {budget}"));
    }

    #[test]
    fn selecting_and_scoring_use_every_value(log in logs(), method in prop::sample::select(&["prune", "continuation", "direct"][..])) {
        let folder = Folder::with("in.csv", log.saved(Saved::Plain));
        let selected = folder.run(&format!("select in.csv --keep 4 --method {method} -o kept.suff"));
        folder.run("restore kept.suff -o back.csv");
        account(&log, &folder, &selected);
        let scored = folder.run("score in.csv --kept kept.suff");
        assert_eq!(scored.keys["columns"], selected.keys["columns"]);
        suffstat_testkit::assert_close(scored.number("loss_nats"), selected.number("loss_nats"), 1e-7);
    }

    #[test]
    fn a_stream_keeps_what_a_file_does(log in logs(), way in ways(), bounds in bounds()) {
        let (folder, bounds) = (Folder::with("in.csv", log.saved(way)), Bounds(bounds));
        folder.write("plain.csv", log.saved(Saved::Plain));
        let run = |arguments| folder.run(&format!("thin {arguments} {}", bounds.flag(&log)));
        let (stream, file) = (run("in.csv --stream -o stream.csv"), run("in.csv -o file.csv"));
        run("plain.csv --stream -o clean.csv");
        assert_eq!(folder.text("stream.csv"), folder.text("clean.csv"));
        assert_eq!(folder.text("stream.csv").lines().next(), folder.text("file.csv").lines().next());
        assert_lines_hold(&log, &folder, "stream.csv", &bounds);
        let valid = |report: &Report| -> Vec<_> {
            report.keys["columns"].as_array().unwrap().iter().map(|own| own["valid"].clone()).collect()
        };
        assert_eq!(valid(&stream), valid(&file));
    }

    #[test]
    fn parquet_holds_the_same_table(log in logs(), bounds in bounds()) {
        let (folder, bounds) = (Folder::with("in.csv", log.saved(Saved::Plain)), Bounds(bounds));
        folder.run("thin in.csv --keep 100% -o all.suff");
        folder.run("restore all.suff -o in.parquet");
        round_trip(&log, &folder, &format!("in.csv {}", bounds.flag(&log)));
        let expected = folder.text("back.csv");
        round_trip(&log, &folder, &format!("in.parquet {}", bounds.flag(&log)));
        assert_eq!(folder.text("back.csv"), expected);
    }

    #[test]
    fn a_kept_table_restores_as_its_record_or_is_refused(log in logs(), bounds in bounds(), refits: bool) {
        let (folder, bounds) = (Folder::with("in.csv", log.saved(Saved::Plain)), Bounds(bounds));
        let refit = if refits { "--refit-values" } else { "" };
        round_trip(&log, &folder, &format!("in.csv {} {refit} -o kept.csv", bounds.flag(&log)));
        let time = |row: usize| log.time(row).unwrap_or(row.to_string()) + "\n";
        folder.write("at.csv", "time\n".to_owned() + &(0..log.ticks.len()).map(time).collect::<String>());
        folder.run("restore kept.suff --at at.csv -o record.csv");
        let (back, record) = (cells(&folder, "back.csv"), cells(&folder, "record.csv"));
        let channels: Vec<_> = record[1..].iter().filter(|own| !own.0.ends_with("_std")).collect();
        let assert_alike = |name: &str, ours: &[String], theirs: &[String]| {
            let place = (0..4).find(|&place| Log::name(place) == name).unwrap();
            let Column::Numbers(kind, _) = log.columns[place] else { unreachable!() };
            assert_eq!(ours.len(), theirs.len());
            for pair in ours.iter().zip(theirs) {
                let [ours, theirs] = [pair.0, pair.1].map(|cell| kind.read(cell).unwrap_or(1e9));
                assert!((ours - theirs).abs() <= ROUNDING, "{name}: {pair:?}");
            }
        };
        for (name, own) in &channels {
            assert_alike(name, own, &back.iter().find(|other| other.0 == *name).unwrap().1);
        }

        let ended = folder.attempt("restore kept.csv --at at.csv -o table.csv");
        if ended.status == Some(0) {
            for ((name, own), (_, theirs)) in channels.iter().zip(&cells(&folder, "table.csv")[1..]) {
                assert_alike(name, own, theirs);
            }
        } else {
            ended.assert_refused(1, &["holes", ".suff"]);
            assert!(channels.iter().any(|own| own.1.contains(&String::new())));
        }
    }
}
