//! The picture of a choice of samples.

use std::borrow::Cow;

use suffstat::Summary;
use suffstat_io::BitDepth;
use suffstat_plot::{Format, ImageFigure, Palette, Reconstruction, SignalChannel, SignalFigure};

use super::{
    channels::Channels,
    input::{Layout, SampleInput},
};
use crate::{error::Result, report::figure};

/// What the samples were chosen for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Information,
    Restoring,
}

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
    summary: &Summary,
    purpose: Purpose,
    title: String,
    format: Format,
) -> Result<Vec<u8>> {
    let about = if summary.loss().is_exact() { "" } else { "About " };
    let lost = Some(summary.loss().value)
        .filter(|nats| !nats.is_nan())
        .map_or(String::new(), |nats| format!("{about}{} nats lost.", figure(nats)));
    let alone =
        format!("{} from the kept {} alone", figure(summary.rmse_kept_only()), input.noun());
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
    match &input.layout {
        Layout::Signal(signal) => render_signal(&**signal, input, summary, &story, format),
        Layout::Image(raster) => render_image(input, raster.depth, summary, &story, format),
    }
}

fn render_signal(
    signal: &dyn Channels,
    input: &SampleInput,
    summary: &Summary,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let values = if input.wrap.is_some() { input.samples.values() } else { signal.by_channel() };
    let count = values.len() / signal.names().len();
    let (times, ticks) = super::timeline::axis(signal, count);
    let channels = signal.names().iter().enumerate().map(|(channel, name)| {
        let part = || channel * count..(channel + 1) * count;
        SignalChannel::new(name, &values[part()], &summary.kept_only()[part()])
            .with_prior(story.with_prior.map(|values| &values[part()]))
            .std(Some(&story.std[part()]))
    });
    let figure =
        SignalFigure::new(signal.time_name().unwrap_or("sample"), &times, channels.collect())
            .title(&story.title)
            .subtitle(&story.subtitle)
            .ticks(&ticks)
            .kept(summary.kept().indices());
    Ok(figure.render(format)?)
}

fn render_image(
    input: &SampleInput,
    depth: BitDepth,
    summary: &Summary,
    story: &Story<'_>,
    format: Format,
) -> Result<Vec<u8>> {
    let samples = &input.samples;
    let (palette, value_label) = match depth {
        BitDepth::Eight => (Palette::Photograph(255.0), "level"),
        BitDepth::Sixteen if samples.channel_count() == 3 => {
            (Palette::Photograph(65535.0), "level")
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
    let with_prior =
        with_prior.iter().map(|values| Reconstruction::new("With the prior's edges", values));
    let alone = Reconstruction::new("From the kept pixels alone", summary.kept_only());
    let grid = samples.grid();
    Ok(ImageFigure::new(grid.width(), grid.height(), samples.channel_count(), samples.values())
        .title(&story.title)
        .subtitle(&story.subtitle)
        .value_label(value_label)
        .palette(palette)
        .kept(summary.kept().indices())
        .reconstructions(with_prior.chain([alone]).collect())
        .std(&outside_holes(&story.std))
        .render(format)?)
}
