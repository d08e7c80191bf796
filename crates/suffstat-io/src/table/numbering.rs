//! The header `0,1,2` that pandas gives to unnamed columns, which could also be a row of data.

use super::preview::Preview;

pub(super) enum Numbering {
    Header,
    /// Read as a header, with a note.
    LikelyHeader,
    /// Read as data, with a note.
    LikelyData,
}

impl Numbering {
    /// `None` unless the first line counts from 0 and differs from the rows below. After an empty
    /// name for the index it is a header. Otherwise it is one if the rest have fractions and show that
    /// their writer would have put `0.0`, or if it is also further from them than any step they take.
    pub(super) fn of(preview: &Preview) -> Option<Self> {
        let top = preview.rows.first().filter(|row| row.line == 1 && preview.rows.len() > 1)?;
        let has_index = top.cells.len() > 1 && top.cells[0].is_empty();
        if !top.cells[usize::from(has_index)..]
            .iter()
            .zip(0..)
            .all(|(cell, i)| *cell == i.to_string())
        {
            return None;
        }
        if has_index {
            return Some(Self::Header);
        }
        if top.cells.len() != preview.width {
            return None;
        }
        let cells = || preview.data(1).flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
        let jumps = (0..preview.width).any(|column| {
            let values: Vec<f64> =
                preview.data(0).filter_map(|row| row.cells[column].parse().ok()).collect();
            let mut steps = values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
            values.len() > 3
                && steps.next().is_some_and(|first| steps.all(|step| 2.0 * step < first))
        });
        // Only Python's shortest exact form ends in `.0` or runs to 17 digits as a rule.
        let is_pythons = |cell: &String| {
            cell.ends_with(".0")
                || cell
                    .trim_start_matches(['-', '0', '.'])
                    .bytes()
                    .filter(u8::is_ascii_digit)
                    .count()
                    >= 17
        };
        match cells().all(|cell| cell.contains(['.', 'e'])) {
            true if jumps || cells().any(is_pythons) => Some(Self::LikelyHeader),
            true if preview.rows.len() > 3 => Some(Self::LikelyData),
            _ => jumps.then_some(Self::LikelyData),
        }
    }
}
