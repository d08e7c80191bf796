//! Exact draws from a discrete chain, by backward sampling.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{posterior::DiscretePosterior, sweep::multiply, transition::Transition};

impl DiscretePosterior {
    /// `count` independent, exact draws of the whole signal, in the samples' units. A draw depends only
    /// on the seed and its place in the list.
    pub fn draws(&self, count: usize, seed: u64) -> impl ExactSizeIterator<Item = Vec<f64>> {
        let mut seeder = Pcg64::seed_from_u64(seed);
        (0..count).map(move |_| self.draw(Pcg64::from_rng(&mut seeder)))
    }

    fn draw(&self, mut rng: Pcg64) -> Vec<f64> {
        let (chain, states) = (&self.chain, self.chain.state_count());
        let (mut transition, mut odds) = (Transition::new(states), vec![0.0; states]);
        let (mut signal, mut next_state) = (vec![0.0; self.weights.len()], None);
        for (sample, value) in signal.iter_mut().enumerate().rev() {
            odds.copy_from_slice(chain.row(&self.forward.messages, sample));
            multiply(&mut odds, &self.likelihood(sample));
            if let Some(next_state) = next_state {
                transition.set(chain.0.stiffnesses[sample]);
                odds.iter_mut()
                    .zip(transition.row(next_state))
                    .for_each(|(odd, step)| *odd *= step);
            }
            let mut total = 0.0;
            for odd in &mut odds {
                total += *odd;
                *odd = total;
            }
            let threshold = total * rng.random::<f64>();
            let state = odds[..states - 1].partition_point(|&below| below <= threshold);
            (*value, next_state) = (chain.levels()[state], Some(state));
        }
        signal
    }
}
