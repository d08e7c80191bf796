//! A surface's process, as the exact search sees it.

use std::ops::Range;

use faer::MatMut;
use suffstat_info::{Accuracy, ModelError};

use super::{basis::Basis, conditioned::Process};
use crate::exact::{Growth, Sites, Whole, row_misfits};

/// eᵢ(1), for each site.
pub(super) fn site_misfits<const D: usize>(process: &Process<D>) -> Vec<f64> {
    let of_rows = row_misfits(&process.factor, &process.weights, &process.noises());
    (0..process.sites.len()).map(|site| of_rows[process.basis.rows(site)].iter().sum()).collect()
}

pub(crate) fn exact_search<const D: usize>(
    process: &Process<D>,
    accuracy: Accuracy,
) -> Result<Growth<'static>, ModelError> {
    let whole = Whole {
        targets: process.targets(),
        noise_variances: process.noises(),
        is_anchor: process.sites.iter().map(|site| site.is_anchor).collect(),
        log_partition: process.log_partition(),
        misfits: site_misfits(process),
    };
    Growth::new(Box::new(process.basis.clone()), whole, accuracy)
}

impl<const D: usize> Sites for Basis<D> {
    fn site_count(&self) -> usize {
        self.site_count()
    }

    fn rows(&self, site: usize) -> Range<usize> {
        self.rows(site)
    }

    fn prior_variance(&self, _site: usize, row: usize) -> f64 {
        self.prior_variance(row)
    }

    fn columns(&self, site: usize, columns: MatMut<'_, f64>) {
        self.columns(self.place_of(site), self.directions(site), 0, columns);
    }
}
