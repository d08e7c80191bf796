//! The stds of an exact process at the many vertices of a mesh.
//!
//! Near sites screen off far ones. So a compact batch of vertices is given only its nearest sites, which can only
//! widen a std. A few probes on the batch's rim are solved in full, and so is the whole batch if they differ.

use suffstat_geometry::{Bounds, vector::squared_distance};
use suffstat_numeric::{median_split, parallel};

use super::{
    basis::Basis,
    conditioned::Process,
    rows::Spread,
    site::{Site, row_count},
};

/// The most vertices of a batch, the rows that it is given, and its probes.
const BATCH: usize = 240;
const NEAR_ROWS: usize = 512;
const PROBES: usize = 6;
/// The share by which a probe's std may be too wide.
const TOLERANCE: f64 = 3e-4;

impl<const D: usize> Process<D> {
    pub(crate) fn screened_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        // Factoring costs as much as solving for a third as many points as there are rows.
        if self.basis.row_count() < 2 * NEAR_ROWS || points.len() < BATCH {
            return self.stds(points);
        }
        let (mut order, mut batches) = (Vec::from_iter(0..points.len()), Vec::new());
        halve(points, &mut order, &mut batches);
        let probes = parallel::tasks(&batches, |_, batch| probes_of(batch));
        let probed =
            batches.iter().zip(&probes).flat_map(|(batch, own)| own.map(|probe| batch[probe]));
        let exact = self.stds(&probed.collect::<Vec<_>>());
        let found = parallel::tasks(batches.iter().zip(probes), |place, (batch, probes)| {
            let agrees = |stds: &Vec<f64>| {
                let mut pairs = probes.iter().zip(&exact[place * PROBES..]);
                pairs.all(|(&probe, exact)| stds[probe] <= (1.0 + TOLERANCE) * exact)
            };
            self.given_nearest(batch).filter(agrees).unwrap_or_else(|| self.stds(batch))
        });
        let mut stds = vec![0.0; points.len()];
        order.into_iter().zip(found.concat()).for_each(|(index, std)| stds[index] = std);
        stds
    }

    fn given_nearest(&self, batch: &[[f64; D]]) -> Option<Vec<f64>> {
        let mut sites = self.sites.clone();
        let gap = |site: &Site<D>| {
            batch
                .iter()
                .step_by(4)
                .map(|&point| squared_distance(point, site.point).to_bits())
                .min()
        };
        sites.sort_by_cached_key(gap);
        sites.truncate(NEAR_ROWS * sites.len() / row_count(&sites));
        let basis = Basis::new(&self.prior, batch[0], &sites);
        let noises: Vec<f64> = sites.iter().flat_map(|site| self.prior.noises(site)).collect();
        let mut stds = vec![0.0; batch.len()];
        Spread::default().stds_into(&basis, &noises, batch, &mut stds).ok()?;
        Some(stds.into_iter().map(|std| std * self.prior.parameters.signal_std).collect())
    }
}

/// Reorders `order` into compact batches, and lists the points of each.
fn halve<const D: usize>(
    points: &[[f64; D]],
    order: &mut [usize],
    batches: &mut Vec<Vec<[f64; D]>>,
) {
    if order.len() <= BATCH {
        return batches.push(order.iter().map(|&index| points[index]).collect());
    }
    median_split(order, D, |&index, axis| points[index][axis]);
    let (low, high) = order.split_at_mut(order.len() / 2);
    halve(points, low, batches);
    halve(points, high, batches);
}

/// Each the furthest point from the middle and from those before it.
fn probes_of<const D: usize>(batch: &[[f64; D]]) -> [usize; PROBES] {
    let mut latest = Bounds::around(batch.iter().copied()).map_or([0.0; D], |all| all.centre());
    let mut gaps = vec![f64::INFINITY; batch.len()];
    std::array::from_fn(|_| {
        for (gap, &point) in gaps.iter_mut().zip(batch) {
            *gap = gap.min(squared_distance(point, latest));
        }
        let furthest = (0..batch.len()).max_by_key(|&index| gaps[index].to_bits()).unwrap_or(0);
        latest = batch[furthest];
        furthest
    })
}

#[cfg(test)]
mod tests {
    use crate::surface::shapes::{KERNELS, process_of, sphere};

    /// The smoother kernels screen so poorly that their batches must be solved in full.
    #[test]
    fn screened_stds_are_never_narrower_and_hardly_wider() {
        let points: Vec<_> = sphere(3000, 2).iter().map(|contact| contact.point).collect();
        let mut screened = 0;
        for kernel in KERNELS {
            let process = process_of(&sphere(320, 1), kernel);
            for (ours, twin) in
                process.screened_stds(&points).into_iter().zip(process.stds(&points))
            {
                assert!(
                    (1.0 - 1e-7..1.003).contains(&(ours / twin)),
                    "{kernel}: {ours} against {twin}"
                );
                screened += usize::from(ours > (1.0 + 1e-7) * twin);
            }
        }
        assert!(screened > 500, "{screened}");
    }
}
