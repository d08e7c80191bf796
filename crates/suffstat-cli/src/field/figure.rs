//! The picture of a choice of samples.

use std::borrow::Cow;

use anyhow::Result;
use suffstat::Summary;
use suffstat_io::{BitDepth, Signal};

use super::{
    input::{Input, Shape},
    outcome::{Purpose, share_kept},
};
use crate::{
    plot::{Format, ImageFigure, Palette, Reconstruction, SignalChannel, SignalFigure},
    report::{figure, file_name},
};

/// What is said and shown beside the data and the restoration.
struct Story<'a> {
    title: String,
    subtitle: String,
    with_prior: Option<&'a [f64]>,
    /// That of `with_prior` if there is one, else of the restoration.
    std: Cow<'a, [f64]>,
}

pub(super) fn render(
    input: &Input,
    summary: &Summary,
    purpose: Purpose,
    format: Format,
) -> Result<Vec<u8>> {
    let about = if summary.loss().is_exact() { "" } else { "About " };
    let lost = format!("{about}{} nats lost.", figure(summary.loss().value));
    let alone =
        format!("{} from the kept {} alone", figure(summary.rmse_kept_only()), input.noun());
    let title = format!("{}: {}", file_name(&input.path), share_kept(input, summary));
    let story = match purpose {
        Purpose::Information => Story {
            title,
            subtitle: format!(
                "{lost} RMS error {} with the prior's edges, {alone}.",
                figure(summary.rmse_with_prior())
            ),
            with_prior: Some(summary.with_prior()),
            std: summary.std_with_prior().into(),
        },
        Purpose::Restoring => Story {
            title,
            subtitle: format!("RMS error {alone}. {lost}"),
            with_prior: None,
            std: summary.kept().std()?.into(),
        },
    };
    match &input.shape {
        Shape::Signal(signal) => render_signal(signal, summary, &story, format),
        Shape::Image(depth) => render_image(input, *depth, summary, &story, format),
    }
}

fn render_signal(
    signal: &Signal,
    summary: &Summary,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let (count, time) = (signal.sample_count(), signal.time());
    let times =
        time.map_or_else(|| (0..count).map(|i| i as f64).collect(), |time| time.offsets().to_vec());
    let text = |sample| time.and_then(|time| time.text(sample)).unwrap_or_default().to_owned();
    let channels = signal.channel_names().iter().enumerate().map(|(channel, name)| {
        let part = channel * count..(channel + 1) * count;
        SignalChannel {
            name,
            data: &signal.values()[part.clone()],
            with_prior: story.with_prior.map(|values| &values[part.clone()]),
            std: Some(&story.std[part.clone()]),
            kept_only: &summary.kept_only()[part],
        }
    });
    let figure = SignalFigure {
        title: &story.title,
        subtitle: &story.subtitle,
        time_label: time.map_or("sample", |time| time.name()),
        times: &times,
        time_text: time.map(|_| &text as &dyn Fn(usize) -> String),
        channels: channels.collect(),
        kept: summary.kept().indices(),
    };
    figure.render(format)
}

fn render_image(
    input: &Input,
    depth: BitDepth,
    summary: &Summary,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let samples = &input.samples;
    let (palette, value_label) = match depth {
        BitDepth::Eight => (Palette::Photograph { white: 255.0 }, "level"),
        BitDepth::Sixteen if samples.channel_count() == 3 => {
            (Palette::Photograph { white: 65535.0 }, "level")
        }
        _ => (Palette::Perceptual, "value"),
    };
    let outside_holes = |values: &[f64]| -> Vec<f64> {
        values
            .iter()
            .zip(samples.values())
            .map(|(&value, data)| if data.is_nan() { f64::NAN } else { value })
            .collect()
    };
    let with_prior = story.with_prior.map(outside_holes);
    let with_prior = with_prior
        .iter()
        .map(|values| Reconstruction { caption: "With the prior's edges", values });
    let alone =
        Reconstruction { caption: "From the kept pixels alone", values: summary.kept_only() };
    let figure = ImageFigure {
        title: &story.title,
        subtitle: &story.subtitle,
        width: samples.grid().width(),
        height: samples.grid().height(),
        channels: samples.channel_count(),
        data: samples.values(),
        value_label,
        palette,
        kept: summary.kept().indices(),
        reconstructions: with_prior.chain([alone]).collect(),
        std: &outside_holes(&story.std),
    };
    figure.render(format)
}
