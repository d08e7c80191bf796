//! The picture of a choice of samples.

use anyhow::Result;
use suffstat::Summary;
use suffstat_io::{BitDepth, Signal};

use super::{
    input::{Input, Shape},
    outcome::share_kept,
};
use crate::{
    plot::{Format, ImageFigure, Palette, Reconstruction, SignalChannel, SignalFigure},
    report::{figure, file_name},
};

struct Heading {
    title: String,
    subtitle: String,
}

pub(super) fn render(input: &Input, summary: &Summary, format: Format) -> Result<Vec<u8>> {
    let heading = Heading {
        title: format!("{}: {}", file_name(&input.path), share_kept(input, summary)),
        subtitle: format!(
            "{}{} nats lost. RMS error {} with the prior's edges, {} from the kept {} alone.",
            if summary.loss().is_exact() { "" } else { "About " },
            figure(summary.loss().value),
            figure(summary.rmse_with_prior()),
            figure(summary.rmse_kept_only()),
            input.noun(),
        ),
    };
    match &input.shape {
        Shape::Signal(signal) => render_signal(signal, summary, &heading, format),
        Shape::Image(depth) => render_image(input, *depth, summary, &heading, format),
    }
}

fn render_signal(
    signal: &Signal,
    summary: &Summary,
    heading: &Heading,
    format: Format,
) -> Result<Vec<u8>> {
    let (count, time) = (signal.samples(), signal.time());
    let times =
        time.map_or_else(|| (0..count).map(|i| i as f64).collect(), |time| time.offsets().to_vec());
    let text = |sample| time.and_then(|time| time.text(sample)).unwrap_or_default().to_owned();
    let channels = signal.channel_names().iter().enumerate().map(|(channel, name)| {
        let part = channel * count..(channel + 1) * count;
        SignalChannel {
            name,
            data: &signal.values()[part.clone()],
            with_prior: Some(&summary.with_prior()[part.clone()]),
            std: Some(&summary.std_with_prior()[part.clone()]),
            kept_only: &summary.kept_only()[part],
        }
    });
    let figure = SignalFigure {
        title: &heading.title,
        subtitle: &heading.subtitle,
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
    heading: &Heading,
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
    let with_prior = outside_holes(summary.with_prior());
    let figure = ImageFigure {
        title: &heading.title,
        subtitle: &heading.subtitle,
        width: samples.grid().width(),
        height: samples.grid().height(),
        channels: samples.channel_count(),
        data: samples.values(),
        value_label,
        palette,
        kept: summary.kept().indices(),
        reconstructions: vec![
            Reconstruction { caption: "With the prior's edges", values: &with_prior },
            Reconstruction { caption: "From the kept pixels alone", values: summary.kept_only() },
        ],
        std: &outside_holes(summary.std_with_prior()),
    };
    figure.render(format)
}
