//! One subset for channels that differ in their holes: the sum of a search for each group of them.

use std::ops::Range;

use suffstat_info::{Cost, Flip, ModelError, Scope, Search, Stale};

use super::gaps::best_of_each_gap;
use crate::search::subset::{Subset, check_observed};

/// A search of a chain, whose `Scope::AddsNear` prices the whole gap.
struct Group {
    search: Box<dyn Search + Send>,
    observed: Vec<bool>,
    kept_count: usize,
}

pub(crate) struct Joint {
    groups: Vec<Group>,
    observed: Vec<bool>,
    kept: Subset,
    min_kept: usize,
    /// Those that the caller never drops.
    required: Vec<usize>,
    /// The sum of the groups' prices for each sample. It is valid only where it was last filled.
    prices: Vec<f64>,
}

impl Joint {
    /// The searches must have all their samples kept. A single one is returned as it is.
    pub(crate) fn of(
        mut searches: Vec<Box<dyn Search + Send>>,
        min_kept: usize,
        required: &[usize],
    ) -> Box<dyn Search + Send> {
        if searches.len() == 1 {
            return searches.swap_remove(0);
        }
        let count = searches[0].sample_count();
        let mut observed = vec![false; count];
        let group = |search: Box<dyn Search + Send>| {
            let (kept, mut own) = (search.kept(), vec![false; count]);
            kept.iter().for_each(|&sample| (own[sample], observed[sample]) = (true, true));
            Group { search, observed: own, kept_count: kept.len() }
        };
        let groups = searches.into_iter().map(group).collect();
        let (kept, prices) = (Subset::new(&observed), vec![0.0; count]);
        Box::new(Self { groups, observed, kept, min_kept, required: required.into(), prices })
    }

    fn price_drops(&mut self) -> Result<(), ModelError> {
        self.kept.members().into_iter().for_each(|sample| self.prices[sample] = 0.0);
        let mut flips = Vec::new();
        for group in &mut self.groups {
            flips.clear();
            group.search.prices(Scope::Drops, &mut flips)?;
            flips.iter().for_each(|flip| self.prices[flip.sample] += flip.price);
        }
        self.pin_a_cover();
        Ok(())
    }

    /// A solver drops many at once, and must leave each group one. So beside the required samples, those that
    /// observe most of the other groups, and of equals the dearest, get an infinite price.
    fn pin_a_cover(&mut self) {
        let is_bare = |group: &&Group| !self.required.iter().any(|&own| group.observed[own]);
        let mut bare: Vec<&Group> = self.groups.iter().filter(is_bare).collect();
        while !bare.is_empty() {
            let covers =
                |sample: usize| (bare.iter().filter(|own| own.observed[sample]).count(), sample);
            let best =
                self.kept.members().into_iter().map(covers).max_by(|a, b| {
                    a.0.cmp(&b.0).then(self.prices[a.1].total_cmp(&self.prices[b.1]))
                });
            let Some((1.., sample)) = best else { return };
            self.prices[sample] = f64::INFINITY;
            bare.retain(|group| !group.observed[sample]);
        }
    }

    fn price_adds(&mut self, samples: Range<usize>) -> Result<(), ModelError> {
        self.prices[samples.clone()].fill(0.0);
        let mut flips = Vec::new();
        for Group { search, observed, .. } in &mut self.groups {
            let mut left = samples.clone();
            while let Some(next) = left.find(|&i| observed[i] && !self.kept.contains(i)) {
                flips.clear();
                search.prices(Scope::AddsNear(next), &mut flips)?;
                for flip in flips.iter().filter(|flip| samples.contains(&flip.sample)) {
                    self.prices[flip.sample] += flip.price;
                    left.start = left.start.max(flip.sample + 1);
                }
            }
        }
        Ok(())
    }

    fn priced(&self, sample: usize) -> Flip {
        Flip { sample, price: self.prices[sample] }
    }
}

impl Search for Joint {
    fn sample_count(&self) -> usize {
        self.observed.len()
    }

    fn observed_count(&self) -> usize {
        self.observed.iter().filter(|&&observed| observed).count()
    }

    fn min_kept(&self) -> usize {
        self.min_kept
    }

    fn kept(&self) -> Vec<usize> {
        self.kept.members()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let costs = self.groups.iter_mut().map(|group| Ok(group.search.cost()?.value));
        costs.sum::<Result<f64, _>>().map(Cost::exact)
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        match scope {
            Scope::Drops => {
                self.price_drops()?;
                flips.extend(self.kept.members().into_iter().map(|sample| self.priced(sample)));
            }
            Scope::Adds => {
                self.price_adds(0..self.observed.len())?;
                let Self { kept, observed, prices, .. } = &*self;
                flips.extend(best_of_each_gap(kept, |gap, best| {
                    let valid = gap.filter(|&sample| observed[sample]);
                    valid.for_each(|sample| best.offer(Flip { sample, price: prices[sample] }));
                }));
            }
            Scope::AddsNear(sample) => {
                check_observed(&self.observed, &[sample])?;
                // A solver that took out a group's last sample must put it back.
                if self.groups.iter().any(|group| group.kept_count == 0) {
                    flips.push(Flip { sample, price: f64::NEG_INFINITY });
                } else if !self.kept.contains(sample) {
                    let gap = self.kept.gap_around(sample);
                    self.price_adds(gap.clone())?;
                    flips.extend(gap.filter(|&i| self.observed[i]).map(|i| self.priced(i)));
                }
            }
        }
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        check_observed(&self.observed, samples)?;
        for &sample in samples {
            self.kept.flip(sample);
            let change = if self.kept.contains(sample) { 1 } else { -1 };
            for group in self.groups.iter_mut().filter(|group| group.observed[sample]) {
                group.kept_count = group.kept_count.saturating_add_signed(change);
            }
        }
        self.groups.iter_mut().try_for_each(|Group { search, observed, .. }| {
            search.flip(&samples.iter().copied().filter(|&i| observed[i]).collect::<Vec<_>>())
        })
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        let mut listed = Vec::new();
        for group in self.groups.iter().filter(|group| group.observed[sample]) {
            group.search.stale(sample, &mut listed);
        }
        listed.sort_unstable();
        listed.dedup();
        stale.extend(listed);
        Stale::Listed
    }

    fn flips_are_local(&self) -> bool {
        true
    }

    fn work(&self) -> u64 {
        self.groups.iter().map(|group| group.search.work()).sum()
    }
}
