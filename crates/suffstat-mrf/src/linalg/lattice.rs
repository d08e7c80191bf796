//! The exact factor of a lattice: its diamonds in batches, then their skeleton in dense fronts.

use suffstat_info::ModelError;
use suffstat_numeric::parallel::tasks;

use super::{
    batch::Batch,
    frontal::{self, Skeleton},
    marginals::Marginals,
    takahashi, tangent,
};
use crate::{
    data::{Couplings, Dissection, Storage},
    numeric::{Dual, LANES, Lanes},
};

pub(crate) struct LatticeFactor {
    couplings: Couplings,
    data: Vec<f64>,
    storage: Storage,
    pub(super) log_det: f64,
}

fn batch(couplings: &Couplings, place: usize) -> Batch<'_> {
    let Dissection { diamond, batches, .. } = couplings.grid.dissection();
    Batch { diamond, pixels: &batches[place], couplings }
}

/// One number from each diamond of a batch. The last batch may be short.
#[inline(always)]
fn lanes_of<T>(diamonds: &[T], number: impl Fn(&T) -> f64) -> Lanes {
    let mut lanes = Lanes::default();
    for (lane, diamond) in lanes.0.iter_mut().zip(diamonds) {
        *lane = number(diamond);
    }
    lanes
}

impl LatticeFactor {
    pub(super) fn new(couplings: &Couplings, data: &[f64]) -> Result<Self, ModelError> {
        let dissection = couplings.grid.dissection();
        let mut storage = dissection.take_storage();
        let insides = tasks(&mut storage.diamonds, |place, entries| {
            let batch = batch(couplings, place);
            batch.assemble(data, entries);
            batch.eliminate(entries);
            batch.log_det(entries)
        });
        let mut log_det = insides.into_iter().sum::<Result<f64, _>>()?;
        let rims =
            storage.diamonds.iter().map(|entries| &entries[dissection.diamond.rim_entries()]);
        log_det +=
            Skeleton { data, rims: rims.collect() }.factor(dissection, &mut storage.panels)?;
        Ok(Self { couplings: couplings.clone(), data: data.to_vec(), storage, log_det })
    }

    fn batch(&self, place: usize) -> Batch<'_> {
        batch(&self.couplings, place)
    }

    pub(super) fn solve(&self, values: &mut [f64]) {
        let dissection = self.couplings.grid.dissection();
        let (factors, inner_count) = (&self.storage.diamonds, dissection.diamond.inner_count);
        for channel in values.chunks_exact_mut(self.data.len()) {
            let mut carried =
                tasks(factors, |place, factor| self.batch(place).forward(factor, channel));
            for (place, values) in carried.iter().enumerate() {
                self.batch(place).scatter(inner_count, &values[inner_count..], |pixel, more| {
                    channel[pixel] += more
                });
            }
            let mut skeleton = dissection.on_skeleton(channel);
            frontal::solve(&dissection.root, &self.storage.panels, &mut skeleton);
            dissection
                .order
                .iter()
                .zip(skeleton)
                .for_each(|(&pixel, value)| channel[pixel as usize] = value);
            tasks(&mut carried, |place, values| {
                self.batch(place).backward(&factors[place], channel, values)
            });
            for (place, values) in carried.iter().enumerate() {
                self.batch(place)
                    .scatter(0, &values[..inner_count], |pixel, value| channel[pixel] = value);
            }
        }
    }

    pub(super) fn marginals(&self) -> Marginals {
        let _span = tracing::debug_span!("invert").entered();
        let Dissection { diamond, root, .. } = self.couplings.grid.dissection();
        let rims = takahashi::on_rims(root, &self.storage.panels);
        let of_batches = tasks(rims.chunks(LANES), |place, rims| {
            let batch = self.batch(place);
            let covariance = batch
                .invert(&self.storage.diamonds[place], |entry| lanes_of(rims, |rim| rim[entry]));
            let variances =
                (0..diamond.node_count()).map(|node| covariance[diamond.diagonal(node)]);
            (variances.collect::<Vec<_>>(), batch.prior_shares(&covariance))
        });
        let [mut variances, mut prior_shares] = [(); 2].map(|()| vec![0.0; self.data.len()]);
        for (place, (own_variances, shares)) in of_batches.iter().enumerate() {
            self.batch(place)
                .scatter(0, own_variances, |pixel, variance| variances[pixel] = variance);
            self.batch(place).scatter(0, shares, |pixel, share| prior_shares[pixel] += share);
        }
        Marginals { variances, prior_shares }
    }

    /// Minus the derivative of the variances when the diagonal of Q grows along `filling`.
    pub(super) fn sandwich(&self, filling: &[f64]) -> Vec<f64> {
        let dissection = self.couplings.grid.dissection();
        let diamond = &dissection.diamond;
        // Found twice, which is about as quick as keeping them in memory between.
        let dual_factor = |place: usize| {
            let (batch, mut plain) = (self.batch(place), Vec::new());
            batch.assemble(&self.data, &mut plain);
            let mut entries: Vec<_> =
                plain.into_iter().map(|value| Dual { value, slope: Lanes::default() }).collect();
            for node in 0..diamond.inner_count {
                entries[diamond.diagonal(node)].slope = batch.gather(node, filling, 0.0);
            }
            batch.eliminate(&mut entries);
            entries
        };
        let slopes = tasks(0..dissection.batches.len(), |place, _| {
            dual_factor(place)[diamond.rim_entries()]
                .iter()
                .map(|entry| entry.slope)
                .collect::<Vec<_>>()
        });
        let slopes: Vec<&[Lanes]> = slopes.iter().map(Vec::as_slice).collect();
        let rims = tangent::on_rims(dissection, &self.storage.panels, filling, &slopes);
        let of_batches = tasks(rims.chunks(LANES), |place, rims| {
            let covariance = self.batch(place).invert(&dual_factor(place), |entry| Dual {
                value: lanes_of(rims, |rim| rim.value[entry]),
                slope: lanes_of(rims, |rim| rim.slope[entry]),
            });
            (0..diamond.node_count())
                .map(|node| covariance[diamond.diagonal(node)].slope)
                .collect::<Vec<_>>()
        });
        let mut result = vec![0.0; filling.len()];
        for (place, slopes) in of_batches.iter().enumerate() {
            self.batch(place).scatter(0, slopes, |pixel, slope| result[pixel] = -slope);
        }
        result
    }
}

impl Drop for LatticeFactor {
    fn drop(&mut self) {
        self.couplings.grid.dissection().return_storage(std::mem::take(&mut self.storage));
    }
}
