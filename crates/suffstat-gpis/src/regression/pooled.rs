//! The sufficiency loss over a regression's rows, if they are too many for one factor.
//!
//! The loss of a subset is what all rows tell, plus the subset's log partition and its rows' expected misfits. The
//! first is one number, so only the rows that are priced need a misfit. They are a random pool, a few times the subset.

use std::{collections::BTreeSet, f64::consts::TAU};

use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search, Stale};

use super::{
    data::{Data, gather},
    neighbours::{Counts, Levels, Space, shuffled},
    process::{Cavity, GivenMean, Moments, Process},
};
use crate::{Error, Kernel, exact::model_error};

/// The least pool. It doubles when it is under so many times the subset.
const POOL: usize = 4096;
const POOL_PER_KEPT: usize = 3;
/// A flip changes the prices among so many times its share of the pool.
const DISTURBED: usize = 2;
/// The step in the log of the rows' weight, by which their misfits are summed.
const STEP: f64 = 1e-3;
/// The work of one kernel entry, and the most rows that a point's work depends on.
const ENTRY_WORK: u64 = 10;
const NEAR_ROWS: u64 = 1500;

pub(super) struct Pooled<'a, K> {
    whole: &'a Process<K>,
    /// The divergence of the prior from the posterior given all rows.
    information: f64,
    /// All rows, in the order in which they join the pool.
    order: Vec<usize>,
    pool: Data,
    levels: Levels,
    /// eᵢ(1), for each row; NaN until it is needed.
    misfits: Vec<f64>,
    /// In ascending order.
    kept: Vec<usize>,
    /// Given those.
    part: Process<K>,
    work: u64,
}

/// The log of the expected likelihood, with each row's peak at 1.
fn log_partition(log_evidence: f64, data: &Data, noise_std: f64) -> f64 {
    let peaks =
        (0..data.count()).map(|row| (TAU * data.noise_variance(row, noise_std * noise_std)).ln());
    log_evidence + 0.5 * peaks.sum::<f64>()
}

/// What a row adds to the log partition of others, which predict it so.
fn log_ratio(Cavity { residual, variance }: Cavity, noise_variance: f64) -> f64 {
    -0.5 * ((variance / noise_variance).ln() + residual * residual / variance)
}

impl<'a, K: Kernel> Pooled<'a, K> {
    pub(super) fn new(whole: &'a Process<K>) -> Result<Self, Error> {
        let at_weight = |log_weight: f64| {
            let mut data = whole.data.clone();
            data.loudness.iter_mut().for_each(|loudness| *loudness /= log_weight.exp());
            Ok::<_, Error>(log_partition(whole.log_evidence_of(&data)?, &data, whole.noise_std))
        };
        let (below, above, count) = (at_weight(-STEP)?, at_weight(STEP)?, whole.data.count());
        let order = shuffled(count, count);
        let pool = whole.data.subset(&order[..POOL.min(count)]);
        Ok(Self {
            information: (above - below) / (2.0 * STEP) - below.midpoint(above),
            levels: Levels::new(&pool, Space::of(&pool, &whole.kernel)),
            misfits: vec![f64::NAN; count],
            kept: Vec::new(),
            part: Self::given(whole, &[])?,
            work: 0,
            whole,
            order,
            pool,
        })
    }

    fn given(whole: &Process<K>, rows: &[usize]) -> Result<Process<K>, Error> {
        whole.like(
            whole.data.subset(rows),
            whole.kernel.clone(),
            GivenMean { mean: Some(whole.level.mean), std: None },
        )
    }

    fn find_misfits(&mut self, rows: &[usize]) {
        let mut rows: Vec<usize> =
            rows.iter().copied().filter(|&row| self.misfits[row].is_nan()).collect();
        if rows.is_empty() {
            return;
        }
        rows.sort_unstable();
        for (&row, cavity) in rows.iter().zip(self.whole.cavities(&rows)) {
            let share = self.whole.noise_variance(row) / cavity.variance;
            self.misfits[row] = 0.5 * (1.0 + share * (cavity.deviation().powi(2) - 1.0));
        }
    }

    /// Of predicting so many points from the kept rows.
    fn spend(&mut self, points: usize) {
        let near = (self.kept.len() as u64).min(NEAR_ROWS);
        self.work += points as u64 * (near * (ENTRY_WORK + near / 16) + 100);
    }

    fn additions(&mut self) -> Vec<Flip> {
        let size = (POOL_PER_KEPT * self.kept.len()).next_power_of_two().min(self.order.len());
        if size > self.pool.count() {
            self.pool = self.whole.data.subset(&self.order[..size]);
            self.levels = Levels::new(&self.pool, Space::of(&self.pool, &self.whole.kernel));
        }
        let (data, mut rows) = (&self.whole.data, self.order[..self.pool.count()].to_vec());
        rows.retain(|row| self.kept.binary_search(row).is_err());
        self.find_misfits(&rows);
        self.spend(rows.len());
        let moments = self.part.moments(&gather(&data.points, data.dimension, &rows));
        let flip = |(&sample, moments): (&usize, Moments)| {
            let noise = self.whole.noise_variance(sample);
            let cavity = Cavity {
                residual: data.values[sample] - moments.mean,
                variance: moments.variance + noise,
            };
            Flip { sample, price: log_ratio(cavity, noise) + self.misfits[sample] }
        };
        rows.iter().zip(moments).map(flip).collect()
    }

    fn drops(&mut self) -> Vec<Flip> {
        self.spend(self.kept.len());
        let cavities = self.part.cavities(&Vec::from_iter(0..self.kept.len()));
        let flip = |(&sample, cavity)| Flip {
            sample,
            price: -log_ratio(cavity, self.whole.noise_variance(sample)) - self.misfits[sample],
        };
        self.kept.iter().zip(cavities).map(flip).collect()
    }
}

impl<K: Kernel> Search for Pooled<'_, K> {
    fn sample_count(&self) -> usize {
        self.order.len()
    }

    fn kept(&self) -> Vec<usize> {
        self.kept.clone()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let Process { data, noise_std, .. } = &self.part;
        let own = log_partition(self.part.log_evidence().map_err(model_error)?, data, *noise_std);
        let nats =
            self.information + own + self.kept.iter().map(|&row| self.misfits[row]).sum::<f64>();
        Ok(Cost::new(
            if self.kept.len() == self.order.len() { 0.0 } else { nats.max(0.0) },
            Accuracy::Approximate,
        ))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        flips.extend(if scope == Scope::Drops { self.drops() } else { self.additions() });
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        let (count, mut kept) = (self.order.len(), BTreeSet::from_iter(self.kept.iter().copied()));
        for &sample in samples {
            if sample >= count {
                return Err(ModelError::NoSuchSample { sample, count });
            }
            if !kept.remove(&sample) {
                kept.insert(sample);
            }
        }
        self.find_misfits(samples);
        self.kept = kept.into_iter().collect();
        self.part = Self::given(self.whole, &self.kept).map_err(model_error)?;
        self.spend(self.kept.len());
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        let counts =
            Counts { nearest: DISTURBED * self.pool.count() / (self.kept.len() + 1), per_level: 0 };
        let near = self.levels.near(self.whole.data.point(sample), counts);
        stale.extend(near.into_iter().map(|place| self.order[place]));
        Stale::Listed
    }

    fn work(&self) -> u64 {
        self.work
    }
}
