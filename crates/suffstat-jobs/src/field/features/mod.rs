//! The features of a signal or an image.

mod changes;
mod keypoints;

use std::path::Path;

use serde_json::Value;
use suffstat::info::Observer;
use suffstat_io::Column;
use suffstat_plot::Format;

use self::{changes::SignalFeatures, keypoints::ImageFeatures};
use super::{
    footprint::Footprint,
    input::{Layout, SampleInput},
};
use crate::{
    array::Array,
    error::{Error, noting, usage},
    files::{Files, format_among},
    message::Setting,
    report::{Report, count},
};

/// The features that the summary shows.
const SHOWN: usize = 10;

/// The options of [`features`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FeatureOptions {
    /// List the strongest so many. An image's may then be weaker than noise; a signal's are always worth their price.
    pub keep: Option<usize>,
}

#[derive(Clone, Debug)]
enum Found {
    Signal(SignalFeatures),
    Image(ImageFeatures),
}

/// The features, the strongest first.
#[derive(Clone, Debug)]
pub struct Features {
    found: Found,
    report: Report,
}

/// Finds a signal's steps, kinks, spikes and changes of spread, or an image's keypoints and edges.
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
        input.check_memory(&Footprint::FEATURES)?;
        let found = match &input.layout {
            Layout::Signal(_) => {
                Found::Signal(SignalFeatures::new(input, options.keep, notes, observer)?)
            }
            Layout::Image(_) => {
                Found::Image(ImageFeatures::new(input, options.keep, notes, observer)?)
            }
        };
        let mut report = Report::new(notes);
        match &found {
            Found::Signal(signal) => signal.describe(&mut report),
            Found::Image(image) => image.describe(&mut report),
        }
        Ok(Features { found, report })
    })
}

/// The summary's first lines, and the keys that signals and images share.
fn list(
    report: &mut Report,
    input: &SampleInput,
    all: Vec<Value>,
    lines: impl Iterator<Item = String>,
) {
    let (samples, noun, name) = (input.samples.observed_count(), input.noun(), input.name.name());
    report.line(
        "Found",
        format!("{} feature(s) in {} {noun} from {name}", count(all.len()), count(samples)),
    );
    lines.take(SHOWN).for_each(|line| _ = report.line("", line));
    report.key("samples", samples).key("found", all.len()).key("features", all);
}

fn title(input: &SampleInput, found: usize) -> String {
    input.origin.title(&format!("{} feature(s)", count(found)))
}

impl Features {
    /// An image's edges: a strength on lines one pixel wide, and 0 elsewhere. They are traced when first asked for.
    ///
    /// # Errors
    /// A stop by the observer.
    pub fn edges(&self, observer: &Observer) -> Result<Option<Array>, Error> {
        let Found::Image(image) = &self.found else { return Ok(None) };
        Ok(Some(image.input.array(image.edges(observer)?)))
    }

    /// Saves the [`edges`](Self::edges) in the format of `path`, as floats.
    ///
    /// # Errors
    /// The input is a signal, or the file cannot be made.
    pub fn save_edges(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        let Found::Image(image) = &self.found else {
            return Err(usage![Setting::Edges, " is for images"]);
        };
        image.input.save_floats(files, path, image.edges(&Observer::default())?)
    }

    /// The features themselves are under the key `features`.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Saves the list as `.csv` or `.parquet`.
    ///
    /// # Errors
    /// Another extension, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        format_among(path, Files::TABLE_EXTENSIONS)?;
        let mut write = |columns: &[Column<'_>]| Ok(files.outputs.table(path, columns)?);
        match &self.found {
            Found::Signal(signal) => signal.with_table(&mut write),
            Found::Image(image) => image.with_table(&mut write),
        }
    }

    /// Draws the data, the features, and a signal's trend or an image's edges.
    ///
    /// # Errors
    /// The picture cannot be encoded.
    pub fn plot(&self, format: Format) -> Result<Vec<u8>, Error> {
        match &self.found {
            Found::Signal(signal) => signal.plot(format),
            Found::Image(image) => image.plot(format),
        }
    }
}
