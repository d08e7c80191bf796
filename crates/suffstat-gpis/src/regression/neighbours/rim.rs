//! The rows around a gap.
//!
//! The rows nearest to a place in a gap all lie on one side of it. Those that predict it lie all round the rim, and
//! count about as much as a random walk from there is likely to meet them first. So walks find them, each in a few
//! jumps across empty spheres (Muller, "Some continuous Monte Carlo methods for the Dirichlet problem", 1956).

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::{Levels, cells::Cell};

const WALKS: usize = 96;
const MAX_JUMPS: usize = 10;
/// A walk has arrived when the nearest row is within this share of the cell's radius.
const ARRIVED: f64 = 0.3;
/// The rows that it then takes, which show the slope too.
const TAKEN: usize = 2;

impl Levels {
    /// In no order, and with repeats.
    pub(super) fn rim(&self, cell: &Cell) -> Vec<usize> {
        let (mut rng, mut rows) = (Pcg64::seed_from_u64(0), Vec::new());
        let mut jump = |place: &mut [f64], length: f64| {
            let way: Vec<f64> = self
                .space
                .rulers
                .iter()
                .map(|ruler| if ruler.is_label() { 0.0 } else { rng.sample(StandardNormal) })
                .collect();
            let per_way = length / suffstat_numeric::dense::dot(&way, &way).sqrt();
            place.iter_mut().zip(way).for_each(|(x, way)| *x += per_way * way);
        };
        for walk in 0..WALKS {
            let mut place = cell.centre.clone();
            jump(&mut place, cell.radius * walk as f64 / WALKS as f64);
            for _ in 0..MAX_JUMPS {
                match self.nearest(&place, 1).reach() {
                    reach if reach > ARRIVED * cell.radius => jump(&mut place, reach),
                    _ => break,
                }
            }
            rows.extend(self.nearest(&place, TAKEN).rows());
        }
        rows
    }
}
