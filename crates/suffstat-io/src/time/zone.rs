//! Time zones, as far as the differences between times need them.

use crate::number::is_digits;

/// Summer times that are not named by putting `DT` for `ST`, with their standard times.
const SUMMER_TIMES: [(&str, &str); 5] =
    [("BST", "UTC"), ("WEST", "WET"), ("CEST", "CET"), ("EEST", "EET"), ("MESZ", "MEZ")];

/// Letters such as `CST` mean different offsets in different countries, so they are not converted
/// to UTC. Only the hour between summer and standard time is.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Zone<'a> {
    letters: &'a str,
    offset_seconds: i32,
}

impl<'a> Zone<'a> {
    /// Capital letters, an offset such as `+01:00`, `-0500` or `+01`, or both, as in `GMT-7`.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (letters, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        if letters != "z" && (letters.len() > 5 || !letters.bytes().all(|b| b.is_ascii_uppercase()))
        {
            return None;
        }
        let Some(digits) = offset.get(1..) else {
            return Some(Self { letters, offset_seconds: 0 });
        };
        let (hours, minutes) = match digits.split_once(':') {
            Some(fields) => fields,
            None if digits.len() == 4 => digits.split_at_checked(2)?,
            None => (digits, "0"),
        };
        let number =
            |text: &str, limit| text.parse().ok().filter(|&n: &i32| is_digits(text) && n < limit);
        let seconds = 3600 * number(hours, 24)? + 60 * number(minutes, 60)?;
        Some(Self {
            letters: "UTC",
            offset_seconds: if offset.starts_with('-') { -seconds } else { seconds },
        })
    }

    pub(crate) fn ahead_of_utc(offset_seconds: i32) -> Self {
        Self { letters: "UTC", offset_seconds }
    }

    /// The name of its standard time, and the seconds by which it is ahead of that.
    pub(crate) fn standard(self) -> (std::borrow::Cow<'a, str>, i32) {
        if ["Z", "z", "UT", "UTC", "GMT"].contains(&self.letters) {
            return ("UTC".into(), self.offset_seconds);
        }
        let listed = SUMMER_TIMES.iter().find(|(summer, _)| *summer == self.letters);
        match (listed, self.letters.strip_suffix("DT")) {
            (Some(&(_, standard)), _) => (standard.into(), 3600),
            (None, Some(region)) => (format!("{region}ST").into(), 3600),
            (None, None) => (self.letters.into(), 0),
        }
    }
}
