//! A table's times, from their cells to exact instants.
//!
//! A time may be spread over neighbouring columns (`cells`). What a cell leaves open, the whole column
//! decides: the calendar (`instants`), and whether bare digits are a time (`packing`).

mod axis;
mod cells;
mod instants;
mod packing;
mod scale;
mod timeline;

pub use self::{
    axis::TimeAxis,
    cells::TimeCells,
    scale::{DayScale, Days},
    timeline::{Located, Place, Timeline},
};
pub(crate) use self::{
    cells::TimeForm,
    instants::{Instants, TimeReader},
};
