//! From points to their [`Location`].

use rustc_hash::FxHashSet;
use suffstat_numeric::{parallel, quantile, upper_median};

use super::{
    covariance::{Assessment, RegionError},
    curvature::curvature,
    fit::{Fit, Matcher, Problem, in_radians},
    likelihood::{Residual, Scatter},
    location::{Alternative, Location, NotLocated, Start},
    points::{Measured, Points, Probe},
    rivals::{Rival, Rivals},
    search::{Search, distinct, ordered},
    target::{Match, Target},
};

use crate::tuning::{
    CLEAR_NATS, CURVATURE_STEP, DENSE, FINALISTS, FINEST_SEARCH, LARGE_SAMPLE, LONGEST_STEP,
    MAX_STEPS, MOSTLY_ON_MAP, NEARLY_ALL_ON_MAP, NOISE_BAND, OFF_MAP, REGIONS, RING, ROUNDS, SNUG,
    TRIAL_POINTS, WIDEST_SCATTER,
};
use crate::vector::{add_scaled, unit};
use crate::{Pose, sample};

/// The pose at which points lie on a map, with its covariance. Points that are not on the map have no say.
///
/// A `guess` is refined. Without one, or if it leads to a poor fit, all poses are searched. With a `probe_radius`,
/// the points are the centres of a ball tip. Of more than 20,000 points, so many are drawn at random.
///
/// # Errors
/// The points are too few, or fit the map nowhere.
pub fn locate<const D: usize>(
    target: &dyn Target<D>,
    points: &[Measured<D>],
    guess: Option<Pose<D>>,
    probe_radius: f64,
) -> Result<Location<D>, NotLocated> {
    let (mut points, mut seen) = (sample(points, LARGE_SAMPLE), FxHashSet::default());
    points.retain(|one| seen.insert(one.point.map(f64::to_bits)));
    let matcher = |find: fn(&dyn Target<D>, _, _) -> Option<Match<D>>| {
        move |point, facing| {
            let found: Match<D> = find(target, point, facing)?;
            if probe_radius == 0.0 {
                return Some(found);
            }
            let outward = unit(found.gradient).filter(|_| found.height > 0.0);
            find(target, add_scaled(point, -probe_radius, outward.unwrap_or(found.normal)), facing)
        }
    };
    let rough = matcher(|target, point, facing| target.rough(point, facing));
    let fine = matcher(|target, point, facing| target.fine(point, facing));
    let attempt = |points: &[Measured<D>]| {
        let found = Locator::new(target, &sample(points, DENSE), &rough, &fine)?.locate(guess)?;
        match points.len() > DENSE && !found.is_ambiguous {
            true => Locator::new(target, points, &rough, &fine)?.polish(found),
            false => Ok(found),
        }
    };

    let found = attempt(&points);
    if found.as_ref().is_ok_and(|found| found.is_good)
        || points.iter().all(|one| one.normal.is_none())
    {
        return found.map(|found| found.location);
    }
    // Normals that face inward, or are in another frame, would hide the true pose.
    points.iter_mut().for_each(|one| one.normal = None);
    match attempt(&points) {
        Ok(bare) if bare.is_good => Ok(Location { has_ignored_normals: true, ..bare.location }),
        _ => found.map(|found| found.location),
    }
}

struct Found<const D: usize> {
    location: Location<D>,
    is_good: bool,
    is_ambiguous: bool,
    scatter: Scatter,
}

struct Locator<'a, const D: usize> {
    target: &'a dyn Target<D>,
    points: Points<D>,
    /// A sample of them, for all but the last steps.
    few: Vec<Probe<D>>,
    rough: Matcher<'a, D>,
    fine: Matcher<'a, D>,
}

impl<'a, const D: usize> Locator<'a, D> {
    fn new(
        target: &'a dyn Target<D>,
        measured: &[Measured<D>],
        rough: Matcher<'a, D>,
        fine: Matcher<'a, D>,
    ) -> Result<Self, NotLocated> {
        // Heights that a pose can meet exactly say nothing of their own noise.
        let has_noise = |one: &Measured<D>| one.noise_std.unwrap_or(target.noise_std()) > 0.0;
        let numbers: usize = measured
            .iter()
            .map(|one| if one.normal.is_some() && has_noise(one) { D } else { 1 })
            .sum();
        if measured.len() < 3 || numbers <= Pose::<D>::FREEDOMS.len() {
            return Err(NotLocated::TooFew { count: measured.len() });
        }
        // This also builds any index, before threads ask for it.
        target.rough(target.bounds().centre(), None).ok_or(NotLocated::EmptyMap)?;
        let points = Points::new(measured, target.noise_std());
        Ok(Self { target, few: sample(&points.probes, TRIAL_POINTS), points, rough, fine })
    }

