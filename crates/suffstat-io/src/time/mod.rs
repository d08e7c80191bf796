//! The text of a time.
//!
//! A cell is a date and a clock reading, of which either may be absent (`stamp`). The order of day,
//! month and year, and the century, may be left open (`calendar`). Instants are comparable only within
//! one zone (`zone`).

pub(crate) mod calendar;
pub(crate) mod date;
mod pattern;
pub(crate) mod stamp;
pub(crate) mod zone;

pub(crate) use pattern::Pattern;
