//! One mask for several inputs.

use suffstat_info::{Accuracy, Cost, Flip, ModelError, Scope, Search, Stale};

use crate::Error;

/// A [`Search`] whose cost is the mean of several others', so that a solver chooses one mask for all.
///
/// The paper warns that a mask chosen for one image overfits it. Its score is a mean over inputs, which
/// this estimates from a set of them.
pub struct MeanCost<'a> {
    members: Vec<Box<dyn Search + Send + 'a>>,
}

impl std::fmt::Debug for MeanCost<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MeanCost").field("inputs", &self.members.len()).finish_non_exhaustive()
    }
}

impl<'a> MeanCost<'a> {
    /// Joins searches over the same samples, which must start from the same subset.
    ///
    /// # Errors
    /// There is none, or one differs from the first in its size, its holes or its subset.
    pub fn new(members: Vec<Box<dyn Search + Send + 'a>>) -> Result<Self, Error> {
        let outline =
            |member: &dyn Search| (member.sample_count(), member.observed_count(), member.kept());
        let first = outline(&**members.first().ok_or(Error::NoInputs)?);
        match members.iter().position(|member| outline(&**member) != first) {
            Some(index) => Err(Error::DifferentInputs { index }),
            None => Ok(Self { members }),
        }
    }

    /// The mean prices of the flips that every member lists.
    fn shared_prices(&mut self, scope: Scope) -> Result<Vec<Flip>, ModelError> {
        let mut all = Vec::new();
        self.members.iter_mut().try_for_each(|member| member.prices(scope, &mut all))?;
        all.sort_by_key(|flip| flip.sample);
        let complete = all
            .chunk_by(|a, b| a.sample == b.sample)
            .filter(|flips| flips.len() == self.members.len());
        let mean = |flips: &[Flip]| Flip {
            sample: flips[0].sample,
            price: flips.iter().map(|flip| flip.price).sum::<f64>() / flips.len() as f64,
        };
        Ok(complete.map(mean).collect())
    }
}

impl Search for MeanCost<'_> {
    fn sample_count(&self) -> usize {
        self.members[0].sample_count()
    }

    fn observed_count(&self) -> usize {
        self.members[0].observed_count()
    }

    fn min_kept(&self) -> usize {
        self.members.iter().map(|member| member.min_kept()).max().unwrap_or(0)
    }

    fn kept(&self) -> Vec<usize> {
        self.members[0].kept()
    }

    fn cost(&mut self) -> Result<Cost, ModelError> {
        let (mut sum, mut accuracy) = (0.0, Accuracy::Exact);
        for member in &mut self.members {
            let cost = member.cost()?;
            (sum, accuracy) = (sum + cost.value, accuracy.max(cost.accuracy));
        }
        Ok(Cost::new(sum / self.members.len() as f64, accuracy))
    }

    fn prices(&mut self, scope: Scope, flips: &mut Vec<Flip>) -> Result<(), ModelError> {
        if scope != Scope::Adds {
            flips.extend(self.shared_prices(scope)?);
            return Ok(());
        }
        // Each member may list only its own favourites, so the places around those are priced in full.
        let (mut leads, mut is_priced) = (Vec::new(), vec![false; self.sample_count()]);
        self.members[0].prices(Scope::Adds, &mut leads)?;
        for lead in leads {
            if is_priced.get(lead.sample) == Some(&false) {
                let near = self.shared_prices(Scope::AddsNear(lead.sample))?;
                flips.extend(near.into_iter().filter(|flip| {
                    is_priced
                        .get_mut(flip.sample)
                        .is_some_and(|seen| !std::mem::replace(seen, true))
                }));
            }
        }
        Ok(())
    }

    fn flip(&mut self, samples: &[usize]) -> Result<(), ModelError> {
        self.members.iter_mut().try_for_each(|member| member.flip(samples))
    }

    fn stale(&self, sample: usize, stale: &mut Vec<usize>) -> Stale {
        self.members[0].stale(sample, stale)
    }

    fn flips_are_local(&self) -> bool {
        self.members.iter().all(|member| member.flips_are_local())
    }

    fn work(&self) -> u64 {
        self.members.iter().map(|member| member.work()).sum()
    }
}