    fn problem<'b>(&self, probes: &'b [Probe<D>], matcher: Matcher<'b, D>) -> Problem<'b, D> {
        Problem { probes, radius: self.points.radius, matcher }
    }

    fn locate(&self, guess: Option<Pose<D>>) -> Result<Found<D>, NotLocated> {
        let guess = guess.map(|guess| guess.after(&Pose::shift(self.points.middle)));
        let near = guess.map(|guess| self.near(guess)).transpose()?.map(|fit| self.finish(&fit));
        if let Some(near) = near.as_ref().filter(|near| self.is_good(near)) {
            return self.found(near, Start::Guess, &[], None);
        }
        let search = match (Search::new(self.target, &self.points), &near) {
            (Err(_), Some(near)) => return self.found(near, Start::Guess, &[], None),
            (search, _) => search?,
        };
        let mut rivals = self.finalists(&search);
        let best = rivals.first().ok_or(NotLocated::NoFit)?;
        if let Some(near) = near.filter(|near| self.shortfall(&near.fit, &best.fit) <= 1.0) {
            // A guess that was so near one of the best poses of all has chosen among them.
            let is_confirmed = guess.is_some_and(|guess| {
                guess.gap(&near.fit.pose, self.points.radius) <= FINEST_SEARCH * self.points.radius
            });
            return self.found(
                &near,
                Start::Guess,
                if is_confirmed { &[] } else { &rivals },
                Some(&search),
            );
        }
        // Of poses that fit alike, a guess still chooses.
        if let Some(guess) = guess {
            rivals.sort_by_cached_key(|one| ordered(one.fit.pose.gap(&guess, self.points.radius)));
        }
        self.found(&rivals[0], Start::Search, &rivals[1..], Some(&search))
    }

    /// What a sample of the points found, with them all.
    fn polish(&self, found: Found<D>) -> Result<Found<D>, NotLocated> {
        let Location { pose, alternatives, start, .. } = found.location;
        let rough = self
            .problem(&self.few, self.fine)
            .at(pose.after(&Pose::shift(self.points.middle)), found.scatter);
        let polished = self.found(&self.finish(&rough), start, &[], None)?;
        Ok(Found { location: Location { alternatives, ..polished.location }, ..polished })
    }

    /// The better of two rough fits. One trusts the guess, so that clutter cannot drag it off. One does not.
    /// If that leaves points off the map, further starts are tried around the guess.
    fn near(&self, guess: Pose<D>) -> Result<Fit<D>, NotLocated> {
        let problem = self.problem(&self.few, self.rough);
        let start = problem.at(guess, Scatter { excess: 0.0, tilt: 0.25 });
        let gaps = || {
            start
                .residuals
                .iter()
                .map(|one| one.map_or(f64::MAX, |one| one.height.hypot(one.doubt)))
        };
        let distance = quantile(gaps(), OFF_MAP);
        if distance > 2.0 * self.points.radius {
            return Err(NotLocated::FarFromGuess { distance });
        }
        let scatter =
            |std: f64| Scatter { excess: std.min(self.points.radius).powi(2), ..start.scatter };
        let [tight, wide] = [distance, quantile(gaps(), 1.0 - OFF_MAP)].map(scatter);
        let fits = parallel::tasks([tight, wide], |_, scatter| {
            problem.refine(guess, scatter, MAX_STEPS / 2)
        });
        let is_trusted = problem.shortfall(&fits[0], &fits[1], |_| true).nats <= CLEAR_NATS;
        let mut best = fits[usize::from(!is_trusted)].clone();
        if best.share_on_map().min(self.snug_share(&best, &self.few)) < NEARLY_ALL_ON_MAP {
            let others = parallel::tasks(self.around(guess), |_, pose| {
                problem.refine(pose, wide, MAX_STEPS / 2)
            });
            let better = others
                .into_iter()
                .filter(|fit| problem.shortfall(&best, fit, |_| true).clarity() > 1.0);
            best = better.min_by_key(|fit| ordered(fit.cost())).unwrap_or(best);
        }
        Ok(best)
    }

