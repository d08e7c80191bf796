//! Apache Parquet files of flat columns.

mod read;
mod write;

pub(crate) use self::{read::decode, write::encode};

/// The nanoseconds in a tick.
fn nanoseconds(unit: &parquet::basic::TimeUnit) -> i128 {
    use parquet::basic::TimeUnit::{MICROS, MILLIS, NANOS};
    match unit {
        MILLIS => 1_000_000,
        MICROS => 1_000,
        NANOS => 1,
    }
}
