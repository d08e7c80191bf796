//! The pictures of a choice of samples.

use std::borrow::Cow;

use suffstat::{Summary, solvers::Solved};
use suffstat_io::{BitDepth, Signal, TimeAxis};
use suffstat_plot::{
    Format, ImageFigure, LossFigure, Palette, SignalChannel, SignalFigure, SignalSubject,
};

use super::{
    input::{Layout, SampleInput},
    outcome::Outcome,
};
use crate::{error::Result, origin::Origin, report::figure};

/// What is said and shown beside the data and the restoration.
struct Story<'a> {
    title: String,
    subtitle: String,
    with_prior: Option<&'a [f64]>,
    /// That of `with_prior` if there is one, else of the restoration.
    std: Cow<'a, [f64]>,
}

pub(super) fn render(
    input: &SampleInput,
    outcome: &Outcome,
    title: String,
    format: Format,
) -> Result<Vec<u8>> {
    let lost = outcome.summary().map(Summary::loss).map_or(String::new(), |loss| {
        format!("{}{} nats lost.", if loss.is_exact() { "" } else { "About " }, figure(loss.value))
    });
    let errors = match input.signal().map(Signal::channel_names) {
        // The columns of a log seldom share a unit.
        Some(names @ [_, _, ..]) => {
            let each = names
                .iter()
                .zip(outcome.fits())
                .map(|(name, fit)| format!("{name} {}", figure(fit.rmse)));
            format!(
                "of {}{}",
                each.take(3).collect::<Vec<_>>().join(", "),
                if names.len() > 3 { ", …" } else { "" }
            )
        }
        _ => figure(outcome.rmse()),
    };
    let alone = format!("{errors} from the kept {} alone", input.noun());
    let story = match outcome {
        Outcome::Graded(summary) => Story {
            title,
            subtitle: format!(
                "{lost} RMS error {} with the prior's edges, {alone}.",
                figure(summary.rmse_with_prior())
            ),
            with_prior: Some(summary.with_prior()),
            std: summary.std_with_prior().into(),
        },
        Outcome::Thinned(thinned) | Outcome::Ungraded(thinned) => Story {
            title,
            subtitle: format!("RMS error {alone}. {lost}"),
            with_prior: None,
            std: thinned.kept().std()?.into(),
        },
    };
    match &input.layout {
        Layout::Signal(signal) => render_signal(signal, outcome, &story, format),
        Layout::Image(raster) => render_image(input, raster.depth, outcome, &story, format),
    }
}

fn render_signal(
    signal: &Signal,
    outcome: &Outcome,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let [values, kept_only] = outcome.curves();
    let count = signal.sample_count();
    let (times, ticks) = super::time_axis::axis(signal);
    let channels = signal.channel_names().iter().enumerate().map(|(channel, name)| {
        let part = || channel * count..(channel + 1) * count;
        SignalChannel {
            name,
            data: &values[part()],
            with_prior: story.with_prior.map(|values| &values[part()]),
            std: Some(&story.std[part()]),
            kept_only: &kept_only[part()],
            marked: None,
        }
    });
    let figure = SignalFigure {
        title: &story.title,
        subtitle: &story.subtitle,
        time_label: signal.time().map_or("sample", TimeAxis::name),
        times: &times,
        channels: channels.collect(),
        kept: outcome.kept().indices(),
        ticks: &ticks,
        subject: SignalSubject::Kept,
    };
    Ok(figure.render(format)?)
}

/// With what the values are called.
fn colours(depth: BitDepth, channels: usize) -> (Palette, &'static str) {
    match depth {
        BitDepth::Eight => (Palette::Photograph(255.0), "level"),
        BitDepth::Sixteen if channels == 3 => (Palette::Photograph(65535.0), "level"),
        _ => (Palette::Perceptual, "value"),
    }
}

