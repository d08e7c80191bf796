//! Options that have one value for all columns, one for each, or one for some by name.

use std::str::FromStr;

use suffstat_io::Signal;

use crate::{
    checks::{Range, in_range},
    error::{Error, Result, usage},
    message::{Message, Setting, message},
};

/// The greatest error of a column. It parses from `0.5` or `1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bound {
    /// In the column's units.
    Absolute(f64),
    /// As a share of the distance from its least value to its greatest: 0.01 is 1%.
    Share(f64),
}

impl FromStr for Bound {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.strip_suffix('%') {
            Some(percent) => Self::Share(percent.trim_end().parse::<f64>()? / 100.0),
            None => Self::Absolute(text.parse()?),
        })
    }
}

/// Values for a signal's channels. It parses from `1`, `1,2`, `temp=1,co2=2` or `1,co2=2`.
#[derive(Clone, Debug, PartialEq)]
pub struct PerColumn<T> {
    /// One for each channel in order, or one for all that are not named.
    pub listed: Vec<T>,
    /// By a column's name, in any letter case.
    pub named: Vec<(String, T)>,
}

impl<T> Default for PerColumn<T> {
    fn default() -> Self {
        Self { listed: Vec::new(), named: Vec::new() }
    }
}

impl<T> From<T> for PerColumn<T> {
    fn from(value: T) -> Self {
        Self { listed: vec![value], named: Vec::new() }
    }
}

impl<T: FromStr> FromStr for PerColumn<T> {
    type Err = Error;

    /// A name may hold commas: it runs from the end of the last value.
    fn from_str(text: &str) -> Result<Self> {
        let (mut parsed, mut start) = (Self::default(), 0);
        for end in text.match_indices(',').map(|found| found.0).chain([text.len()]) {
            let entry = &text[start..end];
            let (name, value) =
                entry.rsplit_once('=').map_or((None, entry), |(name, own)| (Some(name), own));
            match (name, value.trim().parse()) {
                (Some(name), Ok(value)) => parsed.named.push((name.trim().into(), value)),
                (None, Ok(value)) => parsed.listed.push(value),
                (None, Err(_)) if end < text.len() => continue,
                (_, Err(_)) => {
                    return Err(usage![format!("{entry:?} is neither a value nor NAME=VALUE")]);
                }
            }
            start = end + 1;
        }
        Ok(parsed)
    }
}

impl<T: Copy> PerColumn<T> {
    /// Whether nothing was given.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.named.is_empty()
    }

    /// Adds the values of another.
    pub fn extend(&mut self, other: &Self) {
        self.listed.extend(&other.listed);
        self.named.extend_from_slice(&other.named);
    }

    /// One for each of the `channels`, if it was given. A common one is not for clocks and counters. Those named for columns of `signal`'s text are not used.
    fn resolved(
        &self,
        setting: Setting,
        channels: &[String],
        signal: Option<&Signal>,
    ) -> Result<Vec<Option<T>>> {
        let mut values = match self.listed[..] {
            [] => vec![None; channels.len()],
            [common] => {
                let is_clock =
                    |channel: usize| signal.is_some_and(|signal| signal.clocks()[channel]);
                (0..channels.len()).map(|channel| (!is_clock(channel)).then_some(common)).collect()
            }
            _ if self.listed.len() == channels.len() => {
                self.listed.iter().copied().map(Some).collect()
            }
            _ => {
                let found = self.listed.len();
                return Err(usage![
                    setting,
                    format!(" takes one value, or one for each of {channels:?}, not {found}")
                ]);
            }
        };
        for (name, value) in &self.named {
            let is_exact = channels.contains(name);
            let is_it = |other: &str| {
                if is_exact { other == name } else { other.to_lowercase() == name.to_lowercase() }
            };
            let is_text =
                signal.is_some_and(|signal| signal.texts().iter().any(|own| is_it(own.name())));
            if !is_text && !channels.iter().any(|channel| is_it(channel)) {
                return Err(usage![
                    setting,
                    format!(" names {name:?}, but the columns of numbers are {channels:?}")
                ]);
            }
            let own = values.iter_mut().zip(channels).filter(|(_, channel)| is_it(channel));
            own.for_each(|(own, _)| *own = Some(*value));
        }
        Ok(values)
    }
}

impl PerColumn<Bound> {
    /// In each channel's units; 0 for any that is left out. `span` gives a channel's range.
    pub(super) fn bounds(
        &self,
        channels: &[String],
        signal: Option<&Signal>,
        span: impl Fn(usize) -> Result<f64>,
        notes: &mut Vec<Message>,
    ) -> Result<Vec<f64>> {
        let given = self.resolved(Setting::MaxError, channels, signal)?;
        let exact: Vec<_> =
            channels.iter().zip(&given).filter(|own| own.1.is_none()).map(|own| own.0).collect();
        if !exact.is_empty() {
            let why = if self.listed.is_empty() { "" } else { " count the time or the rows, and" };
            notes.push(message![
                format!("{exact:?}{why} are kept exactly, unless "),
                Setting::MaxError,
                " names them"
            ]);
        }
        let bound = |(channel, bound): (usize, Option<Bound>)| {
            let (Bound::Absolute(size) | Bound::Share(size)) =
                bound.unwrap_or(Bound::Absolute(0.0));
            in_range(&[(Setting::MaxError, Some(size), Range::NonNegative)])?;
            Ok(if let Some(Bound::Share(share)) = bound { share * span(channel)? } else { size })
        };
        given.into_iter().enumerate().map(bound).collect()
    }
}

impl PerColumn<f64> {
    pub(super) fn periods(
        &self,
        channels: &[String],
        signal: Option<&Signal>,
    ) -> Result<Vec<Option<f64>>> {
        if !self.listed.is_empty() && channels.len() > 1 && signal.is_some() {
            let example = format!("{}={}", channels[0], self.listed[0]);
            return Err(usage![
                Setting::Period,
                format!(" must say which of {channels:?} comes round, as in {example}")
            ]);
        }
        let periods = self.resolved(Setting::Period, channels, signal)?;
        periods
            .iter()
            .try_for_each(|&period| in_range(&[(Setting::Period, period, Range::Positive)]))?;
        Ok(periods)
    }
}
