//! The sufficiency loss of a surface with many sites, summed over spatial patches.
//!
//! The loss of a subset S is G(S) − G(all), with G(S) = log Z(S) + Σ eᵢ(1) over S. Here log Z is a
//! sum over patches, each given the nearest kept sites of earlier patches, and eᵢ(1) and the prices
//! come from a patch with the nearest sites on every side, so prices see across borders. Patches are
//! as large as the subset is sparse, which makes a pass cost in proportion to the number kept.

mod patch;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

use rustc_hash::FxHashMap;
use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search, Stale};
use suffstat_numeric::parallel;

use self::{
    patch::Field,
    tree::{LEAF_SITES, Patch, Subset},
};
use super::{prior::Prior, site::Site};
use crate::neighbours::Neighbours;

/// A patch that prices additions holds at most this many kept sites, unless it is a leaf.
const KEPT_AMONG_CANDIDATES: usize = 2;
/// However few are kept, additions are priced in at least this many patches, if there are as many leaves.
const MIN_PRICED_PATCHES: usize = 64;
/// A patch of kept sites holds at most this many, unless it is a leaf.
const KEPT_IN_PATCH: usize = 16;
/// An addition makes stale what is nearer to it than this many kept sites.
const ADD_REACH: usize = 2;
/// A drop makes stale this many kept sites, itself included.
const DROP_REACH: usize = 7;
/// The work of putting one point in a k-d tree.
const INDEX_WORK: u64 = 100;

/// A search over the sites that are not anchors, starting with none kept.
pub(super) fn search<const D: usize>(
    prior: &Prior,
    sites: &[Site<D>],
) -> Result<Box<dyn Search + Send>, ModelError> {
    Ok(Box::new(LocalSearch::new(prior, sites)?))
}

/// What the last pass found in each patch. A patch that comes up unchanged is not computed again.
#[derive(Default)]
struct Memo<T>(FxHashMap<Patch, T>);

impl<T: Clone + Send + Sync> Memo<T> {
    /// Results are in the patches' order. `compute` adds its work to its second argument.
    fn pass(
        &mut self,
        patches: Vec<Patch>,
        work: &mut u64,
        compute: impl Fn(&Patch, &mut u64) -> Result<T, ModelError> + Sync,
    ) -> Result<Vec<T>, ModelError> {
        let find = |patch: &Patch| {
            let mut work = patch.lookup_work();
            let known = self.0.get(patch).cloned();
            (known.map_or_else(|| compute(patch, &mut work), Ok), work)
        };
        let (results, works): (Vec<_>, Vec<u64>) =
            parallel::tasks(&patches, |_, patch| find(patch)).into_iter().unzip();
        *work += works.iter().sum::<u64>();
        let results: Vec<T> = results.into_iter().collect::<Result<_, _>>()?;
        self.0 = patches.into_iter().zip(results.iter().cloned()).collect();
        Ok(results)
    }
}

/// A *place* is a site's position in the spatial order.
struct LocalSearch<const D: usize> {
    field: Field<D>,
    sample_places: Vec<usize>,
    everything: Neighbours<D>,
    /// eᵢ(1) at each place.
    misfits: Vec<f64>,
    /// log Z(all).
    log_partition: f64,
    /// The kept samples and the anchors.
    kept: Subset<D>,
    loss: Option<f64>,
    partitions: Memo<f64>,
    adds: Memo<Vec<Flip>>,
    drops: Memo<Vec<Flip>>,
    work: u64,
}

impl<const D: usize> LocalSearch<D> {
    fn new(prior: &Prior, sites: &[Site<D>]) -> Result<Self, ModelError> {
        let field = Field::new(prior, sites);
        let mut sample_places = vec![0; field.samples.iter().flatten().count()];
        for (place, sample) in field.samples.iter().enumerate() {
            sample.iter().for_each(|&sample| sample_places[sample] = place);
        }
        let all = Subset::new(&field.sites, (0..sites.len()).collect());
        let mut work = 2 * INDEX_WORK * sites.len() as u64;
        let patches = all.patches(KEPT_IN_PATCH, usize::MAX, |run| all.surrounded(run));
        let misfits =
            Memo::default().pass(patches, &mut work, |patch, work| field.misfits(patch, work))?;
        let log_partition = log_partition(&field, &all, &mut Memo::default(), &mut work)?;
        let anchors = (0..sites.len()).filter(|&place| field.samples[place].is_none()).collect();
        Ok(Self {
            kept: Subset::new(&field.sites, anchors),
            everything: all.into_neighbours(),
            misfits: misfits.concat(),
            loss: None,
            partitions: Memo::default(),
            adds: Memo::default(),
            drops: Memo::default(),
            field,
            sample_places,
            log_partition,
            work,
        })
    }

