//! What a cell of a heading says about its column.

use crate::vector_names::words;

/// Names that mean time wherever they stand.
pub(crate) const TIME_NAMES: [&str; 6] = ["time", "date", "datetime", "timestamp", "unix", "epoch"];

/// Symbols, in their own letter case, that may follow a prefix such as `k` or `m`.
const UNIT_SYMBOLS: [&str; 22] = [
    "s", "h", "m", "g", "l", "L", "V", "A", "W", "Wh", "J", "N", "K", "C", "F", "Pa", "Hz", "bar",
    "dB", "S", "mol", "Ω",
];
/// Units in words and any letter case, with what loggers write in their place.
const UNIT_WORDS: [&str; 31] = [
    "sec", "second", "min", "minute", "hour", "volt", "amp", "ampere", "ohm", "watt", "meter",
    "metre", "deg", "degc", "degf", "degree", "celsius", "rad", "percent", "ppm", "ppb", "psi",
    "rpm", "ft", "utc", "unit", "yyyy", "rn", "smp", "avg", "tot",
];

/// Whether `name` is one of `names`, but for letter case, punctuation and a unit in brackets.
pub(crate) fn is_called(name: &str, names: &[&str]) -> bool {
    names.contains(&words(name).concat().as_str())
}

/// Whether one of the words of `name` means time.
pub(crate) fn mentions_time(name: &str) -> bool {
    words(name).iter().any(|word| TIME_NAMES.contains(&word.as_str()))
}

/// Whether a cell below a name is a unit of time.
pub(super) fn is_time_unit(cell: &str) -> bool {
    let unit = cell.trim_matches(['[', '(', ')', ']']);
    ["s", "ms", "us", "µs", "ns", "h", "min"].contains(&unit)
        || is_called(unit, &["sec", "second", "seconds", "minutes", "hours", "days"])
}

/// Such as `[m]`, `°C`, `mV`, `m3/s` or `degrees_north`: a cell that begins with a unit.
pub(super) fn is_unit(cell: &str) -> bool {
    let lead = cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_symbol = |symbol: &str| UNIT_SYMBOLS.contains(&symbol);
    let is_word = |word: &str| UNIT_WORDS.iter().any(|unit| unit.eq_ignore_ascii_case(word));
    // `V1` and `m_total` are names.
    let ends_symbol = lead.len() == cell.len() || cell.contains(['/', '^', '²', '³']);
    cell.starts_with(['[', '(', '°', '%', char::REPLACEMENT_CHARACTER])
        || cell == "-"
        || ends_symbol
            && (is_symbol(lead)
                || lead
                    .strip_prefix(['n', 'u', 'µ', 'μ', 'm', 'c', 'h', 'k', 'M', 'G'])
                    .is_some_and(is_symbol))
        || is_word(lead)
        || lead.strip_suffix('s').is_some_and(is_word)
}
