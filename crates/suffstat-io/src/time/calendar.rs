//! What a column of dates shows about the way that they are written.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::date::{Order, WrittenDate};

/// POSIX reads two digits as a year from 1969 to 2068.
const POSIX_FIRST_YEAR: i16 = 1969;

/// How to read the dates that do not speak for themselves.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Calendar {
    pub(crate) order: Order,
    /// A year of two digits lies in the hundred years from this one.
    pub(crate) first_year: i16,
}

pub(crate) enum Verdict {
    /// Every date speaks for itself.
    Needless,
    Proved(Calendar),
    /// Others are possible, so the user is told.
    Likely(Calendar),
    Ambiguous,
}

impl Calendar {
    /// An order is possible if it makes dates of as many rows as any. Of several, that of `known`
    /// is taken, or else the one that gives the shortest record. But daily rows in one order are
    /// monthly rows in the other, so day and month are told apart that way only if rows share days.
    pub(crate) fn infer(dates: &[WrittenDate], known: Option<Self>) -> Verdict {
        let mut open: Vec<_> = dates.iter().copied().filter(|date| !date.is_certain()).collect();
        let row_count = open.len();
        if row_count == 0 {
            return Verdict::Needless;
        }
        open.dedup();
        let read = |calendar: Self| open.iter().filter_map(move |&date| calendar.date(date));
        let mut possible =
            Order::ALL.map(|order| Self { order, first_year: first_year(&open, order) }).to_vec();
        let most = possible.iter().map(|&calendar| read(calendar).count()).max();
        possible.retain(|&calendar| Some(read(calendar).count()) == most);
        let allows = |order| possible.iter().any(|calendar| calendar.order == order);
        let span =
            |&calendar: &Self| Some(read(calendar).max()?.duration_since(read(calendar).min()?));
        match (known, &possible[..]) {
            (Some(known), _) if allows(known.order) => Verdict::Proved(known),
            (None, &[only]) => Verdict::Proved(only),
            // Invalid in every order, which reading will report.
            (_, &[any, ..]) if most == Some(0) => Verdict::Proved(any),
            _ if allows(Order::Day) && allows(Order::Month) && 2 * open.len() > row_count => {
                Verdict::Ambiguous
            }
            _ => possible
                .iter()
                .copied()
                .min_by_key(span)
                .map_or(Verdict::Ambiguous, Verdict::Likely),
        }
    }

    pub(crate) fn date(self, written: WrittenDate) -> Option<Date> {
        written.date(self.order, self.first_year)
    }
}

impl Default for Calendar {
    fn default() -> Self {
        Self { order: Order::Year, first_year: POSIX_FIRST_YEAR }
    }
}

/// As POSIX, unless that would cut the record in two: no gap in it exceeds fifty years.
fn first_year(dates: &[WrittenDate], order: Order) -> i16 {
    let since_first =
        |date: &WrittenDate| Some((date.short_year(order)? - POSIX_FIRST_YEAR).rem_euclid(100));
    let mut years: Vec<_> = dates.iter().filter_map(since_first).collect();
    years.sort_unstable();
    let after_gap = years.windows(2).find(|pair| pair[1] - pair[0] > 50);
    POSIX_FIRST_YEAR + after_gap.map_or(0, |pair| pair[1] - 100)
}
