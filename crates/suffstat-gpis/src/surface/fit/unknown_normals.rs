//! Finding the normals that were not measured.
//!
//! Relinearising finds their tilts but seldom changes a side, so several starts are tried and the evidence
//! chooses.

use std::sync::Arc;

use suffstat_geometry::{
    ImplicitField,
    tuning::{MAX_STEPS, PROBES},
    vector::{dot, sub, unit},
};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use crate::surface::{
    field::{Fold, SurfaceField, predicted, smooth_field},
    process::{
        Basis, Normal, Prior, Process, Site, SurfaceParameters, Turn, affordable_rounds, diagonal,
        relinearised, row_count,
    },
    tuning::{CLEAR_MAJORITY, FOLDS, MAX_EXACT_ROWS},
    uncertainty::HeldOut,
};
use crate::{Error, radial::Radial};

/// Sites of which some have estimated normals.
struct Unknowns<'a, const D: usize> {
    sites: &'a [Site<D>],
    /// An entry for each of the first sites, the contacts.
    origins: &'a [Option<[f64; D]>],
    /// The sites whose normals are estimated.
    places: Vec<usize>,
}

/// One for each of the `places`, of unit length.
type Directions<const D: usize> = Vec<[f64; D]>;

/// The smooth field of the sites, with their estimated normals turned to where it has them. `first` is
/// the estimate for the sites as they are.
pub(super) fn fit_with_normals<const D: usize>(
    sites: Vec<Site<D>>,
    origins: &[Option<[f64; D]>],
    first: Prior,
    estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
    observer: &Observer,
) -> Result<Arc<dyn SurfaceField<D>>, Error> {
    match Unknowns::among(&sites, origins) {
        Some(unknowns) => Ok(Arc::new(unknowns.solved(&first, estimate, observer)?)),
        None => smooth_field(first, sites),
    }
}

/// Samples as predicted by normals that were found without them. Normals that were once fitted to a contact go on
/// pointing the surface at it, however often they are turned. `None` if the fit found no normals.
pub(super) fn held_out_with_normals<const D: usize>(
    sites: &[Site<D>],
    origins: &[Option<[f64; D]>],
    prior: Prior,
    observer: &Observer,
) -> Result<Option<Vec<HeldOut<D>>>, Error> {
    if Unknowns::among(sites, origins).is_none() {
        return Ok(None);
    }
    let folds = (FOLDS * PROBES / 2).div_ceil(sites.len()).min(FOLDS);
    let predict = |number: usize, _| {
        let is_hidden = Fold::spread(sites, number);
        let shown = |place: &usize| !is_hidden[*place];
        let rest: Vec<_> = (0..sites.len()).filter(shown).map(|place| sites[place]).collect();
        let origins: Vec<_> =
            (0..origins.len()).filter(shown).map(|place| origins[place]).collect();
        let hidden: Vec<_> =
            (0..sites.len()).filter(|place| !shown(place)).map(|place| sites[place]).collect();
        // Only rounding makes a part singular where the whole was not.
        let process = Unknowns::among(&rest, &origins)?
            .solved(&prior, &|_| Ok(prior), &Observer::default())
            .ok()?;
        Some(predicted(&process, &hidden))
    };
    observer.report("holding out", 0.0)?;
    Ok(Some(parallel::tasks(0..folds, predict).into_iter().flatten().flatten().collect()))
}

/// A prior under which to compare starts. Parameters fitted to wrong guesses excuse them as roughness.
fn stiffened<const D: usize>(prior: &Prior, sites: &[Site<D>]) -> Result<Prior, Error> {
    let size = diagonal(sites);
    if size == 0.0 {
        return Ok(*prior);
    }
    Prior::new(SurfaceParameters {
        signal_std: size / Radial::Matern32.terms(0.0).slope.sqrt(),
        ..SurfaceParameters::for_object(size, prior.parameters.noise_std)
    })
}

impl<'a, const D: usize> Unknowns<'a, D> {
    /// `None` if there are none, or the sites are too many for one process.
    fn among(sites: &'a [Site<D>], origins: &'a [Option<[f64; D]>]) -> Option<Self> {
        if row_count(sites) > MAX_EXACT_ROWS {
            return None;
        }
        let places: Vec<_> =
            (0..sites.len()).filter(|&place| sites[place].has_estimated_normal()).collect();
        (!places.is_empty()).then_some(Self { sites, origins, places })
    }

