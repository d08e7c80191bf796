//! Mutual information by whichever method the draws allow, and what a feature loses.

use std::collections::HashSet;

use super::{
    collinear::with_differences,
    draws::Draws,
    estimate::{Bound, Estimate, Terms},
    kraskov, predictor,
    serial::feigned,
};
use crate::{Error, Observer, nats::non_negative};

/// The neighbours on which a sufficiency rests.
const NEIGHBOURS: usize = 3;
/// Neighbours need no predictor's second opinion in so many dimensions, are believed in so many if it agrees,
/// and are not sought in more than so many.
const SURE: usize = 3;
const BELIEVED: usize = 6;
const SOUGHT: usize = 10;
/// Beyond four dimensions, neighbours are sought among at most so many draws.
const SOUGHT_DRAWS: usize = 20_000;
/// Fewer distinct draws may well be categories, so their repeats are not taken for copies.
const DISTINCT: usize = 50;
/// A gap of fewer nats between two methods is no sign of bias.
const NEGLIGIBLE: f64 = 0.04;
/// Draws are each other's neighbours and teachers, so their terms are not independent. In simulations, estimates
/// scatter by this many times what the terms suggest.
const SHARED: f64 = 1.25;

/// What [`sufficiency`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sufficiency {
    /// What the data tell about the state that the feature does not: the paper's eq. 1.
    pub lost: Estimate,
    /// What the feature tells about the state.
    pub of_feature: Estimate,
    /// What the data and the feature tell about it.
    pub of_data: Estimate,
    /// The draws that were copies of others, and were counted once.
    pub copies: usize,
    /// One draw in so many was used, as they [follow one another in time](Draws::stride).
    pub stride: usize,
    /// The draws that were used.
    pub count: usize,
}

/// An estimate, draw by draw.
struct Measured {
    terms: Terms,
    /// The most that it can be.
    entropy: f64,
    is_tight: bool,
}

impl Measured {
    fn nats(&self) -> f64 {
        non_negative(self.terms.mean()).min(self.entropy)
    }

    fn estimate(&self) -> Estimate {
        let bound = if self.is_tight { Bound::Tight } else { Bound::Lower };
        Estimate { nats: self.nats(), std: SHARED * self.terms.std(), bound }
    }
}

/// Estimates the mutual information of paired draws, which may be continuous, discrete or mixed, in any dimension.
///
/// In few dimensions it is [Kraskov's estimate](crate::kraskov_mutual_information) from so many `neighbours`, and
/// 3 is usual. That falls short where there are many dimensions, or too few draws for the dependence. One
/// variable is then also predicted from the other, on draws that the predictor has not seen, and the greater
/// figure is given as a [lower bound](Bound::Lower).
///
/// Of two series, only draws that lie [far enough apart](Draws::stride) are used, and the std allows for what
/// their drift could feign. Units do not matter.
///
/// # Errors
/// Those of Kraskov's estimate, or a stop by the observer.
pub fn mutual_information(
    x: &Draws,
    y: &Draws,
    neighbours: usize,
    observer: &Observer,
) -> Result<Estimate, Error> {
    let (apart, stride) = far_apart([x, y])?;
    let [x, y] = &without_copies(&apart);
    // It is easier to predict the narrow from the wide, and labels from measurements.
    let (target, given) =
        if (x.dimension, x.kinds().1) <= (y.dimension, y.kinds().1) { (x, y) } else { (y, x) };
    let told = |target: &Draws| {
        measure(target, given, None, neighbours, observer).map(|told| told.estimate())
    };
    let [least] =
        feigned(x.count(), stride, |shift| told(&target.shifted(shift)).map(|told| [told.nats]))?;
    Ok(told(target)?.no_surer_than(least))
}

/// Estimates what a `feature` of the `data` loses about a `state`, from paired draws of the three.
///
/// ```
/// use rand::{RngExt, SeedableRng};
/// use suffstat_info::{Draws, sufficiency};
///
/// // Four noisy readings of each level. Their sum loses nothing, and the first alone loses 0.46 nats.
/// let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
/// let mut normal = || rng.sample::<f64, _>(rand_distr::StandardNormal);
/// let levels: Vec<f64> = (0..1000).map(|_| normal()).collect();
/// let readings: Vec<f64> = (0..4000).map(|i| levels[i / 4] + normal()).collect();
/// let (state, data) = (Draws::scalars(&levels)?, Draws::vectors(4, &readings)?);
/// let lost = |feature: fn(&[f64]) -> f64| {
///     let values: Vec<f64> = readings.chunks(4).map(feature).collect();
///     sufficiency(&state, &data, &Draws::scalars(&values)?, &Default::default()).map(|found| found.lost)
/// };
/// assert!(lost(|four| four.iter().sum())?.nats < 0.1 && lost(|four| four[0])?.nats > 0.35);
/// # Ok::<(), suffstat_info::Error>(())
/// ```
///
/// Both informations are found as [`mutual_information`] finds them.
///
/// # Errors
/// The numbers of draws differ or are below 4, or a stop by the observer.
pub fn sufficiency(
    state: &Draws,
    data: &Draws,
    feature: &Draws,
    observer: &Observer,
) -> Result<Sufficiency, Error> {
    let (apart, stride) = far_apart([state, data, feature])?;
    let [state, data, feature] = &without_copies(&apart);
    let (count, grade) = (state.count(), |state: &Draws| graded(state, data, feature, observer));
    let least = feigned(count, stride, |shift| {
        grade(&state.shifted(shift)).map(|all| all.map(|one| one.nats))
    })?;
    let found = grade(state)?;
    let [lost, of_feature, of_data] =
        std::array::from_fn(|which| found[which].no_surer_than(least[which]));
    Ok(Sufficiency { lost, of_feature, of_data, copies: apart[0].count() - count, stride, count })
}

