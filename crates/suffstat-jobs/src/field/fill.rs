//! Filling the holes of a signal or an image.

use serde_json::{Value, json};
use suffstat::{FilledChannel, info::Observer, mrf::Samples};
use suffstat_io::{BitDepth, ReadOption, Signal};
use suffstat_plot::Format;

use super::{
    figure::render_filled,
    footprint::Footprint,
    input::{Layout, SampleInput},
    per_column::PerColumn,
    restore::Restored,
    time_axis,
};
use crate::{
    error::{Error, noting},
    message::{Message, Setting, message},
    names::name_of,
    report::{Report, count, figure},
};

/// A step between times that is so many times the usual one skips rows.
const SKIP: f64 = 1.5;

/// The options of [`fill`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FillOptions {
    /// Samples of the same size that tell of these, such as the colour view of a depth map.
    pub guide: Option<SampleInput>,
    /// The columns that come round, as angles do, and their periods. Only a lone column needs no name.
    pub period: PerColumn<f64>,
}

/// A signal or an image, with its holes filled.
#[derive(Clone, Debug)]
pub struct Filled {
    input: SampleInput,
    result: Restored,
    subtitle: String,
}

/// Fills the holes of a signal or an image, with a std for each filled value. Measured values stay as they are.
///
/// # Errors
/// A guide of another size, a period that does not suit its column, or a stop by the observer.
pub fn fill(
    input: &SampleInput,
    options: &FillOptions,
    observer: &Observer,
) -> Result<Filled, Error> {
    let input = &input.with_colours()?;
    noting(|notes| {
        notes.extend(input.notes(options.guide.as_ref()));
        input.check_memory(&Footprint::FILL)?;
        let (names, mut own) = (input.channel_names(), suffstat::FillOptions::default());
        own.guide = options.guide.as_ref().map(SampleInput::picture).transpose()?;
        own.dates = input.signal().and_then(time_axis::dates);
        own.periods = options.period.periods(&names, input.signal())?;
        own.observer = observer.clone();
        let filled = input.blame(suffstat::fill(&input.samples, &own))?;

        let channels = || {
            names
                .iter()
                .zip(filled.channels())
                .filter_map(|(name, one)| Some((name, one.as_ref()?)))
        };
        let (total, holes) =
            (input.samples.values().len(), channels().map(|(_, one)| one.count).sum::<usize>());
        if holes == 0 {
            let unchanged =
                "there are no holes, so nothing was filled; if a value marks them, give it as ";
            notes.push(message![unchanged, Setting::Reading(ReadOption::Missing)]);
        }
        notes.extend(input.signal().and_then(skipped_rows));
        notes.extend(input.signal().into_iter().flat_map(empty_columns));
        for (name, one) in channels().filter(|(_, one)| one.recurring > 0) {
            notes.push(message![format!(
"{} value(s) of {name:?} lie at hours or on weekdays that were seldom or never measured; \
                 nothing shows how those differ, so their std was widened, and may still be too small",
count(one.recurring))]);
        }
        let unguided: usize = channels().map(|(_, one)| one.unguided).sum();
        notes.extend((unguided > 0).then(|| {
            message![format!(
                "{} value(s) lie in holes of the guide too, and were filled without it",
                count(unguided)
            )]
        }));
        let mut report = Report::new(notes);
        let subtitle = format!("{} of {} values", count(holes), count(total));
        report
            .key("values", total)
            .key("filled", holes)
            .key(
                "channels",
                Value::from_iter(channels().map(|(name, one)| channel_keys(name, one))),
            )
            .line("Filled", subtitle.clone());
        for (name, one) in channels() {
            if names.len() > 1 {
                let noun = if input.signal().is_some() { "Column" } else { "Channel" };
                report.line(noun, format!("{name}: {} filled", count(one.count)));
            }
            describe(
                &mut report,
                one,
                if input.signal().is_some() { "straight lines" } else { "Laplace's equation" },
            );
        }
        let result = Restored {
            samples: within_depth(input, filled.samples())?,
            kinds: filled.kinds().to_vec(),
            std: Some(filled.std().to_vec()),
            source: input.source().into(),
            report,
        };
        Ok(Filled { input: input.clone(), result, subtitle: format!("{subtitle} were filled.") })
    })
}

/// A picture can have measured only values within its depth's range.
fn within_depth(input: &SampleInput, samples: &Samples) -> Result<Samples, Error> {
    let (lowest, highest) = match &input.layout {
        Layout::Image(raster) if !matches!(raster.depth, BitDepth::Float | BitDepth::Double) => {
            raster.depth.range().into_inner()
        }
        _ => return Ok(samples.clone()),
    };
    let values = samples.values().iter().map(|value| value.clamp(lowest, highest));
    Ok(Samples::planar(samples.grid().clone(), values.collect())?)
}

fn empty_columns(signal: &Signal) -> impl Iterator<Item = Message> {
    let empty = signal.texts().iter().filter(|column| column.cells().all(str::is_empty));
    empty
        .map(|column| message![format!("{:?} has no value at all, and stays empty", column.name())])
}

/// A note, if a log in even steps lacks rows.
fn skipped_rows(signal: &Signal) -> Option<Message> {
    let mut steps: Vec<f64> =
        signal.time()?.offsets().windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let (short, usual) = (*steps.get(steps.len() / 10)?, steps[steps.len() / 2]);
    let gaps = &steps[steps.partition_point(|&step| step < SKIP * usual)..];
    let rows: f64 = gaps.iter().map(|gap| (gap / usual).round() - 1.0).sum();
    (!gaps.is_empty() && usual < SKIP * short).then(|| {
        message![format!(
            "the times skip about {} row(s), in {} gap(s); only empty cells are filled, so add rows for the times that you want",
            count(rows as usize),
            count(gaps.len())
        )]
    })
}

fn channel_keys(name: &str, one: &FilledChannel) -> Value {
    json!({
        "name": name,
        "filled": one.count,
        "kernel": one.kernel.formula().to_string(),
        "transform": name_of(one.transform),
        "exact": !one.is_approximate,
        "laplace_share": one.laplace_share,
        "held_out": one.moved.map(|moved| json!({"holes": moved.holes, "count": moved.samples, "rmse": moved.rmse})),
    })
}

fn describe(report: &mut Report, one: &FilledChannel, smoothest: &str) {
    let scale =
        if one.transform == suffstat::gpis::Transform::Log { " of the logarithms" } else { "" };
    let solver = if one.is_approximate { ", from neighbours (approximate)" } else { "" };
    report.line("Model", format!("{}{scale}{solver}", one.kernel.formula()));
    if one.laplace_share > 0.0 {
        report.line("", format!("with {}% of {smoothest}", (100.0 * one.laplace_share).round()));
    }
    report.line(
        "Held out",
        match one.moved {
            Some(moved) => format!(
                "RMSE {} in {} such holes, moved onto measured values",
                figure(moved.rmse),
                count(moved.holes)
            ),
            None => "nothing, as too little was measured; the std is the model's own".into(),
        },
    );
}

impl Filled {
    /// The values and their std, to take or to save, and the report.
    pub fn result(&self) -> &Restored {
        &self.result
    }

    /// Draws the input, the result and the std.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let Restored { samples, std, .. } = &self.result;
        render_filled(
            &self.input,
            [samples.values(), std.as_deref().unwrap_or_default()],
            &self.subtitle,
            format,
        )
    }
}
