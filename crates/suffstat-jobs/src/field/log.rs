//! What a signal's table was like, so that it can be given back whole.

use serde::{Deserialize, Serialize};
use suffstat::mrf::Kind;
use suffstat_io::{Column, Role, Signal};

use crate::files::distinct_name;

/// Each list of cells is in the order of the samples.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Log {
    pub(super) channels: Vec<String>,
    /// What is added to each channel, in decimal digits. Empty if nothing is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<String>,
    /// The roles of the table's columns in order. Empty if it is any time, and then the channels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    columns: Vec<Role>,
    /// The columns that are neither the time axis nor channels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<Written>,
    pub(super) time: Option<Written>,
    /// The first sample after the clock was set back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) first_fold: Option<usize>,
    /// Each sample's data row, if that is not simply its index.
    pub(super) rows: Option<Vec<usize>>,
}

/// A column as it was written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Written {
    pub(super) name: String,
    pub(super) texts: Vec<String>,
}

/// One column of a restored table, in the order of its rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RestoredColumn {
    /// Its name in the input.
    pub name: String,
    /// What it was to the signal.
    pub role: Role,
    /// A channel's values. Whole numbers past 2⁵³ are rounded here, and exact in `cells`.
    pub values: Option<Vec<f64>>,
    /// Its cells, unless `values` hold them exactly.
    pub cells: Option<Vec<String>>,
    /// Whether it is a channel of whole numbers.
    pub is_whole: bool,
}

impl RestoredColumn {
    pub(super) fn of_cells(name: &str, role: Role, cells: Vec<String>) -> Self {
        Self { name: name.into(), role, values: None, cells: Some(cells), is_whole: false }
    }

    /// `values` count from `origin`.
    pub(super) fn of_values(name: &str, values: Vec<f64>, is_whole: bool, origin: i128) -> Self {
        let exactly = |value: &f64| match value.is_nan() {
            true => String::new(),
            false => origin.saturating_add(value.round() as i128).to_string(),
        };
        let cells = (origin != 0).then(|| values.iter().map(exactly).collect());
        let values = if origin == 0 {
            values
        } else {
            values.iter().map(|value| origin as f64 + value).collect()
        };
        Self { name: name.into(), role: Role::Number, values: Some(values), cells, is_whole }
    }

    /// `fractions` writes the values of a channel that is not whole.
    pub(super) fn column<'a>(
        &'a self,
        name: &'a str,
        fractions: fn(&'a str, &'a [f64]) -> Column<'a>,
    ) -> Column<'a> {
        let values = self.values.as_deref().unwrap_or_default();
        match self.cells.as_ref().map(|cells| cells.iter().map(String::as_str)) {
            Some(cells) if self.role == Role::Label => Column::text(name, cells),
            Some(cells) => Column::written(name, cells),
            None if self.is_whole => Column::wholes(name, values),
            None => fractions(name, values),
        }
    }
}

/// The roles of the columns that are neither the time axis nor channels.
pub(super) fn other_roles(roles: impl Iterator<Item = Role>) -> impl Iterator<Item = Role> {
    roles.filter(|role| !matches!(role, Role::Time | Role::Number))
}

/// The columns that are kept as text, without the parts of the time.
pub(super) fn text_names(signal: &Signal) -> impl Iterator<Item = &str> {
    let roles = other_roles(signal.columns().iter().map(|column| column.0));
    signal
        .texts()
        .iter()
        .zip(roles)
        .filter(|(_, role)| *role != Role::TimePart)
        .map(|(own, _)| own.name())
}

impl Log {
    pub(super) fn of(signal: &Signal) -> Self {
        let rows = || (0..).map_while(|sample| signal.row_of_sample(sample));
        let written = |name: &str, texts: &mut dyn Iterator<Item = &str>| Written {
            name: name.into(),
            texts: texts.map(String::from).collect(),
        };
        let has_origins = signal.origins().iter().any(|&origin| origin != 0);
        let mut log = Self {
            channels: signal.channel_names().to_vec(),
            origins: signal.origins().iter().filter(|_| has_origins).map(i128::to_string).collect(),
            columns: Vec::new(),
            others: signal
                .texts()
                .iter()
                .map(|own| written(own.name(), &mut own.cells()))
                .collect(),
            time: signal.time().map(|time| written(time.name(), &mut time.texts())),
            first_fold: signal.time().and_then(|time| time.first_fold()),
            rows: rows().enumerate().any(|(sample, row)| sample != row).then(|| rows().collect()),
        };
        let roles: Vec<Role> = signal.columns().iter().map(|column| column.0).collect();
        log.columns = if roles == log.roles() { Vec::new() } else { roles };
        log
    }

    /// For samples that no table came with.
    pub(super) fn plain(channels: Vec<String>, time: Option<Written>) -> Self {
        Self { channels, time, ..Self::default() }
    }

    /// Its time and channels alone, for figures other than its values.
    pub(super) fn of_figures(&self) -> Self {
        Self { rows: self.rows.clone(), ..Self::plain(self.channels.clone(), self.time.clone()) }
    }