/// The input, what fills its holes, and the std of that.
pub(super) fn render_filled(
    input: &SampleInput,
    [values, std]: [&[f64]; 2],
    subtitle: &str,
    format: Format,
) -> Result<Vec<u8>> {
    let (title, samples) = (&input.origin.title("holes filled"), &input.samples);
    let (data, count) = (samples.values(), samples.grid().sample_count());
    let signal = match &input.layout {
        Layout::Signal(signal) => signal,
        Layout::Image(raster) => {
            let (palette, value_label) = colours(raster.depth, samples.channel_count());
            let (width, height, channels) =
                (samples.grid().width(), samples.grid().height(), samples.channel_count());
            let reconstructions = vec![("Filled", values)];
            let figure = ImageFigure {
                title,
                subtitle,
                width,
                height,
                channels,
                data,
                value_label,
                palette,
                kept: &[],
                reconstructions,
                std,
                shows_error: false,
            };
            return Ok(figure.render(format)?);
        }
    };
    // The curve runs through each hole, from the measured sample before it to the one after.
    let is_drawn = |place: usize| {
        let (first, sample) = (place - place % count, place % count);
        data[first + sample.saturating_sub(1)..first + count.min(sample + 2)]
            .iter()
            .any(|value| value.is_nan())
    };
    let curves: Vec<f64> = (0..data.len())
        .map(|place| if is_drawn(place) { values[place] } else { f64::NAN })
        .collect();
    let holed = |channel: &usize| samples.channel(*channel).iter().any(|value| value.is_nan());
    let mut shown: Vec<usize> = (0..samples.channel_count()).filter(holed).collect();
    shown.extend(shown.is_empty().then_some(0));
    let channel = |&channel: &usize| SignalChannel {
        name: &signal.channel_names()[channel],
        data: samples.channel(channel),
        with_prior: None,
        std: Some(&std[channel * count..][..count]),
        kept_only: &curves[channel * count..][..count],
        marked: None,
    };
    let (times, ticks) = super::time_axis::axis(signal);
    let figure = SignalFigure {
        title,
        subtitle,
        time_label: signal.time().map_or("sample", TimeAxis::name),
        times: &times,
        channels: shown.iter().map(channel).collect(),
        kept: &Vec::from_iter(
            (0..data.len()).filter(|&place| data[place].is_nan()).map(|place| place % count),
        ),
        ticks: &ticks,
        subject: SignalSubject::Filled,
    };
    Ok(figure.render(format)?)
}

fn render_image(
    input: &SampleInput,
    depth: BitDepth,
    outcome: &Outcome,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let samples = &input.samples;
    let (palette, value_label) = colours(depth, samples.channel_count());
    let outside_holes = |values: &[f64]| -> Vec<f64> {
        let pairs = values.iter().zip(samples.values());
        pairs.map(|(&value, data)| if data.is_nan() { f64::NAN } else { value }).collect()
    };
    let with_prior = story.with_prior.map(outside_holes);
    let with_prior = with_prior.iter().map(|values| ("With the prior's edges", &values[..]));
    // If every pixel is kept, their places and their stds would each be one flat colour.
    let keeps_all = outcome.kept().keeps_all();
    let alone =
        (if keeps_all { "Restored" } else { "From the kept pixels alone" }, outcome.curves()[1]);
    let figure = ImageFigure {
        title: &story.title,
        subtitle: &story.subtitle,
        width: samples.grid().width(),
        height: samples.grid().height(),
        channels: samples.channel_count(),
        data: samples.values(),
        value_label,
        palette,
        kept: if keeps_all { &[] } else { outcome.kept().indices() },
        reconstructions: with_prior.chain([alone]).collect(),
        std: &if keeps_all { Vec::new() } else { outside_holes(&story.std) },
        shows_error: keeps_all || story.with_prior.is_some(),
    };
    Ok(figure.render(format)?)
}

/// The loss against the number of samples kept.
pub(super) fn render_losses(solved: &Solved, origin: &Origin, format: Format) -> Result<Vec<u8>> {
    let passed = solved.selection.curve().iter().filter(|point| point.count > 0);
    let curve: Vec<[f64; 2]> = passed.map(|point| [point.count as f64, point.cost]).collect();
    let bounds = solved.path.iter().flat_map(|path| {
        let counts =
            path.points().iter().rev().map(|point| point.weights().iter().sum::<f64>().ceil());
        counts.map(|count| [count, path.lower_bound(count as usize)])
    });
    let figure = LossFigure {
        count_label: "samples kept",
        title: &origin.title("information lost against samples kept"),
        subtitle: "The subsets that the solver passed through. Only the chosen one was improved by exchange.",
        cost_label: "loss (nats)",
        curve: &curve,
        relaxed: &bounds.collect::<Vec<_>>(),
        chosen: [solved.selection.kept().len() as f64, solved.selection.cost().value],
    };
    Ok(figure.render(format)?)
}
