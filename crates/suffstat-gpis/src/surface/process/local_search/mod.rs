//! The sufficiency loss of a surface with many sites, summed over spatial windows.
//!
//! The loss of a subset S is G(S) − G(all), with G(S) = log Z(S) + Σ eᵢ(1) over S. Here log Z is a
//! sum over windows, each given the nearest kept sites of earlier windows, and eᵢ(1) and the prices
//! come from a window with the nearest sites on every side, so prices see across borders. Windows are
//! as large as the subset is sparse, which makes a pass cost in proportion to the number kept.

mod terms;
#[cfg(test)]
mod tests;
mod windows;

use std::ops::Range;

use rustc_hash::FxHashMap;
use suffstat_geometry::{Neighbours, tuning::RING};
use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search, Stale};
use suffstat_numeric::parallel;

use self::{
    terms::{INDEX_WORK, OrderedSites},
    windows::{LEAF_SITES, Subset, Window},
};
use super::{prior::Prior, site::Site};
use crate::surface::tuning::{KEPT_AROUND, MIN_PRICED_WINDOWS, PREDICTORS};

/// A search over the sites that are not anchors, starting with none kept.
pub(crate) fn search_in_windows<const D: usize>(
    prior: &Prior,
    sites: &[Site<D>],
) -> Result<Box<dyn Search + Send>, ModelError> {
    Ok(Box::new(LocalSearch::new(prior, sites)?))
}

/// What the last pass found in each window. A window that comes up unchanged is not computed again.
#[derive(Default)]
struct Memo<T>(FxHashMap<Window, T>);

impl<T: Clone + Send + Sync> Memo<T> {
    /// Results are in the windows' order. `compute` adds its work to its second argument.
    fn pass(
        &mut self,
        windows: Vec<Window>,
        work: &mut u64,
        compute: impl Fn(&Window, &mut u64) -> Result<T, ModelError> + Sync,
    ) -> Result<Vec<T>, ModelError> {
        let find = |window: &Window| {
            let mut work = window.lookup_work();
            let known = self.0.get(window).cloned();
            (known.map_or_else(|| compute(window, &mut work), Ok), work)
        };
        let (results, works): (Vec<_>, Vec<u64>) =
            parallel::tasks(&windows, |_, window| find(window)).into_iter().unzip();
        *work += works.iter().sum::<u64>();
        let results: Vec<T> = results.into_iter().collect::<Result<_, _>>()?;
        self.0 = windows.into_iter().zip(results.iter().cloned()).collect();
        Ok(results)
    }
}

/// A *place* is a site's position in the spatial order.
struct LocalSearch<const D: usize> {
    ordered: OrderedSites<D>,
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
        let ordered = OrderedSites::new(prior, sites);
        let mut sample_places = vec![0; ordered.samples.iter().flatten().count()];
        for (place, sample) in ordered.samples.iter().enumerate() {
            sample.iter().for_each(|&sample| sample_places[sample] = place);
        }
        let all = Subset::new(&ordered.sites, (0..sites.len()).collect());
        let mut work = 2 * INDEX_WORK * sites.len() as u64;
        let windows = all.windows(PREDICTORS, usize::MAX, |run| all.surrounded(run));
        let misfits = Memo::default()
            .pass(windows, &mut work, |window, work| ordered.misfits(window, work))?;
        let log_partition = log_partition(&ordered, &all, &mut Memo::default(), &mut work)?;
        let anchors = (0..sites.len()).filter(|&place| ordered.samples[place].is_none()).collect();
        Ok(Self {
            kept: Subset::new(&ordered.sites, anchors),
            everything: all.into_neighbours(),
            misfits: misfits.concat(),
            loss: None,
            partitions: Memo::default(),
            adds: Memo::default(),
            drops: Memo::default(),
            ordered,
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
    fn candidates(&self, run: Range<usize>) -> Window {
        let stride = run.len().div_ceil(LEAF_SITES);
        self.offer(run.step_by(stride).collect())
    }

    fn offer(&self, places: Vec<usize>) -> Window {
        let given = self.kept.around(self.ordered.centre(&places), &places);
        let own = places.into_iter().filter(|&place| !self.kept.contains(place)).collect();
        Window { own, given }
    }

    fn loss(&mut self) -> Result<f64, ModelError> {
        let kept = log_partition(&self.ordered, &self.kept, &mut self.partitions, &mut self.work)?;
        let dropped: f64 = self.kept.gaps().flat_map(|gap| &self.misfits[gap]).sum();
        self.work += self.misfits.len() as u64;
        // The terms come from different local processes, so a loss near zero can fall just below it.
        Ok((kept - self.log_partition - dropped).max(0.0))
    }
}

/// log Z of a subset, by the chain rule over its windows.
fn log_partition<const D: usize>(
    ordered: &OrderedSites<D>,
    subset: &Subset<D>,
    memo: &mut Memo<f64>,
    work: &mut u64,
) -> Result<f64, ModelError> {
    let windows = subset.windows(PREDICTORS, usize::MAX, |run| subset.preceded(run));
    Ok(memo.pass(windows, work, |window, work| ordered.log_partition(window, work))?.iter().sum())
}

impl<const D: usize> Search for LocalSearch<D> {
    fn sample_count(&self) -> usize {
        self.sample_places.len()
    }

    fn kept(&self) -> Vec<usize> {
        let mut kept: Vec<usize> =
            self.kept.places().iter().filter_map(|&place| self.ordered.samples[place]).collect();
        kept.sort_unstable();
        kept
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let nats = self.loss.map_or_else(|| self.loss(), Ok)?;
        self.loss = Some(nats);
        Ok(Cost::new(nats, Accuracy::Approximate))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        let (ordered, misfits, kept) = (&self.ordered, &self.misfits, &self.kept);
        let add = |window: &Window, work: &mut u64| ordered.add_prices(window, misfits, work);
        let drop = |window: &Window, work: &mut u64| ordered.drop_prices(window, misfits, work);
        let priced = match scope {
            Scope::Drops => {
                let windows = kept.windows(PREDICTORS, usize::MAX, |run| kept.surrounded(run));
                self.drops.pass(windows, &mut self.work, drop)?
            }
            Scope::Adds => {
                let longest = misfits.len().div_ceil(MIN_PRICED_WINDOWS);
                let windows = kept.windows(KEPT_AROUND, longest, |run| self.candidates(run));
                self.adds.pass(windows, &mut self.work, add)?
            }
            Scope::AddsNear(sample) => {
                let place = self.place(sample)?;
                let near = self.everything.k_nearest(ordered.sites[place].point, LEAF_SITES);
                let others = near.iter().map(|near| near.index).filter(|&other| other != place);
                let window = self.offer(others.chain([place]).collect());
                vec![add(&window, &mut self.work)?]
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
        self.kept = Subset::new(&self.ordered.sites, odd.map(|repeats| repeats[0]).collect());
        self.loss = None;
        self.work += INDEX_WORK * places.len() as u64;
        Ok(())
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        let Ok(place) = self.place(sample) else { return Stale::All };
        let point = self.ordered.sites[place].point;
        let near = if self.kept.contains(place) {
            self.kept.nearest(point, RING + 1)
        } else if let Some(last) = self.kept.nearest(point, KEPT_AROUND).get(KEPT_AROUND - 1) {
            self.everything.within(point, last.distance())
        } else {
            return Stale::All;
        };
        stale.extend(near.iter().filter_map(|near| self.ordered.samples[near.index]));
        Stale::Listed
    }

    fn work(&self) -> u64 {
        self.work
    }
}
