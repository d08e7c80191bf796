//! One exact process as a surface's field.

use faer::Mat;
use suffstat_geometry::tuning::PROBES;
use suffstat_info::Observer;
use suffstat_numeric::{Cholesky, dense::inner_product, parallel};

use super::{
    held_out::{Fold, predicted},
    interface::SurfaceField,
};
use crate::surface::{
    process::{Prior, Process, Site, Turn, affordable_rounds, relinearised, row_count},
    record::{StoredSite, SurfaceRecord},
    tuning::FOLDS,
    uncertainty::HeldOut,
};

impl<const D: usize> SurfaceField<D> for Process<D> {
    fn prior(&self) -> &Prior {
        &self.prior
    }

    fn sites(&self) -> &[Site<D>] {
        &self.sites
    }

    fn log_evidence(&self) -> f64 {
        Process::log_evidence(self)
    }

    fn stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        Process::stds(self, points)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        record.sites = self.sites.iter().map(StoredSite::of).collect();
    }

    fn held_out(&self) -> Vec<HeldOut<D>> {
        if self.sites.iter().any(Site::has_estimated_normal) {
            cross_validated(self)
        } else {
            left_out(self)
        }
    }

    fn process(&self) -> Option<&Process<D>> {
        Some(self)
    }
}

/// Estimated normals were fitted to their neighbours, so leaving out one site would not hide it. Whole
/// folds are left out, and the other normals turned until they have forgotten them.
fn cross_validated<const D: usize>(process: &Process<D>) -> Vec<HeldOut<D>> {
    let predict = |number, _| {
        let Fold { hidden, shown } = Fold::new(&process.sites, number);
        let rounds = affordable_rounds(row_count(&shown));
        // Only rounding makes a part singular where the whole was not.
        let rest = Process::new(process.prior, shown).ok()?;
        let rest = relinearised(rest, rounds, &Turn::over_relaxed, &Observer::default()).ok()?;
        Some(predicted(&rest, &hidden))
    };
    let folds = (FOLDS * PROBES).div_ceil(process.sites.len().max(1)).min(FOLDS);
    parallel::tasks(0..folds, predict).into_iter().flatten().flatten().collect()
}

/// With P a site's block of (K + R)⁻¹, its residual is P⁻¹ α and the covariance of that is P⁻¹.
fn left_out<const D: usize>(process: &Process<D>) -> Vec<HeldOut<D>> {
    let (root, unit) = (process.factor.inverse_root(), process.prior.parameters.signal_std);
    let leave_out = |(index, site): (usize, &Site<D>)| {
        let rows = process.basis.rows(index);
        let (columns, weights) = (root.get(rows.start.., rows.clone()), &process.weights[rows]);
        let block = Mat::from_fn(weights.len(), weights.len(), |i, j| {
            inner_product(columns.col(i), columns.col(j))
        });
        // Only rounding makes the block singular.
        let precision = Cholesky::new(block).ok().filter(|_| !site.is_anchor)?;
        let residuals = precision.solved(weights.to_vec());
        let misfit =
            residuals.iter().zip(weights).map(|(a, b)| a * b).sum::<f64>() / weights.len() as f64;
        let variance =
            precision.solved((0..weights.len()).map(|row| f64::from(row == 0)).collect())[0];
        let noise_variance = process.prior.value_noise_variance(site);
        Some(HeldOut {
            point: site.point,
            misfit: misfit.max(0.0),
            residual: unit * residuals[0],
            field_variance: (unit * unit * variance - noise_variance).max(0.0),
            noise_variance,
        })
    };
    process.sites.iter().enumerate().filter_map(leave_out).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::surface::shapes::{process_of, sphere};

    #[test]
    fn leaving_out_matches_refitting_without_each_site() {
        let process = &process_of(&sphere(15, 2), crate::KernelKind::Matern32);
        let close = |ours: f64, twin: f64| {
            assert!((ours - twin).abs() < 1e-6 * (1.0 + twin.abs()), "{ours} against {twin}")
        };
        for (index, ours) in left_out(process).into_iter().enumerate() {
            use suffstat_geometry::ImplicitField;
            let mut others = process.sites.clone();
            let site = others.remove(index);
            let without = Process::new(process.prior, others).unwrap();
            close(ours.misfit, (process.misfit() - without.misfit()) / site.row_count() as f64);
            close(ours.residual, -without.value(site.point));
            close(ours.field_variance.sqrt(), without.stds(&[site.point])[0]);
        }
    }
}
