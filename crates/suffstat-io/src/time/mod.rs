//! The text of a time.
//!
//! A cell is a date and a clock reading, of which either may be absent (`stamp`). The order of day,
//! month and year, and the century, may be left open (`calendar`). Instants are comparable only within
//! one zone (`zone`), and without one an hour may come twice (`fold`).

pub(crate) mod calendar;
pub(crate) mod date;
pub(crate) mod fold;
pub(crate) mod stamp;
pub(crate) mod zone;