    fn solved(
        &self,
        first: &Prior,
        estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
        observer: &Observer,
    ) -> Result<Process<D>, Error> {
        let turn = |turn: Turn<D>| self.admitted(turn.site, turn.over_relaxed()?);
        let rounds = affordable_rounds(row_count(self.sites));
        let fit = |prior, sites| {
            Ok::<_, Error>(relinearised(Process::new(prior, sites)?, rounds, &turn, observer)?)
        };
        let (stiff, mut best) =
            (stiffened(first, self.sites)?, (f64::NEG_INFINITY, self.sites.to_vec()));
        for start in self.starts(stiff)? {
            let process = fit(stiff, self.sites_with(&start))?;
            if process.log_evidence() > best.0 {
                best = (process.log_evidence(), process.sites);
            }
        }
        fit(estimate(&best.1)?, best.1)
    }

    fn guesses(&self) -> Directions<D> {
        self.places.iter().filter_map(|&place| self.sites[place].normal.direction()).collect()
    }

    fn sites_with(&self, directions: &[[f64; D]]) -> Vec<Site<D>> {
        let mut sites = self.sites.to_vec();
        for (&place, &direction) in self.places.iter().zip(directions) {
            sites[place].normal = Normal::Estimated(direction);
        }
        sites
    }

    /// The direction from a contact to its ray's origin.
    fn against_ray(&self, place: usize) -> Option<[f64; D]> {
        unit(sub((*self.origins.get(place)?)?, self.sites[place].point))
    }

    /// The direction of a gradient, unless a ray shows that the surface faces the other way.
    fn admitted(&self, place: usize, gradient: [f64; D]) -> Option<[f64; D]> {
        unit(gradient)
            .filter(|&new| self.against_ray(place).is_none_or(|back| dot(new, back) > 0.0))
    }

    /// The guesses, and whichever smoother fields of directions differ from them in some side.
    fn starts(&self, prior: Prior) -> Result<Vec<Directions<D>>, Error> {
        let mut bare = self.sites.to_vec();
        self.places.iter().for_each(|&place| bare[place].normal = Normal::Unknown);
        let (bare, guesses) = (Process::new(prior, bare)?, self.guesses());
        // The prior mean is outside, so the bare process already slopes outward where it is convex.
        let outward = |(&place, &guess): (&usize, &[f64; D])| {
            let slope = || unit(bare.jet(self.sites[place].point).gradient);
            self.against_ray(place).or_else(slope).unwrap_or(guess)
        };
        let outward = self.places.iter().zip(&guesses).map(outward).collect();
        let mut starts = vec![guesses.clone()];
        for start in [outward, guesses.clone()] {
            let mut start = (0..MAX_STEPS).fold(start, |old, _| self.power_step(&bare, &old));
            if self.origins.iter().all(Option::is_none)
                && agreement(&start, &guesses) < -CLEAR_MAJORITY
            {
                start.as_flattened_mut().iter_mut().for_each(|x| *x = -*x);
            }
            if starts.iter().all(|other| agreement(other, &start) < 1.0) {
                starts.push(start);
            }
        }
        Ok(starts)
    }

    /// Multiplies the directions by the covariance of the gradients, given all else, and scales each back
    /// to unit length: the generalised power method. Once the field is known to be zero on the
    /// surface, its gradients can only vary along the normals, and do so together.
    fn power_step(&self, bare: &Process<D>, directions: &[[f64; D]]) -> Directions<D> {
        let sites = self.sites_with(directions);
        let sources: Vec<_> = self.places.iter().map(|&place| sites[place]).collect();
        let basis = Basis::new(&bare.prior, bare.basis.origin(), &sources);
        let dipoles = basis.coefficients(&[0.0, 1.0].repeat(sources.len()));
        let fields = parallel::map(&sites, |site| basis.jet(&dipoles, basis.place(site.point)));
        let observed = bare.sites.iter().zip(&fields).flat_map(|(site, field)| {
            let slopes =
                site.normal.observed_directions().iter().map(|&way| dot(way, field.gradient));
            std::iter::once(field.value).chain(slopes)
        });
        let explained = bare.basis.coefficients(&bare.factor.solved(observed.collect()));
        parallel::tabulate(sources.len(), |index| {
            let place = self.places[index];
            let known = bare.basis.jet(&explained, bare.basis.place_of(place)).gradient;
            self.admitted(place, sub(fields[place].gradient, known)).unwrap_or(directions[index])
        })
    }
}

/// From 1 if two fields of directions agree on every side, to −1 if on none.
fn agreement<const D: usize>(a: &[[f64; D]], b: &[[f64; D]]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| dot(a, b).signum()).sum::<f64>() / a.len() as f64
}
