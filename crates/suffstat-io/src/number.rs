//! Numbers as people write them: decimal marks, thousands separators and words for "missing".

use std::{
    borrow::Cow,
    fmt::{self, Write},
};

/// From this size on, a double does not hold every whole number.
pub(crate) const INEXACT: f64 = (1u64 << 53) as f64;

/// The character before the fraction. The other of the two may separate thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

impl DecimalMark {
    /// The mark that `cell` proves, by being a number under it alone. `1,234` proves nothing.
    pub(crate) fn proved_by(cell: &str) -> Option<Self> {
        if !cell.bytes().any(|byte| matches!(byte, b'.' | b',')) {
            return None;
        }
        match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        if self == Self::Point
            && let Ok(value) = cell.parse()
        {
            return Some(value);
        }
        self.plain(cell)?.parse().ok()
    }

    /// `cell` with an ASCII minus, a decimal point, and no separators or percent sign; `None` if they are
    /// misplaced.
    pub(crate) fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        let cell = cell.strip_suffix('%').map_or(cell, str::trim_end);
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let separates =
            |c| c == other || matches!(c, ' ' | '\'' | '’' | '\u{a0}' | '\u{2009}' | '\u{202f}');
        if !cell.contains(|c| separates(c) || c == ',' || c == '−') {
            return Some(cell.into());
        }
        let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
        if fraction.contains(separates) {
            return None;
        }
        if let Some((lead, groups)) =
            whole.trim_start_matches(['+', '-', '−']).split_once(separates)
        {
            let leads = (1..=3).contains(&lead.len()) && !lead.starts_with('0');
            let is_group = |group: &str| group.len() == 3 && is_digits(group);
            if !(leads && is_digits(lead) && groups.split(separates).all(is_group)) {
                return None;
            }
        }
        let ascii = |c| match c {
            ',' => '.',
            '−' => '-',
            c => c,
        };
        Some(cell.chars().filter(|&c| !separates(c)).map(ascii).collect())
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "nan", "-nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// 1 or 0 under either decimal mark, or a word for one of them.
pub(crate) fn truth(cell: &str) -> Option<bool> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    match DecimalMark::Point.parse(cell).or_else(|| DecimalMark::Comma.parse(cell)) {
        Some(1.0) => Some(true),
        Some(0.0) => Some(false),
        _ if is_among(["true", "t", "yes"]) => Some(true),
        _ => is_among(["false", "f", "no"]).then_some(false),
    }
}

/// Under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    DecimalMark::Point
        .parse(cell)
        .or_else(|| DecimalMark::Comma.parse(cell))
        .is_some_and(|v| !v.is_nan())
}

/// `digits` × 10^`exponent`. Times are subtracted in this form, since an `f64` near 1.7e18
/// (nanoseconds since 1970) moves in steps of 256.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decimal {
    pub(crate) digits: i128,
    pub(crate) exponent: i32,
}

impl Decimal {
    /// From the [plain](DecimalMark::plain) form of a finite number, to 37 significant digits.
    pub(crate) fn parse(plain: &str) -> Option<Self> {
        plain.parse::<f64>().ok().filter(|value| value.is_finite())?;
        let (mantissa, power) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
        let fraction = mantissa.split_once('.').map_or("", |(_, fraction)| fraction);
        let mut exponent =
            i32::from(power.parse::<i16>().ok()?) - i32::from(i16::try_from(fraction.len()).ok()?);
        let mut digits = 0;
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            if digits < 10i128.pow(36) {
                digits = digits * 10 + i128::from(digit - b'0');
            } else {
                exponent += 1;
            }
        }
        Some(Self { digits: if plain.starts_with('-') { -digits } else { digits }, exponent })
    }

    pub(crate) const fn whole(digits: i128) -> Self {
        Self { digits, exponent: 0 }
    }

    /// The exact sum; `None` for numbers too unlike in size.
    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |x: Self| match x.exponent.abs_diff(exponent) {
            0 => Some(x.digits),
            shift => x.digits.checked_mul(10i128.checked_pow(shift)?),
        };
        Some(Self { digits: aligned(self)?.checked_add(aligned(other)?)?, exponent })
    }

    /// Subtracts before rounding. Numbers too unlike in size for that lose nothing to cancellation.
    pub(crate) fn minus(self, other: Self) -> f64 {
        let exact = self.plus(Self { digits: -other.digits, ..other });
        exact.map_or_else(|| self.rounded() - other.rounded(), Self::rounded)
    }

    /// The number, if it is whole and fits.
    pub(crate) fn as_whole(self) -> Option<i128> {
        let power = 10i128.checked_pow(self.exponent.unsigned_abs())?;
        match self.exponent < 0 {
            true => (self.digits % power == 0).then(|| self.digits / power),
            false => self.digits.checked_mul(power),
        }
    }

    pub(crate) fn rounded(self) -> f64 {
        // Both operands are exact here, so the quotient is correctly rounded.
        if self.digits.unsigned_abs() < 1 << 53 && (-18..=0).contains(&self.exponent) {
            return self.digits as i64 as f64 / 10u64.pow(self.exponent.unsigned_abs()) as f64;
        }
        format!("{}e{}", self.digits, self.exponent).parse().unwrap_or(f64::NAN)
    }
}

/// In full, without an exponent or needless zeros.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.digits < 0 { "-" } else { "" }, self.digits.unsigned_abs());
        let places = self.exponent.unsigned_abs() as usize;
        if self.exponent >= 0 || size == 0 {
            return write!(f, "{sign}{size}{}", "0".repeat(if size == 0 { 0 } else { places }));
        }
        let digits = format!("{size:0>width$}", width = places + 1);
        match digits.split_at(digits.len() - places) {
            (whole, fraction) if fraction.bytes().all(|digit| digit == b'0') => {
                write!(f, "{sign}{whole}")
            }
            (whole, fraction) => write!(f, "{sign}{whole}.{}", fraction.trim_end_matches('0')),
        }
    }
}

/// In the fewest digits that read back exactly. NaN is empty.
pub(crate) fn push_number(cell: &mut String, value: f64) {
    // Writing to a string cannot fail.
    let _ = match value.abs() {
        size if size.is_nan() => Ok(()),
        0.0 | 1e-5..1e21 => write!(cell, "{value}"),
        _ => write!(cell, "{value:e}"),
    };
}
