//! The delimiter that makes most of a text values.

use std::cmp::Reverse;

use super::heading::Heading;
use super::preview::{Preview, Row, is_value, is_word};
use crate::Missing;

/// The delimiter of a table with one column; text never contains it.
const NO_DELIMITER: u8 = 0;

impl Preview {
    /// The split that leaves the least text outside numbers and times. Field counts alone cannot
    /// decide, since `0;1,5` divides as evenly at its comma as at its semicolon.
    pub(super) fn best_split(text: &str, missing: Option<&Missing>) -> Self {
        let splits =
            [b'\t', b';', b'|', b',', b' '].map(|delimiter| Self::new(text, delimiter, missing));
        let single = Self::new(text, NO_DELIMITER, missing);
        let rank = |split: &Self| (split.has_delimited_names(), split.value_share());
        let best = splits
            .into_iter()
            .filter(|split| split.width > 1)
            .min_by_key(|split| Reverse(rank(split)));
        match best {
            Some(split) if rank(&split) >= rank(&single) && !single.is_named_column(&split) => {
                split
            }
            _ => single,
        }
    }

    /// Whether the lines just above the data split as the data do. Spaces do not count: titles have them.
    fn has_delimited_names(&self) -> bool {
        let is_named = |first: usize| {
            Heading::above(self, first).is_some_and(|heading| {
                let names = &self.rows[heading.row];
                heading.last_line + 1 == self.rows[first].line
                    && !names.has_value()
                    && names.cells.len() >= self.filled_width(first)
            })
        };
        self.width > 1 && self.delimiter != b' ' && self.first_data_row().is_some_and(is_named)
    }

    /// Thousandths of the rows' text that lie in values, where a row of another width has none.
    fn value_share(&self) -> usize {
        let letters = |cell: &String| cell.bytes().filter(u8::is_ascii_alphanumeric).count();
        let rows = || self.rows.iter().filter(|row| !row.is_comment);
        let all: usize = rows().flat_map(|row| &row.cells).map(letters).sum();
        let cells = rows().filter(|row| row.cells.len() == self.width).flat_map(|row| &row.cells);
        1000 * cells.filter(|cell| is_value(cell)).map(letters).sum::<usize>() / all.max(1)
    }

    /// Whether these are numbers such as `1,5` below one name, which `split` would cut in two.
    fn is_named_column(&self, split: &Self) -> bool {
        let first = self.rows.iter().position(Row::has_value).unwrap_or(0);
        let Some(name) = first.checked_sub(1).map(|at| &self.rows[at]) else { return false };
        let is_split = |row: &Row| row.line == name.line && row.cells.len() > 1;
        // A title above two columns differs in that the first of them counts up.
        let leads: Vec<i64> =
            split.rows.iter().filter_map(|row| row.cells.first()?.parse().ok()).collect();
        let counts_up = leads.len() > 3 && leads.is_sorted_by(|a, b| a < b);
        !name.is_comment
            && name.line + 1 == self.rows[first].line
            && !counts_up
            && !split.rows.iter().any(is_split)
            && self.rows[first..].iter().all(|row| row.is_comment || !is_word(&row.cells[0]))
    }
}
