//! Recipes for surfaces.

use suffstat_gpis::Surface;
use suffstat_info::Cost;
use suffstat_select::{Budget, Prune};

use crate::Error;

/// With normals trusted more than this, a small budget goes to sharp edges and misses the shape.
const CHOOSING_NORMAL_NOISE: f64 = 0.3;

/// A surface given only its most informative contacts.
#[derive(Clone, Debug)]
pub struct ContactSummary<const D: usize> {
    surface: Surface<D>,
    kept: Vec<usize>,
    loss: Cost,
}

/// Finds the contacts that carry a surface's information.
///
/// # Errors
/// A budget that is out of range, or a singular covariance.
pub fn select_contacts<const D: usize>(
    surface: &Surface<D>,
    budget: Budget,
) -> Result<ContactSummary<D>, Error> {
    select_contacts_with(surface, &Prune::new(budget))
}

/// [`select_contacts`] with the solver's effort, seed or observer set.
///
/// For a budget by count or share, contacts are chosen as if the normals' noise were at least 0.3,
/// which spreads them over the shape. The result and its loss use the surface's own noise.
///
/// # Errors
/// Those of [`select_contacts`], or a stop by the observer.
pub fn select_contacts_with<const D: usize>(
    surface: &Surface<D>,
    solver: &Prune,
) -> Result<ContactSummary<D>, Error> {
    if matches!(solver.budget(), Budget::Count(_) | Budget::Share(_))
        && surface.parameters().normal_noise_std < CHOOSING_NORMAL_NOISE
    {
        let doubting = surface.with_normal_noise_std(CHOOSING_NORMAL_NOISE)?;
        return score_contacts(surface, solver.run(&mut doubting.search()?)?.kept());
    }
    let selection = solver.run(&mut surface.search()?)?;
    ContactSummary::assemble(surface, selection.kept(), selection.cost())
}

/// Grades anyone's choice of contacts, given in any order.
///
/// # Errors
/// An empty list, a contact that is out of range, or a singular covariance.
pub fn score_contacts<const D: usize>(
    surface: &Surface<D>,
    kept: &[usize],
) -> Result<ContactSummary<D>, Error> {
    let mut kept = kept.to_vec();
    kept.sort_unstable();
    kept.dedup();
    let mut search = surface.search()?;
    search.flip(&kept)?;
    ContactSummary::assemble(surface, &kept, search.cost()?)
}

impl<const D: usize> ContactSummary<D> {
    fn assemble(surface: &Surface<D>, kept: &[usize], loss: Cost) -> Result<Self, Error> {
        Ok(Self { surface: surface.keeping(kept)?, kept: kept.to_vec(), loss })
    }

    /// The surface given the kept contacts alone, under the parameters of the whole.
    pub fn surface(&self) -> &Surface<D> {
        &self.surface
    }

    /// The kept contacts, as ascending samples of the whole surface.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The information lost by dropping the rest, in nats.
    pub fn loss(&self) -> Cost {
        self.loss
    }
}
