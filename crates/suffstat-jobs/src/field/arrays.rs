//! A signal or an image from arrays in memory.

use suffstat::mrf::{Grid, Samples};
use suffstat_io::{BitDepth, Signal};

use super::{
    input::{Layout, SampleInput},
    source::Raster,
};
use crate::{
    array::Array,
    error::{Error, Result, bad_data},
};

/// What an array means.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ArrayOptions {
    /// The value that marks a hole. A colour pixel is a hole if every channel has it.
    pub missing: Option<f64>,
    /// How an image's values were stored, and so how it is drawn and saved; floats unless given.
    pub depth: Option<BitDepth>,
}

impl SampleInput {
    /// A signal of shape N, or an image of shape H × W, or H × W × C with at most 4 channels. For a signal with
    /// times or several channels, see [`of_table`](Self::of_table).
    ///
    /// # Errors
    /// Another shape, an infinite value, or only holes.
    pub fn of_array(array: Array, options: ArrayOptions) -> Result<Self, Error> {
        let Array { shape, mut values } = array;
        match shape[..] {
            _ if values.is_empty() => Err(bad_data!["the array is empty"]),
            [_] => {
                values
                    .iter_mut()
                    .filter(|own| Some(**own) == options.missing)
                    .for_each(|own| *own = f64::NAN);
                Self::of_signal(Signal::in_sequence(values), None)
            }
            [height, width] => Self::of_pixels(values, [height, width, 1], &options),
            [height, width, channels @ 1..=4] => {
                Self::of_pixels(values, [height, width, channels], &options)
            }
            _ => Err(bad_data![format!(
                "an array of shape {shape:?} is neither a signal (N) nor an image (H×W, or H×W×C with at most 4 channels)"
            )]),
        }
    }

    fn of_pixels(mut values: Vec<f64>, shape: [usize; 3], options: &ArrayOptions) -> Result<Self> {
        let ([height, width, channels], missing) = (shape, options.missing);
        for pixel in values.chunks_exact_mut(channels) {
            if pixel.iter().all(|&value| Some(value) == missing) {
                pixel.fill(f64::NAN);
            }
        }
        let depth = options.depth.unwrap_or(BitDepth::Float);
        let raster = Raster { depth, missing, georeference: None };
        let planes =
            (0..channels).flat_map(|channel| values[channel..].iter().step_by(channels)).copied();
        let bands = Grid::lattice(width, height)
            .and_then(|grid| raster.described(Samples::bands(grid, planes.collect())?));
        Self::new(bands, Layout::Image(raster), Vec::new(), None)
    }
}
