//! A table's rows as samples in ascending time.

use crate::{
    Cause, Error, Message, RepeatedTimes, TimeAxis, TimeCells, cells::Texts, number::Decimal,
    time::stamp::is_clock, time_column::Instants,
};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Which rows make each sample. Rows count from the top of the table that is in hand.
#[derive(Debug, Clone, Default)]
pub(super) struct RowOrder {
    /// The rows that have a time, by ascending time.
    rows: Vec<u32>,
    /// Where each sample's rows start among those, and where the last one's end.
    starts: Vec<u32>,
    sample_of_row: Vec<Option<u32>>,
}

impl RowOrder {
    pub(super) fn sample_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Several, if they share a time.
    pub(super) fn rows_of(&self, sample: usize) -> &[u32] {
        &self.rows[self.starts[sample] as usize..self.starts[sample + 1] as usize]
    }

    pub(super) fn sample_of(&self, row: usize) -> Option<usize> {
        self.sample_of_row.get(row)?.map(|sample| sample as usize)
    }

    /// A column's value in each sample: the mean of those in its rows, or NaN if all are. Each term is
    /// divided first, so that the sum cannot overflow.
    pub(super) fn values(&self, by_row: &[f64]) -> impl Iterator<Item = f64> {
        (0..self.sample_count()).map(move |sample| match self.rows_of(sample) {
            &[row] => by_row[row as usize],
            rows => {
                let present = rows.iter().map(|&row| by_row[row as usize]).filter(|x| !x.is_nan());
                let count = present.clone().count() as f64;
                present
                    .map(|value| value / count)
                    .reduce(|sum, term| sum + term)
                    .unwrap_or(f64::NAN)
            }
        })
    }
}

/// How rows are put in order.
#[derive(Debug, Clone, Copy)]
pub(super) enum Ordering {
    /// All of them are at hand, and may be sorted.
    Whole(RepeatedTimes),
    /// They must ascend, from the first and the last time of those above.
    Stretch(Option<[Decimal; 2]>),
}

impl Ordering {
    /// `has_values` says whether a row needs a time.
    pub(super) fn apply(
        &mut self,
        cells: &TimeCells,
        instants: Instants,
        has_values: impl Fn(usize) -> bool,
        notes: &mut Vec<Message>,
    ) -> Result<(TimeAxis, RowOrder), Error> {
        let Instants { of_row, are_days, first_fold, standard, notes: doubts } = instants;
        notes.extend(doubts);
        let mut timed = Vec::with_capacity(of_row.len());
        for (row, instant) in of_row.iter().enumerate() {
            match instant {
                Some(instant) => timed.push((*instant, row)),
                None if has_values(row) => {
                    return Err(cells.error(row, "is missing; fill it in or remove the row"));
                }
                None => {}
            }
        }
        if timed.len() < of_row.len() {
            let count = of_row.len() - timed.len();
            notes.push(
                format!("{count} row(s) have no time and no value, and were passed over").into(),
            );
        }
        let (origin, unit) = match self {
            Self::Whole(repeats) => {
                sort(&mut timed, *repeats, cells, notes)?;
                (timed.first().map(|first| first.0), if are_days { SECONDS_PER_DAY } else { 1.0 })
            }
            Self::Stretch(ends) => {
                for &(instant, row) in &timed {
                    if ends.is_some_and(|[_, last]| instant.minus(last) <= 0.0) {
                        return Err(cells.error(
                            row,
                            "is not later than the one before, as it must be in a stream",
                        ));
                    }
                    *ends = Some([ends.map_or(instant, |[first, _]| first), instant]);
                }
                (ends.map(|[first, _]| first), 1.0)
            }
        };
        let mut axis = TimeAxis {
            name: cells.name(),
            offsets: Vec::new(),
            texts: Texts::default(),
            first_fold: None,
        };
        let mut order =
            RowOrder { starts: vec![0], sample_of_row: vec![None; of_row.len()], rows: Vec::new() };
        for group in timed.chunk_by(|a, b| b.0.minus(a.0) == 0.0) {
            let (instant, row) = group[0];
            let offset = instant.minus(origin.unwrap_or(instant)) / unit;
            if !offset.is_finite() || axis.offsets.last().is_some_and(|&last| offset <= last) {
                let problem =
                    "is too far from the first time to tell from its neighbour; split the record";
                return Err(cells.error(row, problem));
            }
            for &(_, row) in group {
                order.sample_of_row[row] = Some(axis.offsets.len() as u32);
                order.rows.push(row as u32);
            }
            order.starts.push(order.rows.len() as u32);
            axis.offsets.push(offset);
            match standard.as_ref().and_then(|texts| texts.get(row)) {
                Some(text) => axis.texts.push(text),
                None => axis.texts.push(&cells.text(row)),
            }
        }
        axis.first_fold = first_fold.and_then(|row| order.sample_of(row));
        Ok((axis, order))
    }
}

/// Sorts instants with their rows, and refuses or notes any that repeat.
fn sort(
    timed: &mut [(Decimal, usize)],
    repeats: RepeatedTimes,
    cells: &TimeCells,
    notes: &mut Vec<Message>,
) -> Result<(), Error> {
    let step = |pair: &[(Decimal, usize)]| pair[1].0.minus(pair[0].0);
    if let Some(fall) = timed.windows(2).find(|pair| step(pair) < 0.0) {
        if timed.windows(2).any(|pair| step(pair) > 0.0) {
            if is_clock(&cells.text(fall[1].1)) {
                return Err(
                    cells.error(fall[1].1, "goes back, perhaps past midnight; add the dates")
                );
            }
            notes.push("the rows were not in order of time, and were sorted".into());
        }
        let origin = timed[0].0;
        timed.sort_by(|a, b| a.0.minus(origin).total_cmp(&b.0.minus(origin)));
    }
    let mut repeated = timed.windows(2).filter(|pair| step(pair) == 0.0);
    let Some(&[(_, first), (_, second)]) = repeated.next() else { return Ok(()) };
    if repeats == RepeatedTimes::Mean {
        let count = 1 + repeated.count();
        notes.push(
            format!("{count} row(s) were averaged into an earlier one with the same time").into(),
        );
        return Ok(());
    }
    let earlier =
        cells.table.line(first).map_or(format!("row {first}"), |line| format!("line {line}"));
    let cause =
        Cause::RepeatedTime { column: cells.name(), text: cells.text(first).into(), earlier };
    Err(cells.table.error_at(second, cause))
}