    /// A step away, each way along each axis.
    fn around(&self, pose: Pose<D>) -> Vec<Pose<D>> {
        let step = |axis: usize, sign: f64| {
            let length = sign * LONGEST_STEP * self.points.radius;
            pose.after(&Pose::screw(in_radians(
                std::array::from_fn(|i| f64::from(i == axis) * length),
                self.points.radius,
            )))
        };
        Pose::<D>::FREEDOMS.iter().flat_map(|&axis| [step(axis, 1.0), step(axis, -1.0)]).collect()
    }

    /// The fits that are not clearly worse than the best of all, which comes first.
    fn finalists(&self, search: &Search<D>) -> Vec<Finished<D>> {
        let mut fits = search.fits();
        for (matcher, most) in [(self.rough, FINALISTS), (self.fine, FINALISTS)] {
            let problem = self.problem(&self.few, matcher);
            fits =
                parallel::tasks(&fits, |_, fit| problem.refine(fit.pose, fit.scatter, 3 * ROUNDS));
            fits.sort_by_cached_key(|fit| ordered(fit.cost()));
            fits =
                distinct(fits, |fit| fit.pose, self.points.radius, 0.5 * search.resolution(), most);
            // The next stage can change the order, so this one drops only what is beyond doubt.
            let Some(best) = fits.first().cloned() else { break };
            fits.retain(|fit| problem.shortfall(fit, &best, |_| true).clarity() <= 4.0);
        }
        // Two symmetries make a third, which the search may have missed.
        let (problem, best) = (self.problem(&self.few, self.fine), fits.first().cloned());
        for generator in 1..fits.len().min(RING) {
            let Some(best) = &best else { break };
            let motion = fits[generator].pose.after(&best.pose.inverse());
            let products =
                parallel::tasks(&fits, |_, fit| problem.at(motion.after(&fit.pose), fit.scatter));
            fits.extend(
                products
                    .into_iter()
                    .filter(|fit| problem.shortfall(fit, best, |_| true).clarity() <= 1.0),
            );
            fits = distinct(
                fits,
                |fit| fit.pose,
                self.points.radius,
                0.5 * search.resolution(),
                2 * FINALISTS,
            );
        }
        let mut all = parallel::tasks(&fits, |_, fit| self.finish(fit));
        all.sort_by_cached_key(|one| ordered(one.fit.cost()));
        let Some(best) = all.first().map(|best| best.fit.clone()) else { return all };
        all.retain(|one| self.shortfall(&one.fit, &best) <= 1.0);
        all
    }

    fn shortfall(&self, fit: &Fit<D>, better: &Fit<D>) -> f64 {
        self.problem(&self.points.probes, self.fine).shortfall(fit, better, |_| true).clarity()
    }

    /// With all the points, the map's real surface, and its errors.
    fn finish(&self, rough: &Fit<D>) -> Finished<D> {
        let errors = self.map_errors(rough);
        // Of many points, the heights alone fix the pose, and a few normals are enough.
        let (stride, step) =
            (self.points.probes.len().div_ceil(TRIAL_POINTS), CURVATURE_STEP * self.points.radius);
        let with_map = |index: usize, probe: &Probe<D>| Probe {
            curvature: probe.measured.normal.filter(|_| index.is_multiple_of(stride)).and_then(
                |normal| curvature(self.fine, &rough.pose, probe.measured.point, normal, step),
            ),
            variance: probe.variance + errors[probe.region].error.std.powi(2),
            ..*probe
        };
        let probes = parallel::tabulate(self.points.probes.len(), |index| {
            with_map(index, &self.points.probes[index])
        });
        let of_map = upper_median(errors.iter().map(|region| region.error.std.powi(2)));
        let scatter = Scatter { excess: (rough.scatter.excess - of_map).max(0.0), ..rough.scatter };
        let fit = self.problem(&probes, self.fine).refine(rough.pose, scatter, 4 * ROUNDS);
        Finished { fit, probes, errors }
    }

