//! A signal or an image from arrays in memory.

use suffstat_io::{BitDepth, SampleFile};

use super::input::SampleInput;
use crate::{
    array::Array,
    error::{Error, bad_data},
};

/// What an array means.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ArrayOptions {
    /// The value that marks a hole. In a photograph, a pixel is a hole only if every channel has it.
    pub missing: Option<f64>,
    /// How an image's values were stored, and so how it is drawn and saved; doubles unless given.
    pub depth: Option<BitDepth>,
}

impl SampleInput {
    /// A signal of shape N, or an image of shape H × W, or H × W × C with the channels last. For a signal with
    /// times or several channels, see [`of_table`](Self::of_table).
    ///
    /// # Errors
    /// Another shape, an infinite value, or only holes.
    pub fn of_array(array: Array, options: ArrayOptions) -> Result<Self, Error> {
        let Array { shape, values } = array;
        if values.is_empty() {
            return Err(bad_data!["the array is empty"]);
        }
        let depth = options.depth.unwrap_or(BitDepth::Double);
        let read = SampleFile::of_array(shape, values, depth, options.missing);
        Self::of_file(read.map_err(|cause| bad_data![cause.message()])?, options.missing, None)
    }
}