    fn place(&self, sample: usize) -> Result<usize, ModelError> {
        let count = self.sample_count();
        self.sample_places.get(sample).copied().ok_or(ModelError::NoSuchSample { sample, count })
    }

    /// The dropped sites of a run, thinned evenly to a leaf's number, given the kept ones around.
    fn candidates(&self, run: Range<usize>) -> Patch {
        let stride = run.len().div_ceil(LEAF_SITES);
        self.offer(run.step_by(stride).collect())
    }

    fn offer(&self, places: Vec<usize>) -> Patch {
        let given = self.kept.around(self.field.centre(&places), &places);
        let own = places.into_iter().filter(|&place| !self.kept.contains(place)).collect();
        Patch { own, given }
    }

    fn loss(&mut self) -> Result<f64, ModelError> {
        let kept = log_partition(&self.field, &self.kept, &mut self.partitions, &mut self.work)?;
        let dropped: f64 = self.kept.gaps().flat_map(|gap| &self.misfits[gap]).sum();
        self.work += self.misfits.len() as u64;
        // The terms come from different local processes, so a loss near zero can fall just below it.
        Ok((kept - self.log_partition - dropped).max(0.0))
    }
}

/// log Z of a subset, by the chain rule over its patches.
fn log_partition<const D: usize>(
    field: &Field<D>,
    subset: &Subset<D>,
    memo: &mut Memo<f64>,
    work: &mut u64,
) -> Result<f64, ModelError> {
    let patches = subset.patches(KEPT_IN_PATCH, usize::MAX, |run| subset.preceded(run));
    Ok(memo.pass(patches, work, |patch, work| field.log_partition(patch, work))?.iter().sum())
}

impl<const D: usize> Search for LocalSearch<D> {
    fn sample_count(&self) -> usize {
        self.sample_places.len()
    }

    fn kept(&self) -> Vec<usize> {
        let mut kept: Vec<usize> =
            self.kept.places().iter().filter_map(|&place| self.field.samples[place]).collect();
        kept.sort_unstable();
        kept
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let nats = self.loss.map_or_else(|| self.loss(), Ok)?;
        self.loss = Some(nats);
        Ok(Cost::new(nats, Accuracy::Approximate))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let (field, misfits, kept) = (&self.field, &self.misfits, &self.kept);
        let add = |patch: &Patch, work: &mut u64| field.add_prices(patch, misfits, work);
        let drop = |patch: &Patch, work: &mut u64| field.drop_prices(patch, misfits, work);
        let priced = match scope {
            Scope::Drops => {
                let patches = kept.patches(KEPT_IN_PATCH, usize::MAX, |run| kept.surrounded(run));
                self.drops.pass(patches, &mut self.work, drop)?
            }
            Scope::Adds => {
                let longest = misfits.len().div_ceil(MIN_PRICED_PATCHES);
                let patches =
                    kept.patches(KEPT_AMONG_CANDIDATES, longest, |run| self.candidates(run));
                self.adds.pass(patches, &mut self.work, add)?
            }
            Scope::AddsNear(sample) => {
                let place = self.place(sample)?;
                let near = self.everything.k_nearest(field.sites[place].point, LEAF_SITES);
                let others = near.iter().map(|near| near.index).filter(|&other| other != place);
                let patch = self.offer(others.chain([place]).collect());
                vec![add(&patch, &mut self.work)?]
            }
        };
        flips.extend(priced.into_iter().flatten());
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        let mut places = self.kept.places().to_vec();
        for &sample in samples {
            places.push(self.place(sample)?);
        }
        places.sort();
        let odd = places.chunk_by(|a, b| a == b).filter(|repeats| repeats.len() % 2 == 1);
        self.kept = Subset::new(&self.field.sites, odd.map(|repeats| repeats[0]).collect());
        self.loss = None;
        self.work += INDEX_WORK * places.len() as u64;
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        let Ok(place) = self.place(sample) else { return Stale::All };
        let point = self.field.sites[place].point;
        let near = if self.kept.contains(place) {
            self.kept.nearest(point, DROP_REACH)
        } else if let Some(reach) = self.kept.nearest(point, ADD_REACH).get(ADD_REACH - 1) {
            self.everything.within(point, reach.squared_distance.sqrt())
        } else {
            return Stale::All;
        };
        stale.extend(near.iter().filter_map(|near| self.field.samples[near.index]));
        Stale::Listed
    }

    fn work(&self) -> u64 {
        self.work
    }
}
