//! Ways of writing a time that can be reproduced letter for letter from a count of ticks.

use jiff::{
    Timestamp,
    civil::{Time, date},
    fmt::strtime,
    tz::Offset,
};

/// These lists are part of the `.suff` format.
const DATES: [&str; 10] = [
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%Y/%m/%d",
    "%-m/%-d/%Y",
    "%-d/%-m/%Y",
    "%d-%m-%Y",
    "%m/%d/%y",
    "",
];
const CLOCKS: [&str; 16] = [
    "",
    " %H:%M",
    " %H:%M:%S",
    " %-H:%M",
    " %I:%M:%S %p",
    " %-I:%M:%S %p",
    "T%H:%M",
    "T%H:%M:%S",
    " %H:%M:%S%.3f",
    " %H:%M:%S%.6f",
    " %H:%M:%S%.9f",
    " %H:%M:%S%.f",
    "T%H:%M:%S%.3f",
    "T%H:%M:%S%.6f",
    "T%H:%M:%S%.9f",
    "T%H:%M:%S%.f",
];
/// The clocks from this one on tick in nanoseconds, and the others in seconds.
const FIRST_FINE: usize = 8;
/// The patterns from this one on are numbers: three ways with the last zeros, for each count of decimals.
const FIRST_NUMBER: u8 = 160;
const MAX_DECIMALS: u8 = 18;
/// The texts on which patterns are compared.
const TRIAL: usize = 24;

pub(super) struct Pattern {
    pub(super) number: u8,
    format: String,
}

impl Pattern {
    pub(super) fn new(number: u8) -> Option<Self> {
        let date = DATES.get(usize::from(number) / CLOCKS.len()).unwrap_or(&"");
        let format =
            format!("{date}{}", CLOCKS[usize::from(number) % CLOCKS.len()]).trim_start().to_owned();
        (number < FIRST_NUMBER + 3 * (MAX_DECIMALS + 1)).then_some(Self { number, format })
    }

    /// The one that reproduces most of the texts, if that is over half of them.
    pub(super) fn of(texts: &[&str]) -> Option<Self> {
        let tried: Vec<&str> = texts
            .iter()
            .step_by(texts.len() / TRIAL + 1)
            .chain(texts.iter().skip(1).take(TRIAL / 3))
            .copied()
            .collect();
        let probes = [tried.first()?, tried[tried.len() / 2..].first()?];
        let patterns = (0..=u8::MAX).filter_map(Self::new);
        let patterns =
            patterns.filter(|own| probes.iter().any(|text| own.exact_ticks(text).is_some()));
        let scored = patterns.map(|pattern| {
            (tried.iter().filter(|text| pattern.exact_ticks(text).is_some()).count(), pattern)
        });
        scored
            .min_by_key(|(count, _)| tried.len() - count)
            .filter(|(count, _)| 2 * count > tried.len())
            .map(|(_, pattern)| pattern)
    }

    fn decimals(&self) -> Option<usize> {
        self.number.checked_sub(FIRST_NUMBER).map(|number| usize::from(number / 3))
    }

    pub(super) fn nanoseconds_per_tick(&self) -> i128 {
        if usize::from(self.number) % CLOCKS.len() >= FIRST_FINE { 1 } else { 1_000_000_000 }
    }

    fn has_date(&self) -> bool {
        self.decimals().is_none() && self.format.contains('m')
    }

    fn ticks(&self, text: &str) -> Option<i64> {
        if let Some(decimals) = self.decimals() {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            return format!("{whole}{fraction:0<decimals$}").parse().ok();
        }
        let parts = strtime::parse(&self.format, text).ok()?;
        let day = if self.has_date() { parts.to_date().ok()? } else { date(1970, 1, 1) };
        let instant = Offset::UTC
            .to_timestamp(day.to_datetime(parts.to_time().unwrap_or(Time::midnight())))
            .ok()?;
        (instant.as_nanosecond() / self.nanoseconds_per_tick()).try_into().ok()
    }

    /// Its ticks, if they give this very text back.
    pub(super) fn exact_ticks(&self, text: &str) -> Option<i64> {
        self.ticks(text).filter(|&ticks| self.text(ticks).is_some_and(|back| back == text))
    }

    pub(super) fn text(&self, ticks: i64) -> Option<String> {
        let Some(decimals) = self.decimals() else {
            let instant =
                Timestamp::from_nanosecond(i128::from(ticks) * self.nanoseconds_per_tick()).ok()?;
            return strtime::format(&self.format, Offset::UTC.to_datetime(instant)).ok();
        };
        let digits = format!("{:0>1$}", ticks.unsigned_abs(), decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        let fraction = match ((self.number - FIRST_NUMBER) % 3, fraction.trim_end_matches('0')) {
            (0, _) => fraction,
            (2, "") => "0",
            (_, trimmed) => trimmed,
        };
        let [sign, point] =
            [if ticks < 0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." }];
        Some(format!("{sign}{whole}{point}{fraction}"))
    }
}
