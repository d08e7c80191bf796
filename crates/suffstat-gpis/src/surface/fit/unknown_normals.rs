//! Finding the normals that were not measured.
//!
//! Relinearising finds their tilts but seldom changes a side, so several starts are tried and the evidence
//! chooses.

use std::sync::Arc;

use suffstat_geometry::{
    ImplicitField,
    tuning::MAX_STEPS,
    vector::{dot, sub, unit},
};
use suffstat_info::Observer;
use suffstat_numeric::parallel;

use crate::surface::{
    field::{SurfaceField, smooth_field},
    process::{
        Basis, Normal, Prior, Process, Site, SurfaceParameters, Turn, affordable_rounds, diagonal,
        relinearised, row_count,
    },
    tuning::{CLEAR_MAJORITY, MAX_EXACT_ROWS},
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
    let rows = row_count(&sites);
    if rows > MAX_EXACT_ROWS || !sites.iter().any(Site::has_estimated_normal) {
        return smooth_field(first, sites);
    }
    let places = (0..sites.len()).filter(|&place| sites[place].has_estimated_normal()).collect();
    let unknowns = Unknowns { sites: &sites, origins, places };
    let turn = |turn: Turn<D>| unknowns.admitted(turn.site, turn.over_relaxed()?);
    let fit = |prior, sites| {
        Ok::<_, Error>(relinearised(
            Process::new(prior, sites)?,
            affordable_rounds(rows),
            &turn,
            observer,
        )?)
    };

    let (stiff, mut best) = (stiffened(&first, &sites)?, (f64::NEG_INFINITY, sites.clone()));
    for start in unknowns.starts(stiff)? {
        let process = fit(stiff, unknowns.sites_with(&start))?;
        if process.log_evidence() > best.0 {
            best = (process.log_evidence(), process.sites);
        }
    }
    Ok(Arc::new(fit(estimate(&best.1)?, best.1)?))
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

impl<const D: usize> Unknowns<'_, D> {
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
