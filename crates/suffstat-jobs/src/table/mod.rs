//! Tables, from files or from arrays.

mod cells;
mod rows;

pub use cells::Table;
pub(crate) use rows::Rows;
