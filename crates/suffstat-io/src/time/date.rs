//! A date as one cell writes it.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::number::is_digits;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The order of a date's fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Order {
    #[serde(rename = "day_month_year")]
    Day,
    #[serde(rename = "month_day_year")]
    Month,
    #[serde(rename = "year_month_day")]
    Year,
}

impl Order {
    pub(crate) const ALL: [Self; 3] = [Self::Day, Self::Month, Self::Year];

    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Day => "day, month, year",
            Self::Month => "month, day, year",
            Self::Year => "year, month, day",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum DateField {
    /// One or two digits.
    Short(i8),
    Year(i16),
    Month(i8),
}

impl DateField {
    fn of(word: &str) -> Option<Self> {
        let ordinal = || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
        match if is_digits(word) { word } else { ordinal().unwrap_or(word) } {
            digits if !is_digits(digits) => Some(Self::Month(named(word, &MONTHS)? as i8 + 1)),
            digits if digits.len() <= 2 => digits.parse().ok().map(Self::Short),
            digits if digits.len() == 4 => digits.parse().ok().map(Self::Year),
            _ => None,
        }
    }
}

/// The name that `word` spells, or abbreviates in three letters or more.
fn named(word: &str, names: &[&str]) -> Option<usize> {
    let begins = |name: &&str| name.get(..word.len()).is_some_and(|n| n.eq_ignore_ascii_case(word));
    names.iter().position(begins).filter(|_| word.len() >= 3)
}

/// Three fields, which need not be a day of the calendar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct WrittenDate {
    fields: [DateField; 3],
    /// Nobody writes the month first with dots.
    is_dotted: bool,
}

impl WrittenDate {
    /// Numbers are joined by one of `-`, `/` and `.`; beside a month's name, by spaces and commas
    /// too, or by nothing. A month or a quarter stands for its first day. `year` is one written after the clock.
    pub(crate) fn parse(text: &str, year: Option<&str>) -> Option<Self> {
        use DateField::{Month, Short, Year};
        if matches!(text.len(), 6 | 8) && is_digits(text) {
            return Self::packed(text);
        }
        if let (Some(day), Some(month), Some(year), None) =
            (text.get(..2), text.get(2..5), text.get(5..), year)
            && let [Some(day @ Short(_)), Some(month @ Month(_)), Some(year)] =
                [day, month, year].map(DateField::of)
        {
            return Some(Self::of([day, month, year]));
        }
        if let Some((year, quarter @ ("1" | "2" | "3" | "4"))) = text.split_once('Q') {
            let year = DateField::of(year.trim_end_matches(['-', ' ']))?;
            let month = Month(3 * quarter.parse::<i8>().ok()? - 2);
            return matches!(year, Year(_)).then(|| Self::of([year, month, Short(1)]));
        }
        let has_name = text.bytes().any(|byte| byte.is_ascii_alphabetic());
        let mark = text.chars().find(|c| matches!(c, '-' | '/' | '.'));
        let joins = |c| Some(c) == mark || has_name && matches!(c, ' ' | ',');
        let is_spare =
            |word: &str| has_name && (word.is_empty() || named(word, &WEEKDAYS).is_some());
        let mut fields =
            text.split(joins).filter(|word| !is_spare(word)).chain(year).map(DateField::of);
        let is_dotted = mark == Some('.') && !has_name;
        let fields = match (fields.next()??, fields.next()??, fields.next(), fields.next()) {
            (first, second, Some(third), None) => [first, second, third?],
            (year @ Year(_), month @ (Short(_) | Month(_)), None, _)
            | (month @ (Short(_) | Month(_)), year @ Year(_), None, _)
                if !is_dotted =>
            {
                [year, month, Short(1)]
            }
            _ => return None,
        };
        (!matches!(fields[1], Year(_))).then_some(Self { fields, is_dotted })
    }

    /// From the digits YYYYMMDD, or three pairs in any order.
    pub(crate) fn packed(digits: &str) -> Option<Self> {
        let (first, rest) = digits.split_at_checked(digits.len().checked_sub(4)?)?;
        let (second, third) = rest.split_at_checked(2)?;
        Some(Self::of([DateField::of(first)?, DateField::of(second)?, DateField::of(third)?]))
    }

    pub(crate) fn exactly(date: Date) -> Self {
        Self::of([
            DateField::Year(date.year()),
            DateField::Short(date.month()),
            DateField::Short(date.day()),
        ])
    }

    fn of(fields: [DateField; 3]) -> Self {
        Self { fields, is_dotted: false }
    }

    /// Whether it means the same in any column.
    pub(crate) fn is_certain(self) -> bool {
        self.own_order().is_some()
    }

    fn own_order(self) -> Option<Order> {
        match self.fields {
            [DateField::Year(_), ..] => Some(Order::Year),
            [DateField::Month(_), _, DateField::Year(_)] => Some(Order::Month),
            [_, DateField::Month(_), DateField::Year(_)] => Some(Order::Day),
            _ => None,
        }
    }

    fn year_month_day(self, order: Order) -> Option<[DateField; 3]> {
        let [first, second, third] = self.fields;
        match self.own_order().unwrap_or(order) {
            Order::Day => Some([third, second, first]),
            Order::Month => (!self.is_dotted).then_some([third, first, second]),
            Order::Year => Some(self.fields),
        }
    }

    /// Its year, if that has two digits.
    pub(crate) fn short_year(self, order: Order) -> Option<i16> {
        if let [DateField::Short(year), ..] = self.year_month_day(order)? {
            Some(year.into())
        } else {
            None
        }
    }

    /// A year of two digits lies in the hundred years from `first_year`.
    pub(crate) fn date(self, order: Order, first_year: i16) -> Option<Date> {
        let [year, DateField::Short(month) | DateField::Month(month), DateField::Short(day)] =
            self.year_month_day(order)?
        else {
            return None;
        };
        let year = match year {
            DateField::Year(year) => year,
            DateField::Short(year) => {
                first_year.checked_add(i16::from(year).checked_sub(first_year)?.rem_euclid(100))?
            }
            DateField::Month(_) => return None,
        };
        Date::new(year, month, day).ok()
    }
}
