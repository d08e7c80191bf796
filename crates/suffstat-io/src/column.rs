//! Named columns, written as CSV.

use std::fmt::Write as _;
use std::io::Write;

use crate::Cause;
use crate::number::is_number;

/// A spreadsheet would run text that starts so. It is written after a `'`, which reading removes.
pub(crate) const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// One column for [`Outputs::csv`](crate::Outputs::csv).
#[derive(Debug, Clone)]
pub struct Column<'a> {
    name: &'a str,
    cells: Cells<'a>,
}

#[derive(Debug, Clone)]
enum Cells<'a> {
    Numbers(&'a [f64]),
    Text(Vec<&'a str>),
}

impl<'a> Column<'a> {
    /// Numbers in the fewest digits that read back exactly. NaN is an empty cell.
    pub fn numbers(name: &'a str, values: &'a [f64]) -> Self {
        Self { name, cells: Cells::Numbers(values) }
    }

    /// Text, quoted where needed. What a spreadsheet would run as a formula gets a leading `'`.
    pub fn text(name: &'a str, cells: impl IntoIterator<Item = &'a str>) -> Self {
        Self { name, cells: Cells::Text(cells.into_iter().collect()) }
    }

    fn rows(&self) -> usize {
        match &self.cells {
            Cells::Numbers(values) => values.len(),
            Cells::Text(cells) => cells.len(),
        }
    }
}

pub(crate) fn encode_csv(sink: impl Write, columns: &[Column]) -> Result<(), Cause> {
    let rows = columns.first().map_or(0, Column::rows);
    if let Some(odd) = columns.iter().find(|column| column.rows() != rows) {
        let (name, found) = (odd.name, odd.rows());
        return Err(Cause::Unwritable(format!("column {name:?} has {found} rows, not {rows}")));
    }
    let mut writer = csv::WriterBuilder::new().comment(Some(b'#')).from_writer(sink);
    let mut cell = String::new();
    for row in std::iter::once(None).chain((0..rows).map(Some)) {
        for column in columns {
            cell.clear();
            match (row, &column.cells) {
                (None, _) => push_text(&mut cell, column.name),
                (Some(row), Cells::Text(cells)) => push_text(&mut cell, cells[row]),
                (Some(row), Cells::Numbers(values)) => {
                    push_number(&mut cell, values[row]).map_err(Cause::unwritable)?
                }
            }
            writer.write_field(&cell).map_err(Cause::unwritable)?;
        }
        writer.write_record(None::<&[u8]>).map_err(Cause::unwritable)?;
    }
    Ok(writer.flush()?)
}

fn push_text(cell: &mut String, text: &str) {
    if text.trim_start().starts_with(FORMULA_STARTS) && !is_number(text) {
        cell.push('\'');
    }
    cell.push_str(text);
}

fn push_number(cell: &mut String, value: f64) -> std::fmt::Result {
    if value.is_nan() {
        Ok(())
    } else if value == 0.0 || (1e-5..1e21).contains(&value.abs()) {
        write!(cell, "{value}")
    } else {
        write!(cell, "{value:e}")
    }
}
