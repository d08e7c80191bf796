//! Generated tables with holes, text, states and odd types, and the ways in which people save them.

use proptest::{collection::vec, option::weighted, prelude::*, sample::select};

/// Past 2⁵³, as nanosecond clocks and byte counters are.
pub(crate) const LARGE: i128 = 1_700_000_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Hundredths, which wander.
    Level,
    /// Hundredths, most of them 0.
    Rain,
    Count,
    State,
    /// Counts from `LARGE`.
    Counter,
}

#[derive(Clone, Debug)]
pub(crate) enum Column {
    /// In units of the last digit.
    Numbers(Kind, Vec<Option<i64>>),
    Text(Vec<&'static str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Clock {
    None,
    Seconds,
    Dates,
    Nanoseconds,
}

#[derive(Clone, Debug)]
pub(crate) struct Log {
    pub(crate) clock: Clock,
    /// Ascending, for each row.
    pub(crate) ticks: Vec<i64>,
    pub(crate) columns: Vec<Column>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Saved {
    Plain,
    /// With decimal commas.
    Semicolons,
    /// In UTF-16, with carriage returns.
    Tabs,
    /// With a title, a footer, and `NA` for a hole.
    Report,
}

fn numbers(rows: usize) -> impl Strategy<Value = Column> {
    let kinds = select(&[Kind::Level, Kind::Rain, Kind::Count, Kind::State, Kind::Counter][..]);
    let steps = select(&[1.0 - 1e-9, 0.9, 0.3][..])
        .prop_flat_map(move |share| vec(weighted(share, -40..60i64), rows));
    (kinds, steps, 0..rows).prop_map(|(kind, mut steps, sure)| {
        steps[sure].get_or_insert(7);
        let mut sum = 0;
        let value = |step: &Option<i64>| {
            let step = (*step)?;
            sum += step;
            Some(match kind {
                Kind::Rain => (step - 45).max(0),
                Kind::State => i64::from(sum % 400 > 200),
                _ => sum,
            })
        };
        Column::Numbers(kind, steps.iter().map(value).collect())
    })
}

fn text(rows: usize) -> impl Strategy<Value = Column> {
    let cells =
        ["ok", "", "a, b", "say \"when\"", "x;y", "Größe", " padded ", "NA", "-RA", "two\nlines"];
    vec(select(cells.to_vec()), rows).prop_map(|mut cells| {
        cells[0] = "ok";
        Column::Text(cells)
    })
}

pub(crate) fn logs() -> impl Strategy<Value = Log> {
    let clocks = select(&[Clock::None, Clock::Seconds, Clock::Dates, Clock::Nanoseconds][..]);
    (clocks, 6..70usize).prop_flat_map(|(clock, rows)| {
        let steps = vec(prop_oneof![4 => Just(1), 1 => 2..20i64], rows);
        let others = vec(prop_oneof![3 => numbers(rows), 1 => text(rows)], 1..4);
        (steps, numbers(rows), others).prop_map(move |(steps, first, others)| {
            let mut ticks = steps;
            for row in 0..rows {
                let last = row.checked_sub(1).map_or(0, |last| ticks[last]);
                ticks[row] = if clock == Clock::None { row as i64 } else { last + ticks[row] };
            }
            let mut columns = [vec![first], others].concat();
            // Without a time, an empty last row cannot be told from a spreadsheet's padding.
            if let Column::Numbers(_, values) = &mut columns[0] {
                values[0].get_or_insert(0);
                values[rows - 1].get_or_insert(0);
            }
            Log { clock, ticks, columns }
        })
    })
}

pub(crate) fn ways() -> impl Strategy<Value = Saved> {
    select(&[Saved::Plain, Saved::Semicolons, Saved::Tabs, Saved::Report][..])
}

impl Kind {
    /// How many units of the last digit make 1.
    pub(crate) fn units(self) -> f64 {
        if matches!(self, Self::Level | Self::Rain) { 100.0 } else { 1.0 }
    }

    fn write(self, units: i64) -> String {
        match self {
            Self::Counter => (LARGE + i128::from(units)).to_string(),
            _ => (units as f64 / self.units()).to_string(),
        }
    }

    /// In units of the last digit; `None` for a hole.
    #[track_caller]
    pub(crate) fn read(self, cell: &str) -> Option<f64> {
        (!cell.is_empty()).then(|| match self {
            Self::Level | Self::Rain => cell.parse::<f64>().expect(cell) * self.units(),
            Self::Count | Self::State => cell.parse::<i64>().expect(cell) as f64,
            Self::Counter => (cell.parse::<i128>().expect(cell) - LARGE) as f64,
        })
    }
}

impl Log {
    pub(crate) fn name(column: usize) -> String {
        format!("probe_{}", ["a", "b", "c", "d"][column])
    }

    pub(crate) fn time(&self, row: usize) -> Option<String> {
        let tick = self.ticks[row];
        match self.clock {
            Clock::None => None,
            Clock::Seconds => Some(tick.to_string()),
            Clock::Dates => Some(format!("2024-03-10 {:02}:{:02}:00", tick / 60, tick % 60)),
            Clock::Nanoseconds => Some((LARGE + i128::from(tick)).to_string()),
        }
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let time = self.time(0).map(|_| "time".into());
        time.into_iter().chain((0..self.columns.len()).map(Self::name)).collect()
    }

    pub(crate) fn saved(&self, way: Saved) -> Vec<u8> {
        let cell = |column: &Column, row: usize| match (column, way) {
            (Column::Text(cells), _) => format!("\"{}\"", cells[row].replace('"', "\"\"")),
            (Column::Numbers(_, values), Saved::Report) if values[row].is_none() => "NA".into(),
            (Column::Numbers(kind, values), _) => {
                let text = values[row].map(|units| kind.write(units)).unwrap_or_default();
                if let Saved::Semicolons = way { text.replace('.', ",") } else { text }
            }
        };
        let row = |row: usize| {
            self.time(row)
                .into_iter()
                .chain(self.columns.iter().map(|own| cell(own, row)))
                .collect()
        };
        let rows = std::iter::once(self.names()).chain((0..self.ticks.len()).map(row));
        let joined = |delimiter, end| -> String {
            rows.map(|cells: Vec<String>| cells.join(delimiter) + end).collect()
        };
        match way {
            Saved::Plain => joined(",", "\n").into(),
            Saved::Semicolons => joined(";", "\n").into(),
            Saved::Tabs => {
                let text = format!("\u{feff}{}", joined("\t", "\r\n"));
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Saved::Report => format!("Tank four\n\n{}\nEnd of report\n", joined(",", "\n")).into(),
        }
    }
}
