//! A network with one hidden layer, for what no sum of curves can predict. It learns by Adam (Kingma and Ba, 2015).

use super::{
    FOLDS, Folds,
    matrix::{Matrix, add_scaled, mixed},
};
use crate::{Error, Observer};

const HIDDEN: usize = 64;
const BATCH: usize = 32;
const RATE: f32 = 0.01;
/// The share by which each step shrinks the weights, over the rate.
const DECAY: f32 = 0.05;
/// The products that one fold's learning may take, and its most passes over the draws.
const WORK: usize = 1_500_000_000;
const PASSES: usize = 150;
/// One of so many draws is kept back, to choose when to stop.
const WATCHED: usize = 8;

/// A row of weights for each input and for the constant, and then one for each output.
#[derive(Clone)]
struct Network {
    weights: Vec<[f32; HIDDEN]>,
    inputs: usize,
}

impl Network {
    fn new(inputs: usize, outputs: usize, seed: u64) -> Self {
        let size = |row: usize| {
            if row < inputs { (1.5 / inputs as f32).sqrt() } else { f32::from(row == inputs) }
        };
        let uniform =
            |at: usize| (mixed(mixed(seed) ^ at as u64) >> 40) as f32 / (1 << 23) as f32 - 1.0;
        let row = |row: usize| std::array::from_fn(|unit| size(row) * uniform(row * HIDDEN + unit));
        Self { weights: (0..=inputs + outputs).map(row).collect(), inputs }
    }

    fn hidden(&self, given: &[f64]) -> [f32; HIDDEN] {
        let mut sums = self.weights[self.inputs];
        given
            .iter()
            .zip(&self.weights)
            .for_each(|(&value, row)| add_scaled(&mut sums, value as f32, row));
        sums.map(|sum| sum.max(0.0))
    }

    fn outputs<'a>(&'a self, hidden: &'a [f32; HIDDEN]) -> impl Iterator<Item = f32> + 'a {
        self.weights[self.inputs + 1..].iter().map(|row| {
            // Several sums at once, which the compiler can put in vector lanes.
            let mut sums = [0.0; 8];
            for (weights, units) in row.chunks_exact(8).zip(hidden.chunks_exact(8)) {
                (0..8).for_each(|lane| sums[lane] += weights[lane] * units[lane]);
            }
            sums.iter().sum()
        })
    }

    /// Adds the gradient of one draw's squared error.
    fn add_gradient(&self, given: &[f64], wanted: &[f64], gradient: &mut [[f32; HIDDEN]]) {
        let (hidden, mut back) = (self.hidden(given), [0.0; HIDDEN]);
        for ((row, output), &wanted) in (self.inputs + 1..).zip(self.outputs(&hidden)).zip(wanted) {
            add_scaled(&mut gradient[row], output - wanted as f32, &hidden);
            add_scaled(&mut back, output - wanted as f32, &self.weights[row]);
        }
        back.iter_mut().zip(hidden).for_each(|(back, unit)| *back *= f32::from(unit > 0.0));
        given
            .iter()
            .chain(&[1.0])
            .zip(gradient)
            .for_each(|(&value, row)| add_scaled(row, value as f32, &back));
    }

    fn learnt(mut self, given: &Matrix, wanted: &Matrix, draws: &[usize]) -> Self {
        let (watched, learning) = draws.split_at(draws.len() / WATCHED);
        let misfit = |network: &Self| -> f32 {
            let of_draw = |&draw: &usize| -> f32 {
                let hidden = network.hidden(given.row(draw));
                network
                    .outputs(&hidden)
                    .zip(wanted.row(draw))
                    .map(|(own, &wanted)| (own - wanted as f32).powi(2))
                    .sum()
            };
            watched.iter().map(of_draw).sum()
        };
        let zeros = vec![[0.0; HIDDEN]; self.weights.len()];
        let (mut means, mut squares, mut gradient) = (zeros.clone(), zeros.clone(), zeros);
        let passes = (WORK / (3 * HIDDEN * (self.weights.len() + 8) * learning.len().max(1)))
            .clamp(4, PASSES);
        let (mut best, mut order, mut steps) =
            ((misfit(&self), self.clone()), learning.to_vec(), 0);
        for pass in 0..passes {
            let rate = RATE * (1.0 - pass as f32 / passes as f32)
                / (self.inputs as f32 / 16.0).max(1.0).sqrt();
            let mut dealt: Vec<_> =
                (0..).map(|place: u64| mixed(mixed(pass as u64) ^ place)).zip(order).collect();
            dealt.sort_unstable();
            order = dealt.into_iter().map(|(_, draw)| draw).collect();
            for batch in order.chunks(BATCH) {
                gradient.fill([0.0; HIDDEN]);
                batch.iter().for_each(|&draw| {
                    self.add_gradient(given.row(draw), wanted.row(draw), &mut gradient)
                });
                steps += 1;
                let stride = rate * (1.0 - 0.99f32.powi(steps)).sqrt() / (1.0 - 0.9f32.powi(steps));
                let moments = means.as_flattened_mut().iter_mut().zip(squares.as_flattened_mut());
                for ((weight, slope), (mean, square)) in self
                    .weights
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(gradient.as_flattened())
                    .zip(moments)
                {
                    // The last terms keep the moments of a dead unit from becoming subnormal, and slow.
                    *mean = 0.9 * *mean + 0.1 * slope + 1e-20;
                    *square = 0.99 * *square + 0.01 * slope * slope + 1e-12;
                    *weight -= stride * *mean / square.sqrt() + rate * DECAY * *weight;
                }
            }
            let own = misfit(&self);
            if own < best.0 {
                best = (own, self.clone());
            }
        }
        best.1
    }
}

pub(super) fn predict(
    given: &Matrix,
    wanted: &Matrix,
    folds: &Folds,
    observer: &Observer,
) -> Result<Matrix, Error> {
    let mut predicted = Matrix::zeros(folds.of_draw.len(), wanted.width);
    for fold in 0..FOLDS {
        observer.report("learning", fold as f64 / FOLDS as f64).map_err(|_| Error::Stopped)?;
        let draws: Vec<usize> = folds.learning(fold).collect();
        let network =
            Network::new(given.width, wanted.width, fold as u64).learnt(given, wanted, &draws);
        for draw in folds.held_out(fold) {
            let hidden = network.hidden(given.row(draw));
            predicted
                .row_mut(draw)
                .iter_mut()
                .zip(network.outputs(&hidden))
                .for_each(|(value, own)| *value = own.into());
        }
    }
    Ok(predicted)
}
