//! The rows that are no measurements: fill values, and copies of other rows.

use super::data::{Data, gather};
use crate::{Error, fills::fills};

/// With fewer distinct points, ties are all that is known of the noise.
const FEW_PLACES: usize = 10;
/// A chance that explains nothing.
const UNLIKELY: f64 = 1e-3;

/// Which rows of the input a regression holds, and why not the others.
#[derive(Clone, Debug)]
pub(super) struct Screened {
    pub(super) rows: Vec<usize>,
    pub(super) fills: Vec<usize>,
    pub(super) copies: Vec<usize>,
}

impl Screened {
    pub(super) fn of(rows: Vec<usize>) -> Self {
        Self { rows, fills: Vec::new(), copies: Vec::new() }
    }

    pub(super) fn drop_fills(&mut self, values: &[f64]) {
        self.fills = self.take(&fills(&gather(values, 1, &self.rows)));
    }

    pub(super) fn drop_copies(&mut self, all: &Data) {
        self.copies = self.take(&copies(&all.subset(&self.rows)));
    }

    /// Numbers the point of an error as the input does.
    pub(super) fn locate(&self, mut error: Error) -> Error {
        if let Error::Singular { index } | Error::OutsideDomain { index } = &mut error {
            *index = self.rows.get(*index).copied().unwrap_or(*index);
        }
        error
    }

    /// `places` ascend, and count among the rows that are left.
    fn take(&mut self, places: &[usize]) -> Vec<usize> {
        let taken: Vec<usize> = places.iter().map(|&place| self.rows[place]).collect();
        self.rows.retain(|row| taken.binary_search(row).is_err());
        taken
    }
}

/// The rows that copy an earlier one in every coordinate and in the value, if chance cannot explain them.
///
/// Rounded readings at one point tie now and then, and each counts. Copies would say that there is no noise.
fn copies(data: &Data) -> Vec<usize> {
    let mut places = data.places();
    if places.len() < FEW_PLACES {
        return Vec::new();
    }
    places.retain(|rows| rows.len() > 1);
    if places.is_empty() {
        return Vec::new();
    }
    let (mut copies, mut repeats, mut disputed) = (Vec::new(), 0, 0);
    let (mut squares, mut freedom) = (0.0, 0);
    for rows in &mut places {
        rows.sort_by(|&a, &b| data.values[a].total_cmp(&data.values[b]));
        let ties = || rows.chunk_by(|&a, &b| data.values[a] == data.values[b]);
        copies.extend(ties().flat_map(|tie| &tie[1..]));
        let distinct: Vec<f64> = ties().map(|tie| data.values[tie[0]]).collect();
        let mean = distinct.iter().sum::<f64>() / distinct.len() as f64;
        squares += distinct.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        freedom += distinct.len() - 1;
        repeats += rows.len() * (rows.len() - 1) / 2;
        disputed += usize::from(distinct.len() > 1);
    }
    copies.sort_unstable();
    let originals: Vec<usize> =
        (0..data.count()).filter(|row| copies.binary_search(row).is_err()).collect();
    let originals = data.subset(&originals);
    // Readings at one point tie more often than any two do, as much as their scatter is less.
    let (anywhere, scatter) =
        (tie_chance(originals.values.clone()), (squares / freedom.max(1) as f64).sqrt());
    let are_copies = match 10 * disputed < places.len() {
        true => anywhere.powf(copies.len() as f64) < UNLIKELY,
        false => {
            let chance = anywhere * (originals.spread(None).unwrap_or(0.0) / scatter).max(1.0);
            copies.len() as f64 > 5.0 * chance * repeats as f64
        }
    };
    copies.retain(|_| are_copies);
    copies
}

/// The chance that two of the values are equal.
fn tie_chance(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let pairs = |count: usize| (count * (count - 1)) as f64;
    values.chunk_by(|a, b| a == b).map(|run| pairs(run.len())).sum::<f64>() / pairs(values.len())
}
