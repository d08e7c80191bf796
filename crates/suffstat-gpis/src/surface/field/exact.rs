//! One exact process as a surface's field.

use faer::Mat;
use suffstat_geometry::tuning::PROBES;
use suffstat_info::Observer;
use suffstat_numeric::{Cholesky, dense::product, parallel};

use super::{
    held_out::{Fold, predicted},
    interface::SurfaceField,
};
use crate::surface::{
    evidence::held_out_sets,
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

    fn vertex_stds(&self, vertices: &[[f64; D]]) -> Vec<f64> {
        self.screened_stds(vertices)
    }

    fn store(&self, record: &mut SurfaceRecord) {
        record.sites = self.sites.iter().map(StoredSite::of).collect();
    }

    fn held_out(&self) -> Vec<HeldOut<D>> {
        if self.sites.iter().any(Site::has_estimated_normal) {
            cross_validated(self)
        } else {
            left_out(self, [singles(self)]).concat()
        }
    }

    fn held_out_together(&self) -> Vec<HeldOut<D>> {
        left_out(self, [held_out_sets(&self.sites)]).concat()
    }

    fn held_out_both_ways(&self) -> [Vec<HeldOut<D>>; 2] {
        if self.sites.iter().any(Site::has_estimated_normal) {
            return [self.held_out(), self.held_out_together()];
        }
        left_out(self, [singles(self), held_out_sets(&self.sites)])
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

fn singles<const D: usize>(process: &Process<D>) -> Vec<Vec<usize>> {
    let samples = (0..process.sites.len()).filter(|&site| !process.sites[site].is_anchor);
    samples.map(|site| vec![site]).collect()
}

/// With P a set's block of (K + R)⁻¹, its residuals are P⁻¹ α and their covariance is P⁻¹. The sites of a set
/// share its misfit. One inverse serves all the lists of sets.
fn left_out<const D: usize, const N: usize>(
    process: &Process<D>,
    lists: [Vec<Vec<usize>>; N],
) -> [Vec<HeldOut<D>>; N] {
    if lists.iter().all(Vec::is_empty) {
        return [const { Vec::new() }; N];
    }
    let (root, unit) = (process.factor.inverse_root(), process.prior.parameters.signal_std);
    let leave_out = |_, set: &Vec<usize>| {
        let rows: Vec<_> = set.iter().flat_map(|&site| process.basis.rows(site)).collect();
        let first = *rows.iter().min()?;
        let columns =
            Mat::from_fn(root.nrows() - first, rows.len(), |i, j| root[(first + i, rows[j])]);
        // Only rounding makes the block singular.
        let precision = Cholesky::new(product(columns.transpose(), columns.as_ref())).ok()?;
        let weights: Vec<_> = rows.iter().map(|&row| process.weights[row]).collect();
        let (residuals, covariance) = (precision.solved(weights.clone()), precision.inverse());
        let misfit =
            residuals.iter().zip(weights).map(|(a, b)| a * b).sum::<f64>() / rows.len() as f64;
        let mut next = 0;
        let held_out = set.iter().map(|&site| {
            let (site, row) = (&process.sites[site], next);
            next += site.row_count();
            let noise_variance = process.prior.value_noise_variance(site);
            HeldOut {
                point: site.point,
                misfit: misfit.max(0.0),
                residual: unit * residuals[row],
                field_variance: (unit * unit * covariance[(row, row)] - noise_variance).max(0.0),
                noise_variance,
                group: site.group,
            }
        });
        Some(held_out.collect::<Vec<_>>())
    };
    lists
        .each_ref()
        .map(|sets| parallel::tasks(sets, leave_out).into_iter().flatten().flatten().collect())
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
        for (index, ours) in left_out(process, [singles(process)]).concat().into_iter().enumerate()
        {
            use suffstat_geometry::ImplicitField;
            let mut others = process.sites.clone();
            let site = others.remove(index);
            let without = Process::new(process.prior, others).unwrap();
            close(ours.misfit, (process.misfit() - without.misfit()) / site.row_count() as f64);
            close(ours.residual, -without.value(site.point));
            close(ours.field_variance.sqrt(), without.stds(&[site.point])[0]);
        }
    }

    #[test]
    fn leaving_out_a_set_matches_refitting_without_it() {
        let process = &process_of(&sphere(15, 2), crate::KernelKind::Matern32);
        let (hidden, shown) =
            (&process.sites[4..9], [&process.sites[..4], &process.sites[9..]].concat());
        let twins = predicted(&Process::new(process.prior, shown).unwrap(), hidden);
        let ours = left_out(process, [vec![(4..9).collect()]]).concat();
        assert_eq!(ours.len(), 5);
        for (ours, twin) in ours.iter().zip(twins) {
            suffstat_testkit::assert_close(ours.residual, twin.residual, 1e-6);
            suffstat_testkit::assert_close(ours.field_variance, twin.field_variance, 1e-6);
        }
    }
}
