//! Where a table lies in its text.
//!
//! 1. The delimiter is the one that makes the most text numbers and times (`delimiter`).
//! 2. The data begin at the first row without a word in a column of values (`preview`).
//! 3. The nearest line of words above them names the columns, unless it only annotates the line above
//!    it (`heading`). Failing that, a comment or pandas' `numbering` does. All else above is a title.
//! 4. Names and columns are matched from the left, after any unnamed row labels or a margin of settings.

use super::{
    heading::{Heading, labels_rows},
    names::{TIME_NAMES, is_called, is_time_unit, is_unit},
    numbering::Numbering,
    preview::{Preview, Row, is_value, is_word},
    sampling::Sampling,
};
use crate::{
    Missing,
    number::{is_digits, is_number},
};

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub(super) delimiter: u8,
    /// Leading cells of each row that are not part of the table.
    pub(super) margin: usize,
    pub(super) width: usize,
    /// A row may end after this many cells; the rest are then empty.
    pub(super) least_width: usize,
    pub(super) header: Option<Vec<String>>,
    /// The first column whose unit, below its name, is one of time.
    pub(super) in_time_units: Option<usize>,
    /// Data starts on this line or after it.
    pub(super) first_line: usize,
    /// For each column, whether it holds numbers or times.
    pub(super) holds_values: Vec<bool>,
    /// Whether a blank line is an empty cell, as it is in a lone column that is not double-spaced.
    pub(super) has_blank_cells: bool,
    pub(super) sampling: Option<Sampling>,
    pub(super) missing: Option<Missing>,
    pub(super) notes: Vec<String>,
}

impl Layout {
    pub(super) fn of(text: &str, missing: Option<&Missing>) -> Self {
        let preview = Preview::best_split(text, missing);
        let mut layout = Self::of_preview(&preview);
        let (heading, data) =
            preview.rows.split_at(preview.rows.partition_point(|row| row.line < layout.first_line));
        let is_double_spaced =
            data.len() > 3 && data.windows(2).all(|two| two[1].line > two[0].line + 1);
        layout.has_blank_cells = layout.width == 1 && !is_double_spaced;
        layout.holds_values = preview.holds_values.iter().skip(layout.margin).copied().collect();
        layout.missing = missing.cloned();
        layout.sampling = Sampling::in_heading(heading);
        layout
    }

    fn of_preview(preview: &Preview) -> Self {
        let Preview { delimiter, width, ref rows, .. } = *preview;
        let mut layout = Self {
            delimiter,
            margin: 0,
            width,
            least_width: width,
            header: None,
            in_time_units: None,
            first_line: 1,
            holds_values: Vec::new(),
            has_blank_cells: false,
            sampling: None,
            missing: None,
            notes: Vec::new(),
        };
        if let Some(margin) = margin(preview) {
            let notes =
                vec![format!("the first {margin} columns list settings, and were passed over")];
            return Self {
                margin,
                width: width - margin,
                least_width: preview.filled_width(0) - margin,
                notes,
                ..layout
            };
        }
        let numbering = Numbering::of(preview);
        layout.notes.extend(match numbering {
            Some(Numbering::LikelyHeader) => Some(
                "line 1 was read as pandas' numbering of the columns; if it is data, add a header"
                    .into(),
            ),
            Some(Numbering::LikelyData) => Some(
                "line 1 was read as data; if it is pandas' numbering of the columns, name them"
                    .into(),
            ),
            _ => None,
        });
        let is_numbered = matches!(numbering, Some(Numbering::Header | Numbering::LikelyHeader));
        let Some(first) = preview.first_data_row().filter(|_| !is_numbered) else {
            // With nothing but words too, the first row names the columns.
            if let Some(Row { cells, line, .. }) = rows.iter().find(|row| !row.is_comment) {
                (layout.width, layout.least_width) = (cells.len(), cells.len());
                (layout.header, layout.first_line) = (Some(cells.clone()), line + 1);
            }
            return layout;
        };
        match Heading::above(preview, first) {
            Some(heading) => layout.name_by(&heading, preview, first),
            None => layout.find_without_heading(preview, first),
        }
        layout
    }

