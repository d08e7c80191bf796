//! A table as a signal: which column is the time, which are values and which text, and their order.

mod clocks;
mod order;
mod roles;
mod stream;
mod table;
mod values;

pub use self::{
    roles::Role,
    stream::SignalStream,
    table::{Signal, TextColumn},
};