/// What the feature loses, what it tells, and what the data tell with it.
fn graded(
    state: &Draws,
    data: &Draws,
    feature: &Draws,
    observer: &Observer,
) -> Result<[Estimate; 3], Error> {
    let part = measure(state, feature, None, NEIGHBOURS, observer)?;
    // The feature may hold what no predictor would find in the data, so the whole has it too.
    let mut whole =
        measure(state, &data.beside(feature).without_twins(), Some(feature), NEIGHBOURS, observer)?;
    if !whole.is_tight && state.dimension + data.dimension <= SURE {
        let alone = measure(state, data, None, NEIGHBOURS, observer)?;
        if alone.is_tight && !whole.terms.beats(&alone.terms, NEGLIGIBLE) {
            whole = alone;
        }
    }
    let (of_feature, mut of_data) = (part.estimate(), whole.estimate());
    of_data.nats = of_data.nats.max(of_feature.nats);
    let bound = match (whole.is_tight, part.is_tight) {
        (true, true) => Bound::Tight,
        (false, true) => Bound::Lower,
        (true, false) => Bound::Upper,
        (false, false) => Bound::Loose,
    };
    let lost = Estimate {
        nats: of_data.nats - of_feature.nats,
        std: SHARED * whole.terms.less(&part.terms).std(),
        bound,
    };
    Ok([lost, of_feature, of_data])
}

/// `known` is as for [`predictor::bound`].
fn measure(
    target: &Draws,
    given: &Draws,
    known: Option<&Draws>,
    neighbours: usize,
    observer: &Observer,
) -> Result<Measured, Error> {
    let given = &with_differences(&given.in_order_for(target));
    kraskov::check(target, given, neighbours)?;
    let (count, dimension) = (target.count(), target.dimension + given.dimension);
    let entropy = target.entropy().min(given.entropy());
    let is_sought = dimension <= 4 || (dimension <= SOUGHT && count <= SOUGHT_DRAWS);
    let near = is_sought.then(|| kraskov::terms(target, given, neighbours));
    // Four times the neighbours are as a quarter of the draws. If those find less, more draws would find more.
    let is_settled = near.as_ref().is_some_and(|near| {
        dimension <= BELIEVED
            && count > 4 * neighbours
            && !near.beats(&kraskov::terms(target, given, 4 * neighbours), NEGLIGIBLE)
    });
    let (terms, is_tight) = match near {
        Some(near) if is_settled && dimension <= SURE => (near, true),
        near => match (near, predictor::bound(target, given, known, neighbours, observer)?) {
            (Some(near), bound) if is_settled && !bound.beats(&near, NEGLIGIBLE) => {
                (if bound.mean() > near.mean() { bound } else { near }, true)
            }
            (Some(near), bound) if near.mean() > bound.mean() => (near, false),
            (_, bound) => (bound, false),
        },
    };
    // Labels that are all but known leave no room above the bound.
    let is_full = terms.mean() > entropy - NEGLIGIBLE && entropy < 0.5 * (count as f64).ln();
    Ok(Measured { is_tight: is_tight || is_full, terms, entropy })
}

/// The draws that are independent in time, and the stride between them.
fn far_apart<const N: usize>(variables: [&Draws; N]) -> Result<([Draws; N], usize), Error> {
    let count = variables[0].count();
    variables.iter().try_for_each(|draws| Error::check_length("draws", count, draws.count()))?;
    let stride = variables[0].stride(&variables[1..]);
    Ok((variables.map(|draws| draws.every(stride)), stride))
}

/// The variables without the draws that repeat an earlier one in all of them, where chance cannot account for
/// that. A copy would be its original's nearest neighbour, and pass for dependence.
fn without_copies<const N: usize>(variables: &[Draws; N]) -> [Draws; N] {
    let count = variables[0].count();
    let all = variables[1..].iter().fold(variables[0].clone(), |all, next| all.beside(next));
    let mut seen = HashSet::new();
    let is_first: Vec<bool> = all.points().map(|point| seen.insert(point)).collect();
    // If the coordinate with the most values is needed to tell the draws apart, the others repeat by themselves.
    let without_finest = all.without_twins().without_finest().kinds().1;
    let are_copies =
        seen.len() >= (count / 4).max(DISTINCT) && 20 * without_finest >= 19 * seen.len();
    variables.each_ref().map(|draws| if are_copies { draws.only(&is_first) } else { draws.clone() })
}
