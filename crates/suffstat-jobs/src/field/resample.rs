//! A kept signal at other times.

use std::path::Path;

use suffstat::{
    info::Observer,
    mrf::{Resampling, Wrap},
};
use suffstat_io::Table;

use super::{kept::Kept, source::Source, timeline::Timeline};
use crate::{
    answers::{Answers, Places},
    array::Columns,
    error::{Error, Result, noting, usage},
    files::extension,
    message::{Setting, message},
    origin::Origin,
    report::{Report, count},
};

/// A signal that can be read at any time: lines between samples.
pub struct Curve {
    timeline: Timeline,
    time_name: String,
    /// Each has a value at each time.
    channels: Columns,
    /// Empty if the errors are not known.
    stds: Columns,
    wrap: Option<Wrap>,
}

impl Curve {
    /// Reads a kept signal: `.json`, `.suff`, or a `.csv`, which has no errors and no holes.
    ///
    /// # Errors
    /// The file is unreadable, damaged, or of an image.
    pub fn read(path: &Path, observer: &Observer) -> Result<Self, Error> {
        if extension(path) != "csv" {
            return Self::of_kept(&Kept::read(path)?, observer);
        }
        let table = Table::read(path)?;
        let (index, mut channels) = (table.column("index")?, Columns::default());
        let time = table.column("time").unwrap_or(index);
        for column in (0..table.names().len()).filter(|&column| column != index && column != time) {
            channels.push(&table.names()[column], table.numbers(column)?);
        }
        let (timeline, time_name) =
            (Timeline::of_column(&table, time)?, table.names()[time].clone());
        Ok(Self { timeline, time_name, channels, stds: Columns::default(), wrap: None })
    }

    /// The curve that kept samples restore.
    ///
    /// # Errors
    /// They are of an image or need a guide, or the observer stopped the call.
    pub fn of_kept(kept: &Kept, observer: &Observer) -> Result<Self, Error> {
        let Source::Signal { channels: names, time, .. } = &kept.source else {
            return Err(usage![Setting::At, " is for signals"]);
        };
        let watched = kept.samples.clone().observer(observer.clone());
        let (restored, errors) = (watched.restore()?, watched.std()?);
        let (length, [mut channels, mut stds]) =
            (restored.grid().sample_count(), <[Columns; 2]>::default());
        for ((name, values), errors) in super::source::headings(names, &[])
            .iter()
            .zip(restored.values().chunks(length))
            .zip(errors.chunks(length))
        {
            channels.push(name, values.iter().copied());
            stds.push(&format!("{name}_std"), errors.iter().copied());
        }
        let timeline = match time {
            Some(time) => Timeline::of_texts(time.texts.iter().map(String::as_str))?,
            None => Timeline::of_numbers((0..length).map(|sample| sample as f64).collect()),
        };
        let time_name = time.as_ref().map_or("index", |time| &time.name).into();
        Ok(Self { timeline, time_name, channels, stds, wrap: kept.samples.wrap() })
    }

    /// The time, each channel and, if known, its `NAME_std`, at the times in a table. Those are in the column
    /// with the signal's name for them, or else the first. Outside the signal they are NaN.
    ///
    /// # Errors
    /// The table is unreadable, or its times are of another kind.
    pub fn at(&self, times: &Places) -> Result<Answers, Error> {
        let table = &*times.table()?;
        noting(|notes| {
            notes.extend_from_slice(table.notes());
            let (asked, texts) = Origin::of(table).blame(self.read_times(table))?;
            let resampling = Resampling::new(&self.timeline.places, &asked);
            let outside = resampling.outside_count();
            notes.extend((outside > 0).then(|| {
                message![format!(
                    "{} time(s) lie outside the signal, and are left empty",
                    count(outside)
                )]
            }));
            let mut columns = Columns::default();
            columns.push(&self.time_name, asked.iter().copied());
            for (name, values) in self.channels.iter() {
                columns.push(name, resampling.values(values, self.wrap)?);
            }
            for (name, stds) in self.stds.iter() {
                columns.push(name, resampling.stds(stds)?);
            }
            let mut report = Report::new(notes);
            report
                .key("samples", asked.len() - outside)
                .line("Restored", format!("at {} times", count(asked.len() - outside)));
            Ok(Answers { columns, times: vec![texts], report })
        })
    }

    fn read_times(&self, table: &Table) -> Result<(Vec<f64>, Option<Vec<String>>)> {
        let named = table.has_header().then(|| table.column(&self.time_name).ok()).flatten();
        self.timeline.read(
            table,
            named
                .unwrap_or(usize::from(table.starts_with_row_numbers() && table.names().len() > 1)),
        )
    }
}
