//! A small process, pared down to what a query needs.

use suffstat_geometry::{Jet, vector::dot};
use suffstat_info::Observer;

use crate::surface::{
    process::{Basis, Coefficients, Prior, Process, Site, Turn, relinearised},
    tuning::{CHART_ROUNDS, INDUCING_POINTS},
};

/// The process of these sites, or of as many of the first as the arithmetic can tell apart.
pub(super) fn local_process<const D: usize>(
    prior: Prior,
    mut sites: Vec<Site<D>>,
) -> Option<Process<D>> {
    let process = loop {
        match Process::new(prior, sites.clone()) {
            Ok(process) => break process,
            Err(_) if sites.len() > 1 => sites.truncate(sites.len() * 2 / 3),
            Err(_) => return None,
        }
    };
    // Within 8° the slope is right to a hundredth, and a fit is spared.
    let turn = |Turn { old, fitted, .. }| (0.0..0.99).contains(&dot(old, fitted)).then_some(fitted);
    relinearised(process, CHART_ROUNDS, &turn, &Observer::default()).ok()
}

#[derive(Debug)]
pub(crate) struct CompactProcess<const D: usize> {
    basis: Basis<D>,
    coefficients: Vec<Coefficients<D>>,
    /// The leading `rows` of the factor, column by column, with the diagonal inverted. Heeding only
    /// those rows can only widen the std.
    factor: Vec<f64>,
    rows: usize,
    /// The sites that own those rows.
    sites: usize,
    /// The variance is multiplied by this, where the sites are rougher than the prior expects.
    inflation: f64,
}

impl<const D: usize> CompactProcess<D> {
    pub(crate) fn new(process: Process<D>, most_rows: usize) -> Self {
        let all = process.basis.row_count();
        let rows = all.min(most_rows);
        let (mut factor, mut diagonal) = (process.factor.leading_triangle(rows), 0);
        for length in (1..=rows).rev() {
            factor[diagonal] = factor[diagonal].recip();
            diagonal += length;
        }
        let inflation = (process.misfit() / all.max(1) as f64).max(1.0);
        let sites = rows.checked_sub(1).map_or(0, |last| process.basis.site_of_row(last) + 1);
        Self {
            basis: process.basis,
            coefficients: process.coefficients,
            factor,
            rows,
            sites,
            inflation,
        }
    }

    pub(crate) fn jet(&self, prior: &Prior, point: [f64; D]) -> Jet<D> {
        prior.jet(self.basis.jet(&self.coefficients, self.basis.place(point)))
    }

    pub(crate) fn variance(&self, prior: &Prior, point: [f64; D]) -> f64 {
        // No process here has more sites than the inducing points, nor a site more than four rows.
        let mut column = [0.0; 4 * INDUCING_POINTS];
        self.basis.value_column(self.basis.place(point), self.sites, &mut column);
        let (mut factor, mut explained) = (&self.factor[..], 0.0);
        for row in 0..self.rows {
            let (own, rest) = factor.split_at(self.rows - row);
            let whitened = column[row] * own[0];
            for (entry, lower) in column[row + 1..].iter_mut().zip(&own[1..]) {
                *entry -= lower * whitened;
            }
            (factor, explained) = (rest, explained + whitened * whitened);
        }
        ((1.0 - explained).max(0.0) * self.inflation).min(1.0) * prior.parameters.signal_std.powi(2)
    }
}