    /// Whether a stored one suits so many channels and samples.
    pub(super) fn fits(&self, channel_count: usize, sample_count: usize) -> bool {
        let (roles, written) = (self.roles(), self.others.iter().chain(&self.time));
        let count = |wanted| roles.iter().filter(|&&role| role == wanted).count();
        let mut lengths =
            written.map(|own| own.texts.len()).chain(self.rows.as_ref().map(Vec::len));
        [self.channels.len(), count(Role::Number)] == [channel_count; 2]
            && [0, channel_count].contains(&self.origins.len())
            && self.origins.iter().all(|origin| origin.parse::<i128>().is_ok())
            && count(Role::Time) <= usize::from(self.time.is_some())
            && other_roles(roles.iter().copied()).count() == self.others.len()
            && lengths.all(|length| length == sample_count)
    }

    fn roles(&self) -> Vec<Role> {
        let usual =
            self.time.iter().map(|_| Role::Time).chain(self.channels.iter().map(|_| Role::Number));
        if self.columns.is_empty() { usual.collect() } else { self.columns.clone() }
    }

    pub(super) fn origin(&self, channel: usize) -> i128 {
        self.origins.get(channel).and_then(|origin| origin.parse().ok()).unwrap_or(0)
    }

    /// The columns of text, and the channels that count from an origin.
    pub(super) fn beyond_doubles(&self) -> Vec<&str> {
        let texts =
            self.others(&[]).zip(&self.others).filter(|(own, _)| own.role != Role::TimePart);
        let large =
            self.channels.iter().enumerate().filter(|&(channel, _)| self.origin(channel) != 0);
        texts.map(|(_, own)| &*own.name).chain(large.map(|(_, name)| &**name)).collect()
    }

    /// Whether a channel or a column of text has this name, and not merely a number.
    pub(super) fn has_column(&self, name: &str) -> bool {
        let texts = self.others(&[]).filter(|own| own.role != Role::TimePart).map(|own| own.name);
        name.parse::<usize>().is_err() && texts.chain(self.channels.clone()).any(|own| own == name)
    }

    /// Those of its time and its other columns.
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.time.iter().chain(&self.others).flat_map(|own| &own.texts).map(String::as_str)
    }

    pub(super) fn row_of(&self, sample: usize) -> usize {
        self.rows.as_ref().map_or(sample, |rows| rows[sample])
    }

    /// The time axis at these samples.
    pub(super) fn times(&self, samples: &[usize]) -> Option<RestoredColumn> {
        Some(self.time.as_ref()?.at(Role::Time, samples))
    }

    /// The other columns at these samples.
    pub(super) fn others(&self, samples: &[usize]) -> impl Iterator<Item = RestoredColumn> {
        self.others
            .iter()
            .zip(other_roles(self.roles().into_iter()))
            .map(|(own, role)| own.at(role, samples))
    }

    /// The table's columns at these samples, given each channel's values there. `kinds` may be empty.
    pub(super) fn table(
        &self,
        samples: &[usize],
        channels: Vec<Vec<f64>>,
        kinds: &[Kind],
    ) -> Vec<RestoredColumn> {
        let mut channels =
            self.channels.iter().zip(channels).enumerate().map(|(place, (name, values))| {
                let is_whole = kinds.get(place).is_some_and(|kind| kind.is_whole);
                RestoredColumn::of_values(name, values, is_whole, self.origin(place))
            });
        let mut others = self.others(samples);
        let column = |role| match role {
            Role::Time => self.times(samples),
            Role::Number => channels.next(),
            _ => others.next(),
        };
        self.roles().into_iter().filter_map(column).collect()
    }
}

impl Written {
    fn at(&self, role: Role, samples: &[usize]) -> RestoredColumn {
        RestoredColumn::of_cells(
            &self.name,
            role,
            samples.iter().map(|&own| self.texts[own].clone()).collect(),
        )
    }
}

/// The columns' names as a header that reads back, beside those `taken`.
///
/// A column without a name is called by its number, which would read back as a row unless the time has a name.
pub(super) fn headings(columns: &[RestoredColumn], taken: &[&str]) -> Vec<String> {
    let is_numeral = |name: &str| name.parse::<f64>().is_ok();
    let channel_count = columns.iter().filter(|own| own.role == Role::Number).count();
    let has_named_time = columns
        .iter()
        .any(|own| matches!(own.role, Role::Time | Role::TimePart) && !is_numeral(&own.name));
    let mut names: Vec<String> = taken.iter().map(|&name| name.into()).collect();
    for RestoredColumn { name, role, .. } in columns {
        let name = match role {
            _ if !is_numeral(name) => name.clone(),
            Role::Time => "time".into(),
            Role::Number if channel_count == 1 => "value".into(),
            Role::Number if has_named_time => name.clone(),
            Role::Number => format!("value{name}"),
            // As pandas writes its index.
            _ if name == "0"
                && names.is_empty()
                && !columns[1..].iter().all(|own| is_numeral(&own.name)) =>
            {
                String::new()
            }
            _ => format!("text{name}"),
        };
        names.push(distinct_name(&name, &names));
    }
    names.split_off(taken.len())
}
