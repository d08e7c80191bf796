//! The stds of an exact process at the many vertices of a mesh.
//!
//! Near sites screen off far ones. So a compact batch of vertices is given only its nearest sites, which can only
//! widen a std. A few probes, where the other sites would matter most, are solved in full, and so is the
//! whole batch if they differ.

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
const PROBES: usize = 8;
/// The share by which a probe's std may be too wide.
const TOLERANCE: f64 = 2e-4;

/// A batch's stds from its nearest sites, and which of them to check.
struct Screened {
    stds: Vec<f64>,
    probes: [usize; PROBES],
}

impl<const D: usize> Process<D> {
    pub(crate) fn screened_stds(&self, points: &[[f64; D]]) -> Vec<f64> {
        // Factoring costs as much as solving for a third as many points as there are rows.
        if self.basis.row_count() < 2 * NEAR_ROWS || points.len() < BATCH {
            return self.stds(points);
        }
        let (mut order, mut batches) = (Vec::from_iter(0..points.len()), Vec::new());
        halve(points, &mut order, &mut batches);
        let screened = parallel::tasks(&batches, |_, batch| self.given_nearest(batch));
        let probed = batches
            .iter()
            .zip(&screened)
            .flat_map(|(batch, own)| own.probes.map(|probe| batch[probe]));
        let exact = self.stds(&probed.collect::<Vec<_>>());
        let found = parallel::tasks(
            batches.iter().zip(screened),
            |place, (batch, Screened { stds, probes })| {
                let mut pairs = probes.iter().zip(&exact[place * PROBES..]);
                let agrees = pairs.all(|(&probe, exact)| stds[probe] <= (1.0 + TOLERANCE) * exact);
                if agrees { stds } else { self.stds(batch) }
            },
        );
        let mut stds = vec![0.0; points.len()];
        order.into_iter().zip(found.concat()).for_each(|(index, std)| stds[index] = std);
        stds
    }

    fn given_nearest(&self, batch: &[[f64; D]]) -> Screened {
        let mut sites = self.sites.clone();
        let gap = |site: &Site<D>| {
            batch
                .iter()
                .step_by(4)
                .map(|&point| squared_distance(point, site.point).to_bits())
                .min()
        };
        sites.sort_by_cached_key(gap);
        let others = sites.split_off(NEAR_ROWS * sites.len() / row_count(&sites));
        let basis = Basis::new(&self.prior, batch[0], &sites);
        let noises: Vec<f64> = sites.iter().flat_map(|site| self.prior.noises(site)).collect();
        let mut stds = vec![f64::INFINITY; batch.len()];
        // Should rounding spoil the factor, the stds stay infinite, and no probe agrees.
        _ = Spread::default().stds_into(&basis, &noises, batch, &mut stds);
        stds.iter_mut().for_each(|std| *std *= self.prior.parameters.signal_std);
        // A vertex is exposed if it is uncertain, and near to a site that was left out.
        let exposure = |(&point, std): (&[f64; D], &f64)| {
            let squares =
                others.iter().take(sites.len()).map(|site| squared_distance(point, site.point));
            std * std / squares.fold(f64::INFINITY, f64::min)
        };
        let exposures: Vec<f64> = batch.iter().zip(&stds).map(exposure).collect();
        Screened { probes: probes_of(batch, &exposures), stds }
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

/// The most exposed vertex, and then each that is most exposed for its distance from those before it.
fn probes_of<const D: usize>(batch: &[[f64; D]], exposures: &[f64]) -> [usize; PROBES] {
    let diagonal = Bounds::around(batch.iter().copied()).map_or(0.0, |all| all.diagonal());
    let mut gaps = vec![diagonal * diagonal; batch.len()];
    std::array::from_fn(|_| {
        let claim = |&index: &usize| (gaps[index] * exposures[index]).to_bits();
        let probe = (0..batch.len()).max_by_key(claim).unwrap_or(0);
        for (gap, &point) in gaps.iter_mut().zip(batch) {
            *gap = gap.min(squared_distance(point, batch[probe]));
        }
        probe
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use suffstat_geometry::vector::{add_scaled, unit};

    use crate::{
        Contact, KernelKind,
        surface::shapes::{KERNELS, process_of, sphere},
    };

    proptest! {
        #![proptest_config(suffstat_testkit::config(8))]

        /// A batch's nearest sites may all lie in one cluster, or far off across an untouched cap.
        #[test]
        fn clusters_and_gaps_leave_a_mesh_the_stds_of_a_query(
            clustered in 0..300usize,
            spread in 0.02..0.5f64,
            cap in 0.0..1.0f64,
            seed: u64,
        ) {
            let mut contacts = sphere(700, seed);
            contacts.retain(|contact| contact.point[2] < cap);
            contacts.truncate(330);
            for contact in contacts.iter_mut().take(clustered) {
                let normal = unit(add_scaled([1.0, 0.0, 0.0], spread, contact.point)).unwrap();
                *contact = Contact::new(normal, normal);
            }
            let process = process_of(&contacts, KernelKind::Matern32);
            let points: Vec<_> = sphere(3000, 2).iter().map(|contact| contact.point).collect();
            for (ours, twin) in process.screened_stds(&points).into_iter().zip(process.stds(&points)) {
                prop_assert!((1.0 - 1e-7..1.003).contains(&(ours / twin)), "{ours} against {twin}");
            }
        }
    }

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
