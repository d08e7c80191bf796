//! The rows that a fit did not take at their word.

use suffstat::gpis::Regression;
use suffstat_io::Table;

use super::rows::{Rows, place_of};
use crate::{
    message::{Message, Setting, message},
    report::count,
};

/// The rows that a note names.
const NAMED_ROWS: usize = 5;

/// Rows of the table, from 0.
pub(super) struct Doubted {
    /// The wild values and the fills.
    pub(super) discounted: Vec<usize>,
    pub(super) fills: Vec<usize>,
    pub(super) copies: Vec<usize>,
}

impl Doubted {
    pub(super) fn of(model: &Regression, rows: &Rows) -> Self {
        let [discounted, fills, copies] =
            [&model.discounted(), model.fills(), model.copies()].map(|own| rows.in_table(own));
        Self { discounted, fills, copies }
    }

    pub(super) fn notes(&self, table: &Table) -> impl Iterator<Item = Message> {
        let believe = || message!["; to believe them, set ", Setting::Misfit, " to quadratic"];
        let wild = self
            .discounted
            .iter()
            .copied()
            .filter(|row| self.fills.binary_search(row).is_err())
            .collect();
        let kinds = [
            (
                self.fills.clone(),
                "value(s) far from all others were taken for marks of holes",
                believe(),
            ),
            (wild, "wild value(s) count for little", believe()),
            (
                self.copies.clone(),
                "row(s) copy an earlier one, and count once",
                message!["; to count each, give the ", Setting::Noise],
            ),
        ];
        kinds.into_iter().filter(|(rows, ..)| !rows.is_empty()).map(|(rows, what, remedy)| {
            let places: Vec<_> =
                rows.iter().take(NAMED_ROWS).map(|&row| place_of(table, row)).collect();
            let more = if rows.len() > NAMED_ROWS { ", …" } else { "" };
            message![format!("{} {what} ({}{more})", count(rows.len()), places.join(", ")), remedy]
        })
    }
}
