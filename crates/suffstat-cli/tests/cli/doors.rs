//! One table of cases gives equal answers through the `suffstat` crate and through the command.

use serde_json::{Value, json};
use suffstat::{
    Budget::{self, Auto, Count, Lambda, MaxCost, Share},
    Couplings, Effort,
    ErrorBound::{Max, MaxShare, Rmse},
    Interpolate, Method, ModelOptions, Nats, ScoreOptions, SearchOptions, SelectOptions, Summary,
    ThinOptions, Weight,
    mrf::{Grid, KeptSamples, Samples, StandardMisfit},
};
use suffstat_io::{BitDepth, Image};

use crate::folder::Folder;

const ROWS: usize = 120;
const WIDTH: usize = 16;
const HEIGHT: usize = 12;
/// What `score` grades. None is a hole.
const LISTED: [usize; 6] = [1, 20, 45, 70, 100, 110];

/// The same data as the command's arguments, and as the crate's samples.
struct Input {
    arguments: &'static str,
    samples: Samples,
}

#[derive(Clone)]
enum Job {
    Select(SelectOptions),
    Thin(ThinOptions),
    Score(ModelOptions),
}

/// A wave with a step and some roughness.
fn level(x: f64, y: f64) -> f64 {
    20.0 * (x / 5.0).sin() * (y / 4.0).cos()
        + 40.0 * f64::from(x + y > 14.0)
        + 3.0 * (x * (x + y)).sin()
}

/// Two columns in different units, each with its own holes. The second is whole.
fn log(folder: &Folder, arguments: &'static str, time: fn(usize) -> usize) -> Input {
    let times: Vec<f64> = (0..ROWS).map(|row| time(row) as f64).collect();
    let cells = |row: usize| match row % 17 {
        5 | 6 => [f64::NAN; 2],
        9 => [f64::NAN, 7.0],
        0 | 12 => [level(times[row] / 4.0, 0.0), f64::NAN],
        _ => [level(times[row] / 4.0, 0.0), (50.0 * level(2.0, times[row] / 3.0)).round()],
    };
    let rows: Vec<[f64; 2]> = (0..ROWS).map(cells).collect();
    let [a, b] = [0, 1].map(|column| rows.iter().map(|row| row[column]).collect::<Vec<_>>());
    let name = arguments.split(' ').next().unwrap();
    folder.write_table(name, &[("time", &times), ("a", &a), ("b", &b)]);
    Input {
        arguments,
        samples: Samples::from_rows(Grid::timed_chain(times).unwrap(), rows).unwrap(),
    }
}

fn signal(folder: &Folder, name: &'static str, value: fn(f64) -> f64) -> Input {
    let values: Vec<f64> = (0..ROWS).map(|row| value(row as f64)).collect();
    folder.write_array(name, &[ROWS], &values);
    Input { arguments: name, samples: Samples::signal(values).unwrap() }
}

/// Interleaved whole numbers.
fn pixels(channels: usize) -> Vec<f64> {
    let value = |pixel: usize, channel: usize| {
        (100.0 + level((pixel % WIDTH) as f64, (pixel / WIDTH + 3 * channel) as f64)).round()
    };
    (0..WIDTH * HEIGHT * channels).map(|place| value(place / channels, place % channels)).collect()
}

fn picture(folder: &Folder, name: &'static str, channels: usize) -> Input {
    let pixels = pixels(channels);
    let planes = (0..channels).flat_map(|first| pixels.iter().skip(first).step_by(channels));
    let image = Image::new(WIDTH, HEIGHT, channels, BitDepth::Eight, planes.copied().collect());
    folder.write_image(name, &image);
    let samples = Samples::image(WIDTH, HEIGHT, channels, pixels).unwrap();
    Input {
        arguments: name,
        samples: if channels == 3 { samples.srgb(255.0).unwrap() } else { samples },
    }
}

fn depth_map(folder: &Folder) -> Input {
    let mut depths = pixels(1);
    (4..8).for_each(|row| depths[row * WIDTH + 8..][..4].fill(f64::NAN));
    folder.write_array("depth.npy", &[HEIGHT, WIDTH], &depths);
    Input { arguments: "depth.npy", samples: Samples::image(WIDTH, HEIGHT, 1, depths).unwrap() }
}

/// The report's keys that come from the model.
fn graded(summary: Option<&Summary>) -> Value {
    let parameters = summary.map(Summary::parameters);
    json!({
        "loss_nats": summary.map(|summary| summary.loss().value),
        "rmse_with_prior": summary.map(Summary::rmse_with_prior),
        "sigma": parameters.map(|own| own.noise_std),
        "mu": parameters.map(|own| own.smoothness),
        "rho": parameters.map(|own| own.edge_sensitivity),
    })
}

#[track_caller]
fn assert_same(folder: &Folder, input: &Input, flags: &str, job: Job) {
    let of_summary = |summary: Summary| (graded(Some(&summary)), summary.kept().clone());
    let (command, (keys, kept)) = match job {
        Job::Select(options) => {
            ("select", of_summary(suffstat::select(&input.samples, options).unwrap()))
        }
        Job::Score(model) => {
            let options = ScoreOptions { model, ..Default::default() };
            (
                "score --kept listed.csv",
                of_summary(suffstat::score(&input.samples, &LISTED, options).unwrap()),
            )
        }
        Job::Thin(options) => {
            let thinned = suffstat::thin(&input.samples, options).unwrap();
            let mut keys = graded(thinned.summary());
            keys["max_error"] = thinned.max_error().into();
            ("thin", (keys, thinned.kept().clone()))
        }
    };
    let line = format!("{command} {} {flags} -o kept.json", input.arguments);
    let report = folder.run(&line);
    for (key, value) in keys.as_object().unwrap() {
        assert_eq!(&report.keys[key], value, "{key} of {line}");
    }
    // The command stores even times beside the record, and not in its grid.
    let record = |kept: &KeptSamples| {
        let mut record = json!(kept);
        record["grid"] = json!([kept.grid().width(), kept.grid().height()]);
        record
    };
    assert_eq!(
        record(&serde_json::from_str(&folder.text("kept.json")).unwrap()),
        record(&kept),
        "{line}"
    );
}

