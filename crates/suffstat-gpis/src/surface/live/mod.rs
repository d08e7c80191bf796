//! A surface that changes reading by reading.

mod frames;
mod map;
mod record;
#[cfg(test)]
mod tests;

pub use self::map::{Admission, ContactId, Insertion, LiveMap, LiveMapBuilder};
