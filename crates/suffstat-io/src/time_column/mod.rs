//! A table's times, from their cells to exact instants.
//!
//! A time may be spread over neighbouring columns (`cells`). What a cell leaves open, the whole column
//! decides: the calendar (`instants`), and whether bare digits are a time (`packing`).

mod axis;
mod cells;
mod instants;
mod packing;
mod scale;

pub use axis::TimeAxis;
pub use cells::TimeCells;
pub(crate) use instants::Instants;
pub use scale::{DayScale, Days};