#[test]
fn the_crate_and_the_command_agree() {
    let folder = &Folder::new();
    folder.write_table("listed.csv", &[("index", &LISTED.map(|index| index as f64))]);
    let wave = signal(folder, "wave.npy", |x| level(x / 4.0, 0.0));
    let angle = signal(folder, "angle.npy", |x| (9.0 * x + level(x / 4.0, 0.0)).rem_euclid(360.0));
    let even = log(folder, "even.csv", |row| 2 * row);
    let uneven = log(folder, "uneven.csv --column a --column b", |row| row + 9 * (row / 13));
    let (grey, colour) = (picture(folder, "grey.png", 1), picture(folder, "colour.png", 3));
    let depth = depth_map(folder);
    let signals = &[&wave, &even, &uneven][..];
    let images = &[&grey, &colour, &depth][..];
    let all = &[signals, images].concat()[..];

    // The least effort, as the search is not what is tested.
    let search = SearchOptions { effort: Effort::Fast, seed: 3 };
    let select = |budget| SelectOptions { budget, search, ..Default::default() };
    let thin = |budget| ThinOptions { budget, search, ..Default::default() };
    let refit = |budget| ThinOptions { refit_values: true, ..thin(budget) };
    let triangles = |options| ThinOptions { interpolate: Some(Interpolate::Triangles), ..options };
    let (any, guide) = (ModelOptions::default, || Some(colour.samples.clone()));
    let models = [
        (all, "", any()),
        (
            all,
            "--sigma 2 --mu 0.1 --rho 0.01",
            ModelOptions {
                noise_std: Some(2.0),
                smoothness: Some(0.1),
                edge_sensitivity: Some(0.01),
                ..any()
            },
        ),
        (
            images,
            "--couplings posterior",
            ModelOptions { couplings: Couplings::Posterior, ..any() },
        ),
        (&[&depth], "--guide colour.png", ModelOptions { guide: guide(), ..any() }),
    ];
    let selections = [
        (all, "--keep 10%", select(Share(0.1))),
        (all, "--keep auto", select(Auto)),
        (all, "--max-loss 60", select(MaxCost(Nats(60.0)))),
        (all, "--lambda 2", select(Lambda(2.0))),
        (
            all,
            "--method direct",
            SelectOptions { method: Method::Direct, ..select(Budget::default()) },
        ),
        (
            &[&uneven, &depth],
            "--keep 9 --method continuation",
            SelectOptions { method: Method::Continuation, ..select(Count(9)) },
        ),
        (
            &[&wave],
            "--keep 9 --misfit huber",
            SelectOptions { misfit: StandardMisfit::huber(), ..select(Count(9)) },
        ),
    ];
    let thinnings = [
        (all, "--keep 14", thin(Count(14))),
        (all, "--keep 10% --refit-values", refit(Share(0.1))),
        (all, "--max-rmse 6", thin(MaxCost(Rmse(6.0)))),
        (all, "--max-error 8", thin(MaxCost(Max(vec![8.0])))),
        (all, "--max-error 8 --refit-values", refit(MaxCost(Max(vec![8.0])))),
        (all, "--keep 14 --keep-extremes", ThinOptions { keep_extremes: true, ..thin(Count(14)) }),
        (all, "--max-error 3%", thin(MaxCost(MaxShare(0.03)))),
        (&[&uneven], "--max-error B=300,a=5", thin(MaxCost(Max(vec![5.0, 300.0])))),
        (&[&uneven], "--max-error 5,300", thin(MaxCost(Max(vec![5.0, 300.0])))),
        (
            signals,
            "--keep 14 --weight time",
            ThinOptions { weight: Weight::Time, ..thin(Count(14)) },
        ),
        (
            &[&angle],
            "--keep 14 --period 360",
            ThinOptions { periods: vec![Some(360.0)], ..thin(Count(14)) },
        ),
        (
            &[&depth],
            "--keep 14 --guide colour.png",
            ThinOptions { guide: guide(), ..thin(Count(14)) },
        ),
        (images, "--keep 10% --interpolate triangles", triangles(thin(Share(0.1)))),
        (images, "--max-rmse 6 --interpolate triangles", triangles(thin(MaxCost(Rmse(6.0))))),
        (images, "--keep 14 --refit-values --interpolate triangles", triangles(refit(Count(14)))),
    ];

    for input in [&wave, &depth] {
        assert_same(folder, input, "", Job::Select(SelectOptions::default()));
        assert_same(folder, input, "", Job::Thin(ThinOptions::default()));
    }
    let searching = |flags: &str| format!("{flags} --effort fast --seed 3");
    for (inputs, flags, model) in models {
        for input in inputs {
            assert_same(folder, input, flags, Job::Score(model.clone()));
            let options = SelectOptions { model: model.clone(), ..select(Budget::default()) };
            assert_same(folder, input, &searching(flags), Job::Select(options));
        }
    }
    let selections =
        selections.map(|(inputs, flags, options)| (inputs, flags, Job::Select(options)));
    let thinnings = thinnings.map(|(inputs, flags, options)| (inputs, flags, Job::Thin(options)));
    for (inputs, flags, job) in selections.into_iter().chain(thinnings) {
        inputs.iter().for_each(|input| assert_same(folder, input, &searching(flags), job.clone()));
    }
}
