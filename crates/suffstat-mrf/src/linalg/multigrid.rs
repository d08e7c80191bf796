//! Solving on a lattice too large to factor, in linear time and memory.
//!
//! Conjugate gradients are preconditioned by one V-cycle. Each level merges 2 × 2 pixels, which keeps the
//! five-point stencil, until the lattice is small enough to factor.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::{for_each, for_each_run};

use super::{conjugate::conjugate_gradients, factor::Factor};
use crate::{
    data::{Couplings, Grid},
    numeric::{Report, of_part},
};

/// The share of the residual's norm at which the solve ends.
const TOLERANCE: f64 = 1e-10;
/// The damping of the Jacobi steps before and after the coarse correction.
const DAMPING: f64 = 0.8;
/// Merged pixels are twice as far apart, so two couplings side by side count as one.
const COARSE_SHARE: f64 = 0.5;

pub(super) struct Multigrid {
    couplings: Couplings,
    diagonal: Vec<f64>,
    coarse: Coarse,
    /// Room for a first guess here, and for the residual and its correction on the next level.
    guess: Vec<f64>,
    carried: [Vec<f64>; 2],
}

enum Coarse {
    Exact(Factor),
    Cycle(Box<Multigrid>),
}

impl Multigrid {
    /// Levels of at most `exact_up_to` pixels are factored.
    pub(super) fn new(
        couplings: &Couplings,
        data: &[f64],
        exact_up_to: usize,
    ) -> Result<Self, ModelError> {
        let diagonal = couplings.diagonal(data);
        let (merged, merged_data) = merge(couplings, data);
        let coarse = match merged_data.len() <= exact_up_to {
            true => Coarse::Exact(Factor::new(&merged, &merged_data)?),
            false => Coarse::Cycle(Box::new(Self::new(&merged, &merged_data, exact_up_to)?)),
        };
        let (guess, carried) = (vec![0.0; data.len()], [merged_data.clone(), merged_data]);
        Ok(Self { couplings: couplings.clone(), diagonal, coarse, guess, carried })
    }

    pub(super) fn solve(
        &mut self,
        values: &mut [f64],
        report: Report<'_>,
    ) -> Result<(), ModelError> {
        let (couplings, diagonal) = (self.couplings.clone(), self.diagonal.clone());
        let (stencil, width) = (Stencil::new(&couplings, &diagonal), couplings.grid.width());
        let channels = values.len() / diagonal.len();
        for (place, channel) in values.chunks_exact_mut(diagonal.len()).enumerate() {
            let solution = conjugate_gradients(
                channel.to_vec(),
                |x, image| {
                    for_each_run(image, width, &|row, image| stencil.multiply(row, x, image));
                },
                |residual, correction| self.cycle(residual, correction),
                |first| TOLERANCE.powi(2) * first,
                &|fraction| report(of_part(place, channels, fraction)),
            )?;
            channel.copy_from_slice(&solution);
        }
        Ok(())
    }

    fn cycle(&mut self, residual: &[f64], correction: &mut [f64]) {
        let Self { couplings, diagonal, coarse, guess, carried: [below, solved] } = self;
        let (stencil, width) = (Stencil::new(couplings, diagonal), couplings.grid.width());
        let half = width.div_ceil(2);
        for_each_run(guess, width, &|row, guess| {
            let terms = residual[row * width..].iter().zip(&diagonal[row * width..]);
            for (entry, (residual, diagonal)) in guess.iter_mut().zip(terms) {
                *entry = DAMPING * residual / diagonal;
            }
        });

        let pairs = below.chunks_mut(half).zip(correction.chunks_mut(2 * width));
        for_each(pairs.enumerate(), |(pair, (below, scratch))| {
            below.fill(0.0);
            for (image, row) in scratch.chunks_exact_mut(width).zip(2 * pair..) {
                stencil.multiply(row, guess, image);
                for (column, (wanted, got)) in residual[row * width..].iter().zip(image).enumerate()
                {
                    below[column / 2] += wanted - *got;
                }
            }
        });
        match coarse {
            Coarse::Cycle(level) => level.cycle(below, solved),
            Coarse::Exact(factor) => {
                solved.copy_from_slice(below);
                factor.solve(solved);
            }
        }
        for_each_run(guess, width, &|row, guess| {
            let solved = &solved[row / 2 * half..][..half];
            guess.iter_mut().enumerate().for_each(|(column, entry)| *entry += solved[column / 2]);
        });

        for_each_run(correction, width, &|row, correction| {
            stencil.multiply(row, guess, correction);
            let start = row * width;
            let terms = guess[start..].iter().zip(&residual[start..]).zip(&diagonal[start..]);
            for (entry, ((guess, wanted), diagonal)) in correction.iter_mut().zip(terms) {
                *entry = guess + DAMPING * (wanted - *entry) / diagonal;
            }
        });
    }
}

struct Stencil<'a> {
    along: &'a [f64],
    down: &'a [f64],
    diagonal: &'a [f64],
}

impl<'a> Stencil<'a> {
    fn new(couplings: &'a Couplings, diagonal: &'a [f64]) -> Self {
        let (along, down) = couplings.strengths.split_at(diagonal.len());
        Self { along, down, diagonal }
    }

    /// One row of Q x.
    fn multiply(&self, row: usize, x: &[f64], image: &mut [f64]) {
        let subtract = |image: &mut [f64], strengths: &[f64], x: &[f64]| {
            let terms = strengths.iter().zip(x).map(|(strength, x)| strength * x);
            image.iter_mut().zip(terms).for_each(|(entry, term)| *entry -= term);
        };
        let (width, start) = (image.len(), row * image.len());
        let own = self.diagonal[start..].iter().zip(&x[start..]);
        image.iter_mut().zip(own).for_each(|(entry, (diagonal, x))| *entry = diagonal * x);
        subtract(&mut image[..width - 1], &self.along[start..], &x[start + 1..]);
        subtract(&mut image[1..], &self.along[start..], &x[start..]);
        subtract(image, &self.down[start..], &x[start + width..]);
        if row > 0 {
            subtract(image, &self.down[start - width..], &x[start - width..]);
        }
    }
}

fn merge(couplings: &Couplings, data: &[f64]) -> (Couplings, Vec<f64>) {
    let (width, height) = (couplings.grid.width(), couplings.grid.height());
    let grid = Grid::part(width.div_ceil(2), height.div_ceil(2));
    let count = grid.sample_count();
    let (mut strengths, mut merged) = (vec![0.0; grid.slot_count()], vec![0.0; count]);
    for row in 0..height {
        for column in 0..width {
            let (pixel, block) = (row * width + column, row / 2 * grid.width() + column / 2);
            merged[block] += data[pixel];
            if column % 2 == 1 {
                strengths[block] += COARSE_SHARE * couplings.strengths[pixel];
            }
            if row % 2 == 1 && row + 1 < height {
                strengths[count + block] += COARSE_SHARE * couplings.strengths[data.len() + pixel];
            }
        }
    }
    (Couplings { grid, strengths: strengths.into() }, merged)
}
