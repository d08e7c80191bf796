//! The sufficiency loss over a process's samples, for a subset that grows from nothing.
//!
//! It holds the factor L of the kept rows and V = L⁻¹ K(kept, all). Adding a sample appends to both and
//! dropping one rotates both, in O(kept × all), and the posterior at every sample follows along.

use std::ops::Range;

use faer::{ColRef, Mat, MatMut, MatRef};
use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search};
use suffstat_numeric::{
    Cholesky,
    dense::{add_product, column_blocks, inner_product, solve_lower, squared_norm},
    parallel,
};

use super::block::Block;

/// Rows of V that one thread takes at a time.
const ROW_BLOCK: usize = 1024;

/// The prior over the rows that some sites observe. A site's own rows are uncorrelated.
pub(crate) trait Sites {
    fn site_count(&self) -> usize;
    fn rows(&self, site: usize) -> Range<usize>;
    /// Of a site's `row`, counted from its first.
    fn prior_variance(&self, site: usize, row: usize) -> f64;
    /// The covariance of all rows with those of a site.
    fn columns(&self, site: usize, columns: MatMut<'_, f64>);
}

/// What the sites observed, and the posterior given all of them.
pub(crate) struct Whole {
    pub(crate) targets: Vec<f64>,
    pub(crate) noise_variances: Vec<f64>,
    /// For each site, whether it is always kept, and so no sample.
    pub(crate) is_anchor: Vec<bool>,
    pub(crate) log_partition: f64,
    /// eᵢ(1), for each site.
    pub(crate) misfits: Vec<f64>,
}

/// eᵢ(1), for each row, given the factor of K + R and α.
///
/// A row's residual is −R α and its variance R − R² (K + R)⁻¹, neither of which cancels.
pub(crate) fn row_misfits(factor: &Cholesky, weights: &[f64], noise_variances: &[f64]) -> Vec<f64> {
    let root = factor.inverse_root();
    let misfit = |row: usize| {
        0.5 * (1.0 + noise_variances[row] * (weights[row].powi(2) - squared_norm(root.col(row))))
    };
    (0..weights.len()).map(misfit).collect()
}

/// The change in log Z on dropping a site, given its columns of L⁻¹, its part of α and its noise.
///
/// It comes from a block of (K + R)⁻¹, which does not cancel.
pub(crate) fn drop_ratio(root: MatRef<'_, f64>, weights: &[f64], stds: &[f64]) -> f64 {
    let entry = |i: usize, j: usize| stds[i] * stds[j] * inner_product(root.col(i), root.col(j));
    let forms = Block::new(stds.len(), entry, |i| stds[i] * weights[i]).forms();
    forms.map_or(f64::INFINITY, |forms| 0.5 * (forms.quadratic - forms.log_det))
}

pub(crate) struct Growth<'a> {
    basis: Box<dyn Sites + Send + 'a>,
    /// The site of each sample.
    sample_sites: Vec<usize>,
    targets: Vec<f64>,
    noise_stds: Vec<f64>,
    /// log Z given everything.
    log_partition: f64,
    /// eᵢ(1), for each site.
    misfits: Vec<f64>,
    is_kept: Vec<bool>,
    /// The kept sites, in the order of the factor's rows.
    order: Vec<usize>,
    factor: Cholesky,
    /// Vᵀ, and under it one more row: the whitened targets.
    right_hand_sides: Mat<f64>,
    /// Each site's posterior covariance and residual, over its noise.
    blocks: Vec<Block>,
    accuracy: Accuracy,
    work: u64,
}

impl<'a> Growth<'a> {
    pub(crate) fn new(
        basis: Box<dyn Sites + Send + 'a>,
        whole: Whole,
        accuracy: Accuracy,
    ) -> Result<Self, ModelError> {
        let Whole { targets, noise_variances, is_anchor, log_partition, misfits } = whole;
        let (noise_stds, count): (Vec<f64>, _) =
            (noise_variances.into_iter().map(f64::sqrt).collect(), basis.site_count());
        let block = |site: usize| {
            let (targets, stds) = (&targets[basis.rows(site)], &noise_stds[basis.rows(site)]);
            Block::new(
                stds.len(),
                |i, j| {
                    if i == j { basis.prior_variance(site, i) / (stds[i] * stds[i]) } else { 0.0 }
                },
                |i| -targets[i] / stds[i],
            )
        };
        let mut search = Self {
            sample_sites: (0..count).filter(|&site| !is_anchor[site]).collect(),
            blocks: (0..count).map(block).collect(),
            right_hand_sides: Mat::zeros(targets.len() + 1, 0),
            is_kept: vec![false; count],
            order: Vec::new(),
            factor: Cholesky::empty(),
            work: 0,
            accuracy,
            basis,
            targets,
            noise_stds,
            log_partition,
            misfits,
        };
        (0..count).filter(|&site| is_anchor[site]).try_for_each(|site| search.add(site))?;
        Ok(search)
    }

