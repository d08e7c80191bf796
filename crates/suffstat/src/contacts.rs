//! Recipes for surfaces.

use suffstat_gpis::Surface;
use suffstat_info::{Cost, Observer};
use suffstat_select::{Budget, Method, Nats, SearchOptions, Solver};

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

/// The options of [`select_contacts`]. A budget alone converts to them.
#[derive(Clone, Debug, Default)]
pub struct ContactOptions {
    /// How many contacts to keep; 5% by default.
    pub budget: Budget<Nats>,
    /// The solver. All but pruning need an [exact](Surface::is_exact) surface.
    pub method: Method,
    /// How it searches.
    pub search: SearchOptions,
    /// Who watches the progress.
    pub observer: Observer,
}

impl From<Budget<Nats>> for ContactOptions {
    fn from(budget: Budget<Nats>) -> Self {
        Self { budget, ..Self::default() }
    }
}

/// Finds the contacts that carry a surface's information, as `suffstat surface --keep` does.
///
/// To a count or a share, contacts are pruned as if the normals' noise were at least 0.3, which spreads
/// them over the shape. The result and its loss use the surface's own noise.
///
/// # Errors
/// A budget that is out of range, a singular covariance, or a stop by the observer.
pub fn select_contacts<const D: usize>(
    surface: &Surface<D>,
    options: impl Into<ContactOptions>,
) -> Result<ContactSummary<D>, Error> {
    let ContactOptions { budget, method, search, observer } = &options.into();
    let solver = Solver { method: *method, budget: (*budget).into(), search: *search, observer };
    if *method == Method::Prune
        && matches!(budget, Budget::Count(_) | Budget::Share(_))
        && surface.parameters().normal_noise_std < CHOOSING_NORMAL_NOISE
    {
        let mut doubting = surface.search_with_normal_noise(CHOOSING_NORMAL_NOISE)?;
        return score_contacts(surface, solver.prune().run(&mut doubting)?.kept());
    }
    let selection = solver.solve(surface, || surface.search())?.selection;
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
