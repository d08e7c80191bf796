//! Couplings taken from other samples, such as the colour view of a depth map.

use serde::{Deserialize, Serialize};

use super::{couplings::Couplings, grid::Grid, samples::Samples, standard::Standard};
use crate::error::Error;

/// The couplings of a guided interpolation.
#[derive(Clone, Debug)]
pub(crate) struct Guide {
    pub(crate) mark: GuideMark,
    pub(crate) couplings: Couplings,
}

/// What is stored of a guide: enough to know it again, and to rebuild the couplings from it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct GuideMark {
    /// The CRC-32 of the guide's values as little-endian doubles, channel after channel.
    checksum: u32,
    /// ρ, with each channel scaled so that its neighbours differ by 1 in the root mean square.
    pub(crate) edge_sensitivity: f64,
}

impl Guide {
    pub(crate) fn new(grid: &Grid, edges: &Standard, edge_sensitivity: f64) -> Self {
        Self {
            mark: GuideMark { checksum: checksum(&edges.samples), edge_sensitivity },
            couplings: Couplings::edge_preserving(grid, edges, 0.5, edge_sensitivity),
        }
    }
}

impl GuideMark {
    /// The couplings that were used, if these samples are the guide.
    pub(crate) fn couplings(&self, grid: &Grid, guide: &Samples) -> Result<Couplings, Error> {
        let guide = Guide::new(grid, &standard_guide(grid, guide)?, self.edge_sensitivity);
        (guide.mark.checksum == self.checksum).then_some(guide.couplings).ok_or(Error::WrongGuide)
    }
}

fn checksum(samples: &Samples) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for chunk in samples.values().chunks(1 << 10) {
        // NaN and zero each have several encodings.
        let plain = |&value: &f64| if value.is_nan() { f64::INFINITY } else { value + 0.0 };
        hasher.update(&chunk.iter().map(plain).flat_map(f64::to_le_bytes).collect::<Vec<u8>>());
    }
    hasher.finalize()
}

pub(crate) fn standard_guide(grid: &Grid, guide: &Samples) -> Result<Standard, Error> {
    let [samples, shape] = [grid, guide.grid()].map(|grid| [grid.width(), grid.height()]);
    if shape == samples {
        Ok(Standard::new(&guide.whole_pixels()?))
    } else {
        Err(Error::GuideShape { guide: shape, samples })
    }
}
