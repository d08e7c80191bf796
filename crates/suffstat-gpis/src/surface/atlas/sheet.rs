//! A small process, pared down to what a query needs.

use crate::{
    surface::{
        basis::{Basis, Coefficients},
        jet::Jet,
        prior::Prior,
        process::Process,
        site::{Normal, Site},
    },
    vector::{dot, unit},
};

/// The most rows of a sheet. A query holds one column on its stack.
pub(super) const MAX_ROWS: usize = 192;
/// How often estimated normals are turned to the fitted gradient.
const RELINEARISATIONS: usize = 2;

/// The process of these sites, or of as many of the first as the arithmetic can tell apart.
pub(super) fn fit<const D: usize>(prior: Prior, mut sites: Vec<Site<D>>) -> Option<Process<D>> {
    let mut process = loop {
        match Process::new(prior, sites.clone()) {
            Ok(process) => break process,
            Err(_) if sites.len() > 1 => sites.truncate(sites.len() * 2 / 3),
            Err(_) => return None,
        }
    };
    for _ in 0..RELINEARISATIONS {
        let mut has_turned = false;
        for site in &mut sites {
            if let Normal::Estimated(old) = site.normal
                && let Some(new) = unit(process.jet(site.point).gradient)
                // Within 8° the slope is right to a hundredth.
                && (0.0..0.99).contains(&dot(old, new))
            {
                (site.normal, has_turned) = (Normal::Estimated(new), true);
            }
        }
        match has_turned.then(|| Process::new(prior, sites.clone())) {
            Some(Ok(turned)) => process = turned,
            _ => break,
        }
    }
    Some(process)
}

#[derive(Debug)]
pub(super) struct Sheet<const D: usize> {
    basis: Basis<D>,
    coefficients: Vec<Coefficients<D>>,
    /// The leading `rows` of the factor, column by column, with the diagonal inverted. Heeding only
    /// those rows can only widen the std.
    factor: Vec<f64>,
    rows: usize,
    /// The variance is multiplied by this, where the sites are rougher than the prior expects.
    inflation: f64,
}

impl<const D: usize> Sheet<D> {
    pub(super) fn new(process: Process<D>, most_rows: usize) -> Self {
        let (all, lower) = (process.basis.row_count(), process.factor.lower());
        let rows = all.min(most_rows);
        let mut factor = Vec::with_capacity(rows * (rows + 1) / 2);
        for column in 0..rows {
            factor.push(lower[(column, column)].recip());
            factor.extend((column + 1..rows).map(|row| lower[(row, column)]));
        }
        let inflation = (process.misfit() / all.max(1) as f64).max(1.0);
        Self { basis: process.basis, coefficients: process.coefficients, factor, rows, inflation }
    }

    pub(super) fn jet(&self, prior: &Prior, point: [f64; D]) -> Jet<D> {
        prior.jet(self.basis.jet(&self.coefficients, self.basis.place(point)))
    }

    pub(super) fn variance(&self, prior: &Prior, point: [f64; D]) -> f64 {
        let mut column = [0.0; MAX_ROWS];
        self.basis.value_column(self.basis.place(point), &mut column);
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