    /// The map's std costs far more than its surface, so it is asked for once in each region, at the likeliest point.
    fn map_errors(&self, rough: &Fit<D>) -> Vec<RegionError<D>> {
        let mut likeliest: [Option<usize>; REGIONS] = [None; REGIONS];
        for (index, probe) in self.few.iter().enumerate() {
            let likelihood = |index: usize| rough.weights[index].likelihood;
            let old = &mut likeliest[probe.region];
            *old = old.filter(|&old| likelihood(old) >= likelihood(index)).or(Some(index));
        }
        let foot = |index: usize| {
            let point = rough.pose.apply(self.few[index].measured.point);
            Some((self.rough)(point, None)?.foot(point))
        };
        let feet = likeliest.map(|index| foot(index?));
        let mut errors =
            self.target.errors(&feet.iter().flatten().copied().collect::<Vec<_>>()).into_iter();
        let region = |foot: Option<[f64; D]>| RegionError {
            place: foot.unwrap_or([0.0; D]),
            error: foot.and_then(|_| errors.next()).unwrap_or_default(),
        };
        feet.map(region).into()
    }

    /// The share of the points that lie as near to the map as their own noise explains. A wrong pose finds a wide scatter, and
    /// places where the map is unsure, and so may have all its points on the map.
    fn snug_share(&self, fit: &Fit<D>, probes: &[Probe<D>]) -> f64 {
        let is_snug = |&(residual, probe): &(&Option<Residual>, &Probe<D>)| {
            let std = probe.variance.sqrt().hypot(SNUG * self.points.radius);
            residual.is_some_and(|one| one.height.hypot(one.doubt) <= NOISE_BAND * std)
        };
        fit.residuals.iter().zip(probes).filter(is_snug).count() as f64 / probes.len() as f64
    }

    /// Whether no other pose could fit much better.
    fn is_good(&self, Finished { fit, .. }: &Finished<D>) -> bool {
        let normals = fit.matched().filter(|(residual, _)| residual.normals.is_some());
        let agreement: f64 =
            normals.map(|(_, weights)| weights.on_face - 0.5 * weights.on_map).sum();
        fit.share_on_map().min(self.snug_share(fit, &self.points.probes)) >= MOSTLY_ON_MAP
            && agreement >= 0.0
    }

    fn found(
        &self,
        best: &Finished<D>,
        start: Start,
        rivals: &[Finished<D>],
        search: Option<&Search<D>>,
    ) -> Result<Found<D>, NotLocated> {
        let (fit, radius) = (&best.fit, self.points.radius);
        if fit.share_on_map() < OFF_MAP || fit.scatter.excess.sqrt() > 2.0 * WIDEST_SCATTER * radius
        {
            return Err(NotLocated::NoFit);
        }
        let problem = self.problem(&best.probes, self.fine);
        let extent = self.target.bounds().diagonal() + radius;
        let mut uncertainty =
            Assessment { problem, fit, errors: &best.errors, extent }.uncertainty();
        let few = self.problem(&self.few, self.fine);
        let rivals: Vec<_> = rivals.iter().map(|rival| &rival.fit).collect();
        let listed = search.map_or(Vec::new(), |search| {
            Rivals { target: self.target, search, all: problem, few, best: fit }
                .sort_out(&rivals, &mut uncertainty)
        });
        let alternative = |Rival { fit, nats, is_symmetry }| Alternative {
            pose: self.uncentred(&fit.pose),
            nats,
            is_symmetry,
        };
        let location = Location {
            pose: self.uncentred(&fit.pose),
            covariance: uncertainty.about_origin(&self.points),
            alternatives: listed.into_iter().map(alternative).collect(),
            free_directions: uncertainty.free_directions,
            points_used: best.probes.len(),
            share_on_map: fit.share_on_map(),
            scatter: fit.scatter_std(),
            start,
            has_ignored_normals: false,
        };
        Ok(Found {
            location,
            is_good: self.is_good(best),
            is_ambiguous: !uncertainty.others.is_empty(),
            scatter: fit.scatter,
        })
    }

    fn uncentred(&self, pose: &Pose<D>) -> Pose<D> {
        pose.after(&Pose::shift(self.points.middle).inverse())
    }
}

/// A fit of all the points.
struct Finished<const D: usize> {
    fit: Fit<D>,
    /// With the map's variance added.
    probes: Vec<Probe<D>>,
    errors: Vec<RegionError<D>>,
}
