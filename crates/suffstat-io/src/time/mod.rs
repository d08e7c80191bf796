//! Times, from the text of their cells to exact instants.
//!
//! 1. A cell is a number, or a date and a clock reading of which either may be absent (`stamp`).
//! 2. What a cell leaves open, the whole column decides: the order of day, month and year, and the
//!    century (`calendar`), and whether bare digits are a time (`packing`).
//! 3. A time may be spread over neighbouring columns (`column`).
//! 4. Instants are comparable only within one zone (`zone`).

mod axis;
mod calendar;
mod column;
mod date;
mod instants;
mod packing;
mod pattern;
mod scale;
mod stamp;
mod zone;

pub use axis::{TimeAxis, TimeUnit};
pub use column::TimeCells;
pub(crate) use instants::Instants;
pub(crate) use pattern::Pattern;
pub use scale::{DayScale, Days};
pub(crate) use stamp::{is_clock, looks_like_time};