    fn whitened_targets(&self) -> ColRef<'_, f64> {
        self.right_hand_sides.row(self.targets.len()).transpose()
    }

    fn add(&mut self, site: usize) -> Result<(), ModelError> {
        let (rows, all, old) = (self.basis.rows(site), self.targets.len(), self.factor.size());
        let mut columns = Mat::zeros(all + 1, rows.len());
        self.basis.columns(site, columns.get_mut(..all, ..));
        rows.clone().enumerate().for_each(|(i, row)| columns[(all, i)] = self.targets[row]);
        let mut corner = columns.get(rows.clone(), ..).to_owned();
        rows.clone()
            .enumerate()
            .for_each(|(i, row)| corner[(i, i)] += self.noise_stds[row].powi(2));
        let whitened = self.right_hand_sides.get(rows.clone(), ..).transpose().to_owned();
        self.factor
            .append(whitened.as_ref(), corner)
            .map_err(|_| ModelError::Singular { sample: site })?;

        let pivots = self.factor.lower().get(old.., old..);
        parallel::tasks(
            column_blocks(columns.as_mut().transpose_mut(), ROW_BLOCK),
            |block, mut rows| {
                let known = self.right_hand_sides.subrows(block * ROW_BLOCK, rows.ncols());
                add_product(rows.as_mut().transpose_mut(), -1.0, known, whitened.as_ref());
                solve_lower(pivots, rows);
            },
        );
        let new = self.factor.size();
        self.right_hand_sides.reserve(all + 1, new.next_multiple_of(128));
        self.right_hand_sides.resize_with(all + 1, new, |row, column| columns[(row, column - old)]);
        self.explain(columns.as_ref(), 1.0);
        self.order.push(site);
        self.is_kept[site] = true;
        Ok(())
    }

    fn remove(&mut self, site: usize) {
        let place = self.order.iter().take_while(|&&other| other != site).count();
        let first: usize =
            self.order[..place].iter().map(|&other| self.basis.rows(other).len()).sum();
        self.factor
            .remove(first..first + self.basis.rows(site).len(), self.right_hand_sides.as_mut());
        let released = self.right_hand_sides.get(.., self.factor.size()..).to_owned();
        self.right_hand_sides.truncate(self.right_hand_sides.nrows(), self.factor.size());
        self.explain(released.as_ref(), -1.0);
        self.order.remove(place);
        self.is_kept[site] = false;
    }

    /// Takes what some columns of Vᵀ explain out of every site's block (`sign` 1), or puts it back (−1).
    fn explain(&mut self, columns: MatRef<'_, f64>, sign: f64) {
        for column in columns.col_iter() {
            let innovation = sign * column[self.targets.len()];
            for (site, block) in self.blocks.iter_mut().enumerate() {
                let mut scaled = [0.0; 4];
                for (i, row) in self.basis.rows(site).enumerate() {
                    scaled[i] = column[row] / self.noise_stds[row];
                    block.vector[i] += scaled[i] * innovation;
                    (0..=i).for_each(|j| block.matrix[i][j] -= sign * scaled[i] * scaled[j]);
                }
            }
        }
        self.work += (self.targets.len() * (self.factor.size() + 50)) as u64;
    }

    /// The change in log Z on dropping each kept site.
    fn drop_ratios(&mut self) -> Vec<f64> {
        let root = self.factor.inverse_root();
        let weights: Vec<f64> =
            root.col_iter().map(|column| inner_product(self.whitened_targets(), column)).collect();
        let (mut ratios, mut first) = (vec![0.0; self.blocks.len()], 0);
        for &site in &self.order {
            let stds = &self.noise_stds[self.basis.rows(site)];
            ratios[site] = drop_ratio(root.subcols(first, stds.len()), &weights[first..], stds);
            first += stds.len();
        }
        self.work += (first as u64).pow(3) / 40;
        ratios
    }
}

impl Search for Growth<'_> {
    fn sample_count(&self) -> usize {
        self.sample_sites.len()
    }

    fn kept(&self) -> Vec<usize> {
        (0..self.sample_count()).filter(|&sample| self.is_kept[self.sample_sites[sample]]).collect()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let log_noise: f64 = self
            .order
            .iter()
            .flat_map(|&site| self.basis.rows(site))
            .map(|row| self.noise_stds[row].ln())
            .sum();
        let log_partition =
            log_noise - 0.5 * (squared_norm(self.whitened_targets()) + self.factor.log_det());
        let dropped: f64 = self
            .misfits
            .iter()
            .zip(&self.is_kept)
            .filter(|(_, kept)| !**kept)
            .map(|(misfit, _)| misfit)
            .sum();
        let nats = if self.order.len() == self.blocks.len() {
            0.0
        } else {
            log_partition - self.log_partition - dropped
        };
        Ok(Cost::new(nats.max(0.0), self.accuracy))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let drops = (scope == Scope::Drops).then(|| self.drop_ratios());
        for (sample, &site) in self
            .sample_sites
            .iter()
            .enumerate()
            .filter(|(_, site)| self.is_kept[**site] == drops.is_some())
        {
            let misfit = self.misfits[site];
            let price = drops.as_ref().map_or_else(
                || self.blocks[site].log_flip_ratio(1.0) + misfit,
                |ratios| ratios[site] - misfit,
            );
            flips.push(Flip { sample, price });
        }
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        for &sample in samples {
            let site = *self
                .sample_sites
                .get(sample)
                .ok_or(ModelError::NoSuchSample { sample, count: self.sample_count() })?;
            if self.is_kept[site] { self.remove(site) } else { self.add(site)? }
        }
        Ok(())
    }

    fn flips_are_local(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.work
    }
}