    fn name_by(&mut self, heading: &Heading, preview: &Preview, first: usize) {
        let row = &preview.rows[heading.row];
        let mut names = row.cells[..row.filled_width()].to_vec();
        if labels_rows(preview, first, row) {
            names.insert(0, String::new());
        }
        let (named, filled) = (names.len(), preview.filled_width(first));
        let could_be_fractions = || {
            let is_whole = |row: &Row| {
                row.cells[named..filled].iter().all(|cell| is_digits(cell))
                    && !row.cells.iter().any(|cell| cell.contains('.') && is_number(cell))
            };
            preview.delimiter == b',' && preview.data(first).all(is_whole)
        };
        self.width = self.width.max(row.cells.len());
        if named > preview.width {
            self.notes.push(format!("line {} has {named} names for rows of {filled} cells; the last columns were read as empty", row.line));
        } else if row.cells.len() < filled && named < filled && could_be_fractions() {
            // Decimal commas in a table of commas: every row is then reported as ragged.
            self.width = named;
        } else if row.cells.len() < filled && named < filled {
            self.notes.push(format!("line {} has {named} names for rows of {filled} cells; they were given to the first columns", row.line));
        }
        self.least_width =
            if named > preview.width { filled } else { named.max(filled).min(self.width) };
        let units =
            preview.rows.get(heading.row + 1).filter(|units| units.line <= heading.last_line);
        if let Some(Row { line, .. }) =
            units.filter(|row| !row.cells.iter().any(|cell| is_unit(cell)))
        {
            self.notes.push(format!("line {line} was passed over, as units below the names"));
        }
        self.in_time_units =
            units.and_then(|units| units.cells.iter().position(|cell| is_time_unit(cell)));
        names.resize(self.width, String::new());
        (self.header, self.first_line) = (Some(names), heading.last_line + 1);
    }

    fn find_without_heading(&mut self, preview: &Preview, first: usize) {
        let above = &preview.rows[..first];
        let comments = || above.iter().rev().filter_map(|row| names_in_comment(row, preview));
        let is_quotient = |name: &String| name.contains('/') && is_unit(name);
        let is_units = |names: &[String]| {
            names.iter().all(|name| is_unit(name)) || names.iter().any(is_quotient)
        };
        self.header = comments().find(|names| !is_units(names)).or_else(|| comments().next());
        // Short or missing rows at the top are data too, not a title.
        let is_data = |row: &&Row| !row.is_comment && !row.cells.iter().any(|cell| is_word(cell));
        self.first_line =
            above.iter().rev().take_while(is_data).last().unwrap_or(&preview.rows[first]).line;
    }
}

/// A comment with one word for each column, perhaps after `format:`. `columns: 2` is a setting.
fn names_in_comment(row: &Row, preview: &Preview) -> Option<Vec<String>> {
    let mut cells = Some(row).filter(|row| row.is_comment)?.cells.clone();
    cells[0] = cells[0].trim_start_matches(['#', ' ']).to_owned();
    if preview.delimiter == b' ' && cells[0].is_empty() {
        cells.remove(0);
    }
    if cells
        .first()?
        .strip_suffix(':')
        .is_some_and(|label| is_called(label, &["format", "columns", "fields"]))
    {
        cells.remove(0);
    }
    // A spectrum's columns are called by their frequencies, after those of its time.
    let first = cells.first()?;
    let is_timed = cells.len() > 3
        && (is_called(first, &TIME_NAMES) || is_called(first, &["yy", "yyyy", "year"]));
    let is_setting = first.contains([':', '='])
        || cells.iter().any(|cell| is_value(cell)) && preview.delimiter == b' ' && !is_timed;
    (cells.len() == preview.width && !is_setting).then_some(cells)
}

/// The number of leading columns that list an instrument's settings beside the first rows of data:
/// they begin with a name and a value, and are empty in the last row of the preview.
fn margin(preview: &Preview) -> Option<usize> {
    let top = preview.rows.first().filter(|row| row.cells.len() == preview.width)?;
    let later = preview.data(0).last()?;
    let margin =
        later.cells.iter().position(|cell| !cell.is_empty()).filter(|&margin| margin > 1)?;
    let is_filled = |cell: &String| cell.is_empty() || is_value(cell);
    (is_word(&top.cells[0])
        && is_value(&top.cells[1])
        && is_value(&top.cells[margin])
        && top.cells[margin..].iter().all(is_filled))
    .then_some(margin)
}
