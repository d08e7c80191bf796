//! A kept signal at other times.

use std::path::Path;

use suffstat::{
    info::Observer,
    mrf::{Between, KeptSamples},
};
use suffstat_io::{Cells, Dialect, Place, Table, Timeline};

use super::{
    footprint::Footprint,
    kept::Kept,
    kept_table,
    log::{Log, RestoredColumn, headings},
    source::Source,
};
use crate::{
    answers::{Answers, Places},
    array::Columns,
    error::{Error, Result, bad_data, noting, usage},
    files::extension,
    memory::Need,
    message::{Message, Setting, message},
    origin::Origin,
    report::{Report, count},
};

/// What answering one time takes, and each channel at it, in bytes.
const TIME_BYTES: f64 = 200.0;
const VALUE_BYTES: f64 = 64.0;

/// A signal that can be read at any time: lines between samples.
pub struct Curve {
    origin: Origin,
    samples: KeptSamples,
    log: Log,
    /// A kept table has none.
    has_errors: bool,
    notes: Vec<Message>,
}

impl Curve {
    /// Reads a kept signal: `.json`, `.suff`, or a `.csv`, which has no errors. `fills_holes` draws lines across
    /// holes. Of the dialect, only a time format counts, for a `.csv` whose few dates are ambiguous.
    ///
    /// # Errors
    /// The file is unreadable, damaged or of an image, or is a `.csv` that would not restore as the others do.
    pub fn read(path: &Path, dialect: &Dialect, fills_holes: bool) -> Result<Self, Error> {
        if extension(path) != "csv" {
            return Self::of_kept(&Kept::read(path)?, fills_holes);
        }
        let (input, samples) = kept_table::read(path, dialect, fills_holes)?;
        let log = input.signal().map(Log::of).unwrap_or_default();
        Ok(Self { origin: input.origin, samples, log, has_errors: false, notes: input.notes })
    }

    /// The curve that kept samples restore.
    ///
    /// # Errors
    /// They are of an image.
    pub fn of_kept(kept: &Kept, fills_holes: bool) -> Result<Self, Error> {
        let Source::Signal(log) = &*kept.source else {
            return Err(usage![Setting::At, " is for signals"]);
        };
        kept.check_copies(2.0)?;
        let samples =
            if fills_holes { kept.samples.clone().fill_holes() } else { kept.samples.clone() };
        Ok(Self {
            origin: kept.origin.clone(),
            samples,
            log: log.clone(),
            has_errors: true,
            notes: Vec::new(),
        })
    }

    /// The time, each channel and, if known, its `NAME_std`, at the times in a table. Those are in the column
    /// with the signal's name for them, or else the evident one. Outside the signal, and beside a hole, values
    /// are NaN.
    ///
    /// # Errors
    /// The table is unreadable or its times are of another kind, there is too little memory, the samples need a
    /// guide, or the observer stopped the call.
    pub fn at(&self, times: &Places, observer: &Observer) -> Result<Answers, Error> {
        let (log, grid) = (&self.log, self.samples.grid());
        self.origin.blame(Footprint::RESTORE.check(grid, log.channels.len()))?;
        let table = times.table()?;
        let bytes =
            table.row_count() as f64 * (TIME_BYTES + VALUE_BYTES * log.channels.len() as f64);
        Origin::of(&table)
            .blame(Need { bytes, multiplies_matrices: false }.check("ask for fewer times"))?;
        noting(|notes| {
            notes.extend(self.notes.iter().chain(table.notes()).cloned());
            let name = log.time.as_ref().map_or("index", |time| &time.name);
            let timeline = match &log.time {
                Some(time) => self
                    .origin
                    .blame(Timeline::of_texts(name, time.texts.iter().map(String::as_str)))?,
                None => Timeline::of_rows(0..grid.sample_count()),
            };
            let spelled;
            let cells = match table.times_called(name) {
                Some(cells) => cells,
                None => {
                    spelled = Table::of_columns(
                        vec![(name.into(), Cells::numbers(table.numbers(0)?))],
                        &Dialect::default(),
                    )?;
                    spelled.times_called(name).ok_or_else(|| usage![Setting::At, " needs times"])?
                }
            };
            if cells.name() != name && log.has_column(&cells.name()) {
                let fault = format!(
                    "found no times, as {:?} is one of the signal's own columns; name the times {name:?}",
                    cells.name()
                );
                return Origin::of(&table).blame(Err(bad_data![fault]));
            }
            let located = timeline.locate(&cells)?;
            notes.extend(located.notes);
            let between = |place: &Option<Place>| {
                place.map(|Place { sample, share }| Between { sample, share })
            };
            let places: Vec<_> = located.places.iter().map(between).collect();
            let inside = places.iter().flatten().count();
            notes.extend((inside < places.len()).then(|| {
                message![format!(
                    "{} time(s) lie outside the signal, and are left empty",
                    count(places.len() - inside)
                )]
            }));

            let texts = (0..table.row_count()).map(|row| cells.text(row).into()).collect();
            let mut answers = Answers {
                labels: Vec::new(),
                columns: Columns::default(),
                written: vec![Some(texts)],
                report: Report::default(),
            };
            answers.columns.push(name, located.numbers);
            let in_holes = self.add_channels(&mut answers, &places, observer)?;
            notes.extend((in_holes > 0).then(|| {
                let left =
                    format!("{} value(s) lie in holes, and are left empty; ", count(in_holes));
                message![left, Setting::FillHoles, " draws lines across those"]
            }));
            answers.report = Report::new(notes);
            answers
                .report
                .key("samples", inside)
                .line("Restored", format!("at {} times", count(inside)));
            Ok(answers)
        })
    }

    /// Adds the values and any stds, and returns how many of the values lie in holes.
    fn add_channels(
        &self,
        answers: &mut Answers,
        places: &[Option<Between>],
        observer: &Observer,
    ) -> Result<usize> {
        let samples = self.samples.clone().observer(observer.clone());
        let values = self.origin.blame(samples.restore_at(places))?;
        let is_hole = |(value, place): &(&f64, &Option<Between>)| value.is_nan() && place.is_some();
        let in_holes = values.iter().zip(places.iter().cycle()).filter(is_hole).count();
        let of_channel = |(channel, own): (usize, &[f64])| {
            RestoredColumn::of_values(
                &self.log.channels[channel],
                own.to_vec(),
                false,
                self.log.origin(channel),
            )
        };
        let channels: Vec<_> =
            values.chunks(places.len().max(1)).enumerate().map(of_channel).collect();
        let names = headings(&channels, &[]);
        for (name, channel) in names.iter().zip(channels) {
            answers.columns.push(name, channel.values.unwrap_or_default());
            answers.written.push(channel.cells);
        }
        if self.has_errors {
            for (name, stds) in
                names.iter().zip(samples.std_at(places)?.chunks(places.len().max(1)))
            {
                answers.columns.push(&format!("{name}_std"), stds.iter().copied());
            }
        }
        Ok(in_holes)
    }
}
