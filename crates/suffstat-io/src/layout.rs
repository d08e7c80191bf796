//! Where a table lies in its text: the delimiter, the title lines, the header and the first row.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};

use crate::number::{is_digits, is_missing, is_number};
use crate::time_shape::looks_like_time;

/// The layout is judged from this many rows at the top.
const SAMPLED_ROWS: usize = 400;
/// The delimiter of a table with one column; text never contains it.
const NO_DELIMITER: u8 = 0;

/// The records of a text, each with the line on which it starts.
pub(crate) struct Records<'a> {
    text: &'a str,
    delimiter: u8,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    /// The current record as written.
    pub(crate) raw: &'a str,
    /// From 1.
    pub(crate) line: usize,
}

impl<'a> Records<'a> {
    pub(crate) fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { text, delimiter, reader, record: StringRecord::new(), raw: "", line: 0 }
    }

    /// Moves to the next record that is not a blank line; false at the end.
    pub(crate) fn advance(&mut self) -> bool {
        loop {
            let start = self.reader.position().clone();
            // Reading cannot fail: the text is valid UTF-8 in memory, and any width is allowed.
            if !self.reader.read_record(&mut self.record).unwrap_or(false) {
                return false;
            }
            // The reader's position lies before any empty lines that it skipped.
            let span = &self.text[start.byte() as usize..self.reader.position().byte() as usize];
            let breaks = span.bytes().take_while(|byte| matches!(byte, b'\r' | b'\n'));
            self.line = start.line() as usize + breaks.filter(|&byte| byte == b'\n').count();
            self.raw = span.trim_ascii();
            if !self.raw.is_empty() || self.delimiter == b'\t' && self.record.len() > 1 {
                return true;
            }
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        let (runs, tabs) =
            (self.delimiter == b' ', self.delimiter == b' ' && self.raw.contains('\t'));
        let pieces = self
            .record
            .iter()
            .flat_map(move |field| field.splitn(if tabs { usize::MAX } else { 1 }, '\t'));
        pieces.filter(move |cell| !(runs && cell.is_empty())).map(|cell| {
            // After ", " the reader leaves a cell's quotes on.
            let cell = cell.trim();
            cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell)
        })
    }

    /// Spreadsheets' `#N/A` and `#DIV/0!`, and labels such as `#12`, are cells.
    pub(crate) fn is_comment(&self) -> bool {
        self.raw.strip_prefix('#').is_some_and(|rest| {
            let first = self.cells().next().unwrap_or_default();
            let is_label = is_digits(&first[first.len().min(1)..]) && self.record.len() > 1;
            let is_error = !first.contains(' ') && first.ends_with(['!', '?']);
            !(rest.starts_with("N/A") || is_label || is_error)
        })
    }
}

struct Row {
    line: usize,
    cells: Vec<String>,
    is_comment: bool,
}

impl Row {
    fn has_value(&self) -> bool {
        !self.is_comment && self.cells.iter().any(|cell| is_value(cell))
    }
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || looks_like_time(cell)
}

fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_value(cell)
}

pub(crate) struct Layout {
    pub(crate) delimiter: u8,
    pub(crate) width: usize,
    pub(crate) header: Option<Vec<String>>,
    /// Data starts on this line or after it.
    pub(crate) first_line: usize,
}

impl Layout {
    pub(crate) fn of(text: &str) -> Self {
        let sample = Sample::best_split(text);
        let Sample { delimiter, width, ref rows } = sample;
        let Some(first) = sample.first_data_row() else {
            // Nothing but words: the first row names the columns.
            let header = rows.iter().find(|row| !row.is_comment);
            let first_line = header.map_or(1, |row| row.line + 1);
            let width = header.map_or(width, |row| row.cells.len());
            return Self {
                delimiter,
                width,
                header: header.map(|row| row.cells.clone()),
                first_line,
            };
        };
        let above = &rows[..first];
        if let Some(at) = sample.header_row(first) {
            let units = above.get(at + 1).filter(|row| is_units(row));
            let first_line = units.unwrap_or(&above[at]).line + 1;
            let mut header = above[at].cells.clone();
            header.resize(header.len().max(width), String::new());
            return Self { delimiter, width: header.len(), header: Some(header), first_line };
        }
        let names = |row: &Row| {
            let mut cells = row.cells.clone();
            cells[0] = cells[0].trim_start_matches(['#', ' ']).to_owned();
            if delimiter == b' ' && cells[0].is_empty() {
                cells.remove(0);
            }
            (cells.len() == width).then_some(cells)
        };
        let header = above.iter().rev().filter(|row| row.is_comment).find_map(names);
        // Short or missing rows at the top are data too, not a title.
        let is_data = |row: &&Row| !row.is_comment && !row.cells.iter().any(|cell| is_word(cell));
        let first_line = above.iter().rev().take_while(is_data).last().unwrap_or(&rows[first]).line;
        Self { delimiter, width, header, first_line }
    }
}

/// Such as `s,m` or `[s],[m]`, below the names.
fn is_units(row: &Row) -> bool {
    const UNITS: [&str; 18] = [
        "-", "%", "s", "ms", "us", "min", "h", "m", "cm", "mm", "V", "mV", "A", "N", "K", "kg",
        "Pa", "ppm",
    ];
    let is_unit = |cell: &str| {
        cell.starts_with(['[', '(', '°', 'µ']) || cell.split('/').all(|part| UNITS.contains(&part))
    };
    let mut filled = row.cells.iter().filter(|cell| !cell.is_empty()).peekable();
    filled.peek().is_some() && filled.all(|cell| is_unit(cell))
}

