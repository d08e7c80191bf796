//! The features of a signal or an image.

use std::path::Path;

use serde_json::{Value, json};
use suffstat::{
    info::Observer,
    mrf::{ChangeKind, KeypointKind, Segments, Sketch},
};
use suffstat_io::{Column, TimeAxis};
use suffstat_plot::{Format, SignalChannel, SignalFigure, SignalSubject, SketchFigure};

use super::{
    footprint::Footprint,
    input::{Layout, SampleInput},
    log, time_axis,
};
use crate::{
    array::Array,
    error::{Error, noting, usage},
    files::{Files, format_among},
    message::{Setting, message},
    report::{Report, count, figure},
};

/// The features that the summary shows.
const SHOWN: usize = 10;

/// The options of [`features`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FeatureOptions {
    /// List at most this many.
    pub keep: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Feature {
    sample: usize,
    kind: &'static str,
    nats: f64,
}

/// The features that are worth their price, the strongest first.
#[derive(Clone, Debug)]
pub struct Features {
    input: SampleInput,
    found: Vec<Feature>,
    /// A signal's segments, laid out like it, or an image's edges.
    fitted: Vec<f64>,
    report: Report,
}

/// Finds a signal's steps, kinks and spikes, or an image's junctions, corners and edges.
///
/// # Errors
/// Too little memory, or a stop by the observer.
pub fn features(
    input: &SampleInput,
    options: &FeatureOptions,
    observer: &Observer,
) -> Result<Features, Error> {
    noting(|notes| {
        notes.extend(input.notes(None));
        let texts: Vec<_> = input.signal().into_iter().flat_map(log::text_names).collect();
        notes.extend(
            (!texts.is_empty())
                .then(|| message![format!("{texts:?} are no measurements, and were passed over")]),
        );
        input.check_memory(&Footprint::RESTORE)?;
        let picture = input.picture()?;
        let input =
            &SampleInput { samples: input.name.blame(picture.whole_pixels())?, ..input.clone() };
        if let partial @ 1.. = picture.observed_count() - input.samples.observed_count() {
            notes.push(message![format!(
                "{} pixel(s) lack a value in some band, and were passed over",
                count(partial)
            )]);
        }
        let (found, fitted) = match input.layout {
            Layout::Signal(_) => changes(input, observer)?,
            Layout::Image(_) => keypoints(input, observer)?,
        };
        let mut features =
            Features { input: input.clone(), found, fitted, report: Report::new(notes) };
        features.found.truncate(options.keep.unwrap_or(usize::MAX));
        features.describe();
        Ok(features)
    })
}

fn changes(input: &SampleInput, observer: &Observer) -> Result<(Vec<Feature>, Vec<f64>), Error> {
    let segments = input.name.blame(Segments::find(&input.samples, observer))?;
    let kind = |kind| match kind {
        ChangeKind::Step => "step",
        ChangeKind::Kink => "kink",
        _ => "spike",
    };
    let found = segments.changes().iter().map(|one| Feature {
        sample: one.sample,
        kind: kind(one.kind),
        nats: one.nats,
    });
    Ok((found.collect(), segments.fitted().to_vec()))
}

fn keypoints(input: &SampleInput, observer: &Observer) -> Result<(Vec<Feature>, Vec<f64>), Error> {
    let sketch = input.name.blame(Sketch::new(&input.samples, observer))?;
    let kind = |kind| if kind == KeypointKind::Junction { "junction" } else { "corner" };
    let found = sketch.keypoints().into_iter().map(|one| Feature {
        sample: one.pixel,
        kind: kind(one.kind),
        nats: one.nats,
    });
    Ok((found.collect(), sketch.edges()))
}

impl Features {
    /// An image's edges: a strength on lines one pixel wide, and 0 elsewhere.
    pub fn edges(&self) -> Option<Array> {
        matches!(self.input.layout, Layout::Image(_)).then(|| self.input.array(&self.fitted))
    }

