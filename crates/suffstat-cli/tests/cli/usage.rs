//! Help, completions, bad usage, reports and threads.

use suffstat_io::BitDepth;

use crate::{
    folder::Folder,
    scenes::{ball, contact_table, disc, tabulate, wave},
};

const COMMANDS: [&str; 13] = [
    "thin",
    "restore",
    "fill",
    "surface",
    "locate",
    "fit",
    "query",
    "place",
    "features",
    "sufficiency",
    "select",
    "score",
    "completions",
];

fn with_inputs() -> Folder {
    let folder = Folder::new();
    folder.write_image("camera.png", &disc(1, BitDepth::Eight, 1.0));
    folder.write_table("log.csv", &[("y", &wave(100))]);
    folder.write_table("soil.csv", &[("x", &tabulate(20, |i| i)), ("zinc", &wave(20))]);
    folder.write("touches.csv", contact_table(&ball(30)));
    folder
}

#[test]
fn each_command_has_an_example_that_parses() {
    let folder = Folder::new();
    let overview = folder.attempt("--help").stdout;
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = names.filter_map(|line| line.split_whitespace().next());
    assert!(names.eq(COMMANDS.into_iter().chain(["help"])), "{overview}");
    let examples = overview.lines().filter_map(|line| line.strip_prefix("  suffstat "));
    assert!(examples.map(|example| folder.attempt(example).status).eq([Some(1); 5]), "{overview}");
    for command in COMMANDS {
        let help = folder.attempt(&format!("{command} --help")).stdout;
        let start = format!("  suffstat {command} ");
        let example = help.lines().find_map(|line| line.strip_prefix(&start)).expect(&help);
        let ended = folder.attempt(&format!("{command} {}", example.split('>').next().unwrap()));
        // It gets as far as looking for its input.
        let expected = if command == "completions" { 0 } else { 1 };
        assert_eq!(ended.status, Some(expected), "{example}: {ended:?}");
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Folder::new().attempt(&format!("completions {shell}")).stdout;
        assert!(script.contains("surface") && script.contains("max-rmse"), "{shell}");
    }
}

#[test]
fn bad_usage_exits_with_2_and_names_the_flag() {
    let folder = with_inputs();
    for (line, word) in [
        ("", "Usage"),
        ("select", "INPUT"),
        ("select log.csv --keep 0", "--keep"),
        ("select log.csv --keep 101%", "--keep"),
        ("select log.csv --keep 3 --lambda 1", "--lambda"),
        ("select log.csv --sigma -1", "--sigma"),
        ("select log.csv --mu NaN", "--mu"),
        ("select log.csv --threads 0", "--threads"),
        ("select log.csv -o kept.xlsx", ".csv or .parquet or .json"),
        ("select camera.png --misfit huber", "--misfit"),
        ("thin log.csv --max-rmse -0.1", "--max-rmse"),
        ("thin camera.png --max-error 1 --interpolate laplace", "--max-error"),
        ("fit soil.csv --value zinc --noise NaN", "--noise"),
        ("surface touches.csv --length-scale -2", "--length-scale"),
        ("surface touches.csv -o outline.csv", "3-D"),
        ("completions cmd", "bash"),
    ] {
        folder.attempt(line).assert_refused(2, &[word]);
    }
}

#[test]
fn the_summary_is_for_people_and_the_json_has_its_keys() {
    let folder = with_inputs();
    let summary = folder.attempt("select log.csv -o kept.json");
    assert!(summary.stdout.starts_with("Kept      5 of 100 samples (5%) from log.csv\n"));
    assert!(summary.stdout.contains("suffstat thin") && summary.stderr.is_empty());

    let field = "samples kept loss_nats loss_exact sigma mu rho rmse_with_prior rmse_kept_only";
    let process = "points kept kernel length_scale signal_std noise prior_mean log_evidence";
    for (line, keys) in [
        ("select log.csv", field),
        ("thin log.csv", field),
        ("score log.csv --kept kept.json", field),
        ("fit soil.csv --value zinc", process),
        (
            "surface touches.csv --resolution 4",
            &format!("{process} normal_noise points_used vertices loss_nats loss_exact"),
        ),
    ] {
        let report = folder.run(line).keys;
        keys.split(' ').for_each(|key| assert!(report.get(key).is_some(), "{line}: no {key}"));
    }
}

#[test]
fn threads_change_neither_reports_nor_files() {
    let folder = with_inputs();
    folder.write_array("long.npy", &[10_000], &wave(10_000));
    folder.write_array("wide.npy", &[42, 50], &wave(2100));
    for line in [
        "select long.npy --keep 100 --effort fast -o out.json",
        "thin long.npy --keep 100 --effort fast -o out.json",
        "select wide.npy --effort fast -o out.json",
        "thin wide.npy --effort fast -o out.json",
        "fit soil.csv --value zinc -o out.json",
        "surface touches.csv --keep 15 --resolution 8 --save out.json",
    ] {
        let [one, three] = [1, 3].map(|threads| {
            (folder.run(&format!("{line} --threads {threads}")).keys, folder.bytes("out.json"))
        });
        assert!(one == three, "{line}: {} and {}", one.0, three.0);
    }
}