/// Such as `#DIV/0!`, `12 kg` or `about 3.5` atop a single column: a bad value, not its name.
fn is_spoiled_value(row: &Row) -> bool {
    let has_fraction = |word: &str| word.contains(['.', ',']) && is_number(word);
    matches!(&row.cells[..], [cell] if cell.starts_with(|c: char| c == '#' || c.is_numeric()) || cell.split(' ').any(has_fraction))
}

/// The top of the text, split by one delimiter.
struct Sample {
    delimiter: u8,
    /// The commonest number of cells in a row with a value.
    width: usize,
    rows: Vec<Row>,
}

impl Sample {
    fn new(text: &str, delimiter: u8) -> Self {
        let mut records = Records::new(text, delimiter);
        let (mut rows, mut counted) = (Vec::new(), 0);
        while counted < SAMPLED_ROWS && rows.len() < 100 * SAMPLED_ROWS && records.advance() {
            let cells: Vec<_> =
                records.cells().take(crate::MAX_COLUMNS + 1).map(str::to_owned).collect();
            let is_comment = records.is_comment();
            counted += usize::from(!is_comment && !cells.iter().all(|cell| is_missing(cell)));
            rows.push(Row { line: records.line, cells, is_comment });
        }
        let widths: Vec<_> =
            rows.iter().filter(|row| row.has_value()).map(|row| row.cells.len()).collect();
        let votes = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let width = widths.iter().rev().copied().max_by_key(|&width| votes(width)).unwrap_or(1);
        Self { delimiter, width, rows }
    }

    /// The split that leaves the least text outside numbers and times. Field counts alone cannot
    /// decide, since `0;1,5` divides as evenly at its comma as at its semicolon.
    fn best_split(text: &str) -> Self {
        let splits = [b'\t', b';', b'|', b',', b' '].map(|delimiter| Self::new(text, delimiter));
        let single = Self::new(text, NO_DELIMITER);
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

    /// Whether the line above the data splits as the data does. Spaces do not count: titles have them.
    fn has_delimited_names(&self) -> bool {
        let is_named = |first: usize| {
            let is_above = |at: usize| self.rows[at].line + 1 == self.rows[first].line;
            self.header_row(first).is_some_and(|at| is_above(at) && !self.rows[at].has_value())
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

    /// The cells of `row` that stand in columns made mostly of values.
    fn value_cells<'a>(row: &'a Row, columns: &'a [bool]) -> impl Iterator<Item = &'a String> {
        row.cells
            .iter()
            .zip(columns)
            .filter_map(|(cell, &holds_values)| holds_values.then_some(cell))
    }

    fn value_columns(&self) -> Vec<bool> {
        let rows: Vec<_> = self
            .rows
            .iter()
            .filter(|row| row.cells.len() == self.width && row.has_value())
            .collect();
        let count = |column: usize, test: fn(&str) -> bool| {
            rows.iter().filter(|row| test(&row.cells[column])).count()
        };
        (0..self.width)
            .map(|column| count(column, is_value) >= count(column, is_word).max(1))
            .collect()
    }

    fn first_data_row(&self) -> Option<usize> {
        let columns = self.value_columns();
        // pandas names unnamed columns 0, 1, …, after an empty name for its index.
        let is_numbering = |row: &Row| {
            row.line == 1
                && row.cells[0].is_empty()
                && row.cells[1..].iter().zip(0..).all(|(cell, i)| cell.parse() == Ok(i))
        };
        self.rows.iter().position(|row| {
            row.cells.len() == self.width
                && row.has_value()
                && !is_numbering(row)
                && !Self::value_cells(row, &columns).any(|cell| is_word(cell))
        })
    }

    /// The nearest row of names above the data. Failing that, names may be partly numbers.
    fn header_row(&self, first: usize) -> Option<usize> {
        let columns = self.value_columns();
        let fits = |row: &Row| {
            let named =
                row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            // A wider header directly above is kept, so that the short rows are reported.
            let is_wider = row.cells.len() > self.width
                && self.delimiter != b' '
                && row.line + 1 == self.rows[first].line;
            let fits = row.cells.len() == self.width || named == self.width || is_wider;
            let is_unfinished =
                named > 1 && named + 1 == self.width && row.line + 1 == self.rows[first].line;
            !row.is_comment && (fits || is_unfinished && self.ends_in_delimiter())
        };
        let is_names = |row: &Row| {
            row.cells.iter().any(|cell| is_word(cell))
                && !Self::value_cells(row, &columns).any(|cell| is_value(cell))
        };
        let above = &self.rows[..first];
        let nearest = |end: usize| above[..end].iter().rposition(|row| fits(row) && is_names(row));
        match nearest(first) {
            Some(at) if is_units(&above[at]) || is_spoiled_value(&above[at]) => Some(
                nearest(at).filter(|&names| above[names].line + 1 == above[at].line).unwrap_or(at),
            ),
            Some(at) => Some(at),
            None => above.iter().rposition(|row| fits(row) && row.has_value()),
        }
    }

    fn ends_in_delimiter(&self) -> bool {
        self.rows
            .iter()
            .filter(|row| row.has_value())
            .all(|row| row.cells.last().is_some_and(String::is_empty))
    }
}