    /// Saves the [`edges`](Self::edges) in the format of `path`, as floats.
    ///
    /// # Errors
    /// The input is a signal, or the file cannot be made.
    pub fn save_edges(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        if matches!(self.input.layout, Layout::Signal(_)) {
            return Err(usage![Setting::Edges, " is for images"]);
        }
        self.input.save_floats(files, path, &self.fitted)
    }

    /// The features themselves are under the key `features`.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// A feature's cells, by name.
    fn cells(&self, &Feature { sample, kind, nats }: &Feature) -> Value {
        let Layout::Signal(signal) = &self.input.layout else {
            let width = self.input.samples.grid().width();
            return json!({"row": sample / width, "col": sample % width, "kind": kind, "nats": nats});
        };
        let mut cells = json!({"index": signal.row_of_sample(sample).unwrap_or(sample), "kind": kind, "nats": nats});
        signal.time().into_iter().for_each(|time| cells["time"] = time.text(sample).into());
        cells
    }

    fn describe(&mut self) {
        let all: Vec<Value> = self.found.iter().map(|feature| self.cells(feature)).collect();
        let (samples, noun) = (self.input.samples.observed_count(), self.input.noun());
        let (found, samples_read, name) =
            (count(all.len()), count(samples), self.input.name.name());
        self.report
            .line("Found", format!("{found} feature(s) in {samples_read} {noun} from {name}"));
        for (feature, cells) in self.found.iter().zip(&all).take(SHOWN) {
            let place = match (cells["time"].as_str(), cells.get("index")) {
                (Some(time), _) => time.to_owned(),
                (_, Some(index)) => format!("index {index}"),
                _ => format!("row {}, col {}", cells["row"], cells["col"]),
            };
            self.report
                .line("", format!("{} at {place}: {} nats", feature.kind, figure(feature.nats)));
        }
        self.report.key("samples", samples).key("found", all.len()).key("features", all);
    }

    /// Saves the list as `.csv` or `.parquet`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        format_among(path, Files::TABLE_EXTENSIONS)?;
        let heading = self.cells(&Feature { sample: 0, kind: "", nats: 0.0 });
        let rows: Vec<_> = self.found.iter().map(|feature| self.cells(feature)).collect();
        let names: Vec<&String> =
            heading.as_object().into_iter().flat_map(|cells| cells.keys()).collect();
        let numbers: Vec<Vec<f64>> = names
            .iter()
            .map(|&name| rows.iter().filter_map(|row| row[name].as_f64()).collect())
            .collect();
        let columns =
            names.iter().zip(&numbers).map(|(&name, numbers)| match heading[name].is_number() {
                true => Column::numbers(name, numbers),
                false => Column::written(name, rows.iter().filter_map(|row| row[name].as_str())),
            });
        Ok(files.outputs.table(path, &columns.collect::<Vec<_>>())?)
    }

    /// Draws the data, the features, and what lies between them.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        let title = &self.input.origin.title(&format!("{} feature(s)", count(self.found.len())));
        let marked = |kind: Option<&str>| -> Vec<usize> {
            let found = self.found.iter().filter(|one| kind.is_none_or(|kind| one.kind == kind));
            found.map(|one| one.sample).collect()
        };
        let Layout::Signal(signal) = &self.input.layout else {
            let (width, data) = (self.input.samples.grid().width(), self.input.samples.values());
            let (junctions, corners) = (&marked(Some("junction")), &marked(Some("corner")));
            let figure =
                SketchFigure { title, width, data, edges: &self.fitted, junctions, corners };
            return Ok(figure.render(format)?);
        };
        let ((times, ticks), length) = (time_axis::axis(signal), signal.sample_count());
        let curves = signal.values().chunks(length).zip(self.fitted.chunks(length));
        let channels =
            signal.channel_names().iter().zip(curves).map(|(name, (data, kept_only))| {
                SignalChannel { name, data, kept_only, ..Default::default() }
            });
        let figure = SignalFigure {
            title,
            subtitle: "",
            time_label: signal.time().map_or("sample", TimeAxis::name),
            times: &times,
            channels: channels.collect(),
            kept: &marked(None),
            ticks: &ticks,
            subject: SignalSubject::Segments,
        };
        Ok(figure.render(format)?)
    }
}
