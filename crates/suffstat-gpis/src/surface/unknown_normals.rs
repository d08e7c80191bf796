//! Normals that were not measured, as unknowns of the fit.
//!
//! Such a contact observes f = 0 and |∇f| = 1. About a direction n that is the linear observation
//! n·∇f = 1, so the process is fitted, n is turned to its gradient, and both are repeated. That finds
//! the tilts but seldom changes a side, so several starts are tried and the evidence chooses.

use suffstat_info::Observer;
use suffstat_numeric::parallel;

use super::{
    SurfaceParameters,
    basis::Basis,
    engine::MAX_EXACT_ROWS,
    prior::Prior,
    process::Process,
    site::{Normal, Site, row_count},
};
use crate::{
    Error,
    radial::Radial,
    vector::{Bounds, add_scaled, dot, sub, unit},
};

const OVER_RELAXATION: f64 = 1.6;
const POWER_STEPS: usize = 30;
/// The guesses settle which side is outside if this share of them, net, agree with a start.
const CLEAR_MAJORITY: f64 = 0.5;

/// How many times the process is fitted. Contacts that lie closer start nearer to the truth.
struct Rounds {
    for_each_start: usize,
    for_the_best: usize,
}

impl Rounds {
    fn affordable(rows: usize) -> Self {
        match rows <= MAX_EXACT_ROWS / 2 {
            true => Self { for_each_start: 5, for_the_best: 6 },
            false => Self { for_each_start: 1, for_the_best: 1 },
        }
    }
}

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

/// Turns the estimated normals to where the fit has them, and returns the parameters for the result.
pub(super) fn settle<const D: usize>(
    sites: &mut Vec<Site<D>>,
    origins: &[Option<[f64; D]>],
    estimate: &dyn Fn(&[Site<D>]) -> Result<Prior, Error>,
    observer: &Observer,
) -> Result<Prior, Error> {
    let first = estimate(sites)?;
    let unknowns = Unknowns::among(sites, origins);
    if unknowns.places.is_empty() || row_count(sites) > MAX_EXACT_ROWS {
        return Ok(first);
    }
    let rounds = Rounds::affordable(row_count(sites));
    let stiff = stiffened(&first, sites)?;
    let mut best = (f64::NEG_INFINITY, unknowns.guesses());
    for start in unknowns.starts(stiff)? {
        let directions = unknowns.relinearise(stiff, start, rounds.for_each_start, observer)?;
        let evidence = Process::new(stiff, unknowns.sites_with(&directions))?.log_evidence();
        if evidence > best.0 {
            best = (evidence, directions);
        }
    }
    let prior = estimate(&unknowns.sites_with(&best.1))?;
    *sites =
        unknowns.sites_with(&unknowns.relinearise(prior, best.1, rounds.for_the_best, observer)?);
    Ok(prior)
}

/// The process of some of the sites, whose normals have forgotten the others.
pub(super) fn refitted<const D: usize>(
    prior: Prior,
    sites: &[Site<D>],
) -> Result<Process<D>, Error> {
    let (unknowns, rounds) = (Unknowns::among(sites, &[]), Rounds::affordable(row_count(sites)));
    let directions = unknowns.relinearise(
        prior,
        unknowns.guesses(),
        rounds.for_each_start,
        &Observer::default(),
    )?;
    Process::new(prior, unknowns.sites_with(&directions))
}

/// A prior under which to compare starts. Parameters fitted to wrong guesses excuse them as roughness.
fn stiffened<const D: usize>(prior: &Prior, sites: &[Site<D>]) -> Result<Prior, Error> {
    let size =
        Bounds::around(sites.iter().map(|site| site.point)).map_or(0.0, |all| all.diagonal());
    if size == 0.0 {
        return Ok(*prior);
    }
    Prior::new(SurfaceParameters {
        signal_std: size / Radial::Matern32.terms(0.0).slope.sqrt(),
        ..SurfaceParameters::for_object(size, prior.parameters.noise_std)
    })
}

impl<'a, const D: usize> Unknowns<'a, D> {
    fn among(sites: &'a [Site<D>], origins: &'a [Option<[f64; D]>]) -> Self {
        let is_unknown = |&place: &usize| matches!(sites[place].normal, Normal::Estimated(_));
        Self { sites, origins, places: (0..sites.len()).filter(is_unknown).collect() }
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
            let mut start = (0..POWER_STEPS).fold(start, |old, _| self.power_step(&bare, &old));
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

    fn relinearise(
        &self,
        prior: Prior,
        mut directions: Directions<D>,
        rounds: usize,
        observer: &Observer,
    ) -> Result<Directions<D>, Error> {
        for round in 0..rounds {
            observer.report("normals", round as f64 / rounds as f64)?;
            let process = Process::new(prior, self.sites_with(&directions))?;
            directions = parallel::tabulate(directions.len(), |index| {
                let (place, old) = (self.places[index], directions[index]);
                let fitted = unit(process.jet(self.sites[place].point).gradient).unwrap_or(old);
                self.admitted(place, add_scaled(old, OVER_RELAXATION, sub(fitted, old)))
                    .unwrap_or(old)
            });
        }
        Ok(directions)
    }
}

/// From 1 if two fields of directions agree on every side, to −1 if on none.
fn agreement<const D: usize>(a: &[[f64; D]], b: &[[f64; D]]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| dot(a, b).signum()).sum::<f64>() / a.len() as f64
}
