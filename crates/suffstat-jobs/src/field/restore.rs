//! A signal or image from its kept samples alone.

use std::{path::Path, sync::Arc};

use suffstat::{
    info::Observer,
    mrf::{self, KeptSamples, Kind, Samples},
};

use super::{
    footprint::Footprint, input::SampleInput, kept::Kept, log::RestoredColumn, source::Source,
};
use crate::{
    array::Array,
    error::{Error, bad_data, noting, usage},
    files::{Files, format_among},
    message::Setting,
    report::{Report, count},
};

/// The options of [`restore`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RestoreOptions {
    /// The guide that the samples were chosen with.
    pub guide: Option<SampleInput>,
    /// Interpolate across the input's holes too.
    pub fill_holes: bool,
    /// Also estimate each value's error.
    pub std: bool,
}

/// A signal or image, rebuilt.
#[derive(Clone, Debug)]
pub struct Restored {
    pub(super) samples: Samples,
    pub(super) kinds: Vec<Kind>,
    pub(super) std: Option<Vec<f64>>,
    pub(super) source: Arc<Source>,
    pub(super) report: Report,
}

/// Rebuilds a signal or image from its kept samples alone.
///
/// # Errors
/// The guide is missing or is another one, or the observer stopped the call.
pub fn restore(
    kept: &Kept,
    options: &RestoreOptions,
    observer: &Observer,
) -> Result<Restored, Error> {
    noting(|notes| {
        let (origin, source) = (&kept.origin, Arc::clone(&kept.source));
        origin.blame(kept.check_copies(2.0))?;
        let mut kept = kept.samples.clone().observer(observer.clone());
        let channels = kept.values().len() / kept.indices().len();
        origin.blame(Footprint::RESTORE.check(kept.grid(), channels))?;

        if let Some(guide) = &options.guide {
            notes.extend_from_slice(&guide.notes);
            kept = origin.blame(kept.guide(&guide.picture()?))?;
        }
        let restore = |kept: &KeptSamples| {
            origin.blame(kept.restore().map_err(|error| match error {
                mrf::Error::MissingGuide => {
                    bad_data![format!("{error}; give it with "), Setting::Guide]
                }
                other => other.into(),
            }))
        };
        let is_colour =
            matches!(&*source, Source::Image(own) if own.colour_marker(channels).is_some());
        let unfilled = (options.fill_holes && is_colour).then(|| restore(&kept)).transpose()?;
        if options.fill_holes {
            kept = kept.fill_holes();
        }
        let mut samples = restore(&kept)?;
        if let Some(unfilled) = unfilled {
            samples = filled_where_blank(&unfilled, &samples)?;
        }
        let std = options.std.then(|| kept.std()).transpose()?;

        let (restored, used) = (samples.observed_count(), kept.indices().len());
        let mut report = Report::new(notes);
        report
            .key("samples", restored)
            .key("kept", used)
            .line("Restored", format!("{} samples from {}", count(restored), count(used)));
        Ok(Restored { samples, kinds: kept.kinds(), std, source, report })
    })
}

/// A photograph's marker in only some of a pixel's colours is a level, and nothing to fill.
fn filled_where_blank(unfilled: &Samples, filled: &Samples) -> Result<Samples, mrf::Error> {
    let count = filled.grid().sample_count();
    let value =
        |place| if unfilled.is_observed(place % count) { unfilled } else { filled }.values()[place];
    Samples::planar(filled.grid().clone(), (0..filled.values().len()).map(value).collect())
}

impl Restored {
    /// The extensions that [`save`](Self::save) takes. The last three are for images.
    pub const EXTENSIONS: &[&str] = &["npy", "csv", "parquet", "png", "tif", "tiff"];
    /// The extensions that [`save_std`](Self::save_std) takes.
    pub const STD_EXTENSIONS: &[&str] = &["npy", "csv", "parquet", "tif", "tiff"];

    /// What was restored, and from what.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The values, in the input's shape and order.
    pub fn values(&self) -> Array {
        self.source.array(self.samples.grid(), self.samples.values())
    }

    /// An estimate of each value's error, if it was asked for.
    pub fn std(&self) -> Option<Array> {
        Some(self.source.of_errors().array(self.samples.grid(), self.std.as_ref()?))
    }

    /// A signal's whole table: its columns in order, with any text.
    pub fn columns(&self) -> Option<Vec<RestoredColumn>> {
        self.source.table(self.samples.grid(), self.samples.values(), &self.kinds)
    }

    /// A signal's time axis, in the order of its rows. It is one of the [`columns`](Self::columns), unless that has
    /// the time in parts.
    pub fn times(&self) -> Option<RestoredColumn> {
        self.source.log()?.times(&self.source.file_order(0..self.samples.grid().sample_count()))
    }

    /// Saves the values in the format of `path`; a picture has the input's bit depth.
    ///
    /// # Errors
    /// An extension that does not suit the input, or a file that cannot be made.
    pub fn save(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        format_among(path, Self::EXTENSIONS)?;
        self.source.save_values(
            files,
            path,
            self.samples.grid(),
            self.samples.values(),
            &self.kinds,
        )
    }

    /// Saves the [`std`](Self::std) in the format of `path`, as floats.
    ///
    /// # Errors
    /// It was not asked for, or as for [`save`](Self::save).
    pub fn save_std(&self, files: &mut Files, path: &Path) -> Result<(), Error> {
        format_among(path, Self::STD_EXTENSIONS)?;
        let std = self
            .std
            .as_ref()
            .ok_or_else(|| usage!["there is no std; restore with ", Setting::Std])?;
        self.source.of_errors().save_values(files, path, self.samples.grid(), std, &[])
    }
}
