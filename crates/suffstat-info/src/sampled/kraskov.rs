//! Mutual information estimated from nearest neighbours.

use std::collections::HashMap;

use super::{
    draws::Draws,
    estimate::Terms,
    rank_tree::{Point, RankTree},
};
use crate::{Error, nats::non_negative};

/// Estimates the mutual information of paired draws in nats, by the first estimator of Kraskov,
/// Stögbauer and Grassberger, applied to ranks. The variables may be continuous, discrete or mixed.
///
/// Around each of the N draws, take the open cube that reaches its k-th neighbour (k is `neighbours`),
/// or the draw's own point if k others coincide with it. With n draws inside, n_x inside in `x` alone
/// and n_y in `y` alone, the estimate is the mean of ψ(n) + ψ(N) − ψ(n_x) − ψ(n_y). Without ties
/// n = k. A cube that ties leave empty is corrected for in closed form; nothing is jittered, so
/// neither a seed nor the order of the draws plays a part.
///
/// The estimate is held between 0 and the entropy of either variable's frequencies, so a constant
/// gives 0. Three neighbours is the usual choice; more give less variance and more bias. Like all such
/// estimates it assumes independent draws, and falls short for strong dependence or in many dimensions.
/// [`mutual_information`](crate::mutual_information) sees that, and does better there.
///
/// # Errors
/// The numbers of draws differ or do not exceed `neighbours`, or `neighbours` is 0.
pub fn kraskov_mutual_information(x: &Draws, y: &Draws, neighbours: usize) -> Result<f64, Error> {
    check(x, y, neighbours)?;
    let mut sum = 0.0;
    let most = visit(x, y, &RankTree::new(&x.beside(y)), neighbours, |point, term| {
        sum += point.multiplicity as f64 * term
    });
    Ok(non_negative(sum / x.count() as f64).min(most))
}

/// Of draws that pass the [`check`].
pub(super) fn terms(x: &Draws, y: &Draws, neighbours: usize) -> Terms {
    let (both, mut of_point) = (x.beside(y), HashMap::new());
    let joint = RankTree::new(&both);
    visit(x, y, &joint, neighbours, |point, term| _ = of_point.insert(point.ranks, term));
    Terms(both.points().map(|point| of_point[point]).collect())
}

pub(super) fn check(x: &Draws, y: &Draws, neighbours: usize) -> Result<(), Error> {
    let draws = x.count();
    Error::check_length("draws", draws, y.count())?;
    if neighbours == 0 {
        return Err(Error::BadParameter { name: "neighbours", value: 0.0, range: "at least 1" });
    }
    if draws <= neighbours {
        return Err(Error::TooFewDraws { draws, neighbours });
    }
    Ok(())
}

/// Hands over each distinct draw with its term, and gives the lesser of the variables' entropies.
fn visit<'a>(
    x: &Draws,
    y: &Draws,
    joint: &'a RankTree,
    neighbours: usize,
    mut take: impl FnMut(Point<'a>, f64),
) -> f64 {
    let draws = x.count();
    let (x_margin, y_margin) = (Margin::new(x), Margin::new(y));
    let digamma = shifted_digammas(draws);
    // Each draw is its own nearest.
    let mut nearest = vec![0; neighbours + 1];
    let (mut x_entropy, mut y_entropy) = (0.0, 0.0);
    for point in joint.points() {
        let (at_x, at_y) = point.ranks.split_at(x.dimension);
        let margins =
            |radius| [x_margin.count_inside(at_x, radius), y_margin.count_inside(at_y, radius)];
        joint.nearest(point.ranks, &mut nearest);
        let radius = nearest[neighbours].max(1);
        let inside = nearest.partition_point(|&distance| distance < radius).max(point.multiplicity);
        let [x_inside, y_inside] = margins(radius);
        let mut term = digamma[inside] + digamma[draws] - digamma[x_inside] - digamma[y_inside];
        if inside == 1 {
            let [x_closed, y_closed] = margins(radius + 1).map(|count| count as f64);
            let inner_share = (x_inside as f64 / x_closed) * (y_inside as f64 / y_closed);
            term -= empty_cube_bias(joint.count_inside(point.ranks, radius + 1) - 1, inner_share);
        }
        let weight = point.multiplicity as f64 / draws as f64;
        let [x_surprise, y_surprise] = margins(1).map(|tied| (draws as f64 / tied as f64).ln());
        take(point, term);
        x_entropy += weight * x_surprise;
        y_entropy += weight * y_surprise;
    }
    f64::min(x_entropy, y_entropy)
}

/// Counts draws by one variable alone.
enum Margin {
    /// Entry r is the number of draws whose rank is below r.
    Scalar(Vec<usize>),
    Vector(RankTree),
}

impl Margin {
    fn new(draws: &Draws) -> Self {
        if draws.dimension > 1 {
            return Self::Vector(RankTree::new(draws));
        }
        let mut below = vec![0; 2 * draws.count()];
        draws.ranks.iter().for_each(|rank| below[rank + 1] += 1);
        for rank in 1..below.len() {
            below[rank] += below[rank - 1];
        }
        Self::Scalar(below)
    }

    fn count_inside(&self, centre: &[usize], radius: usize) -> usize {
        match self {
            Self::Scalar(below) => {
                let end = (centre[0] + radius).min(below.len() - 1);
                below[end] - below[(centre[0] + 1).saturating_sub(radius)]
            }
            Self::Vector(tree) => tree.count_inside(centre, radius),
        }
    }
}

/// Entry n, from 1, is ψ(n) + γ = 1 + ½ + … + 1/(n − 1). Euler's γ cancels in the estimate.
fn shifted_digammas(largest: usize) -> Vec<f64> {
    let mut table = vec![0.0; largest + 1];
    for n in 1..largest {
        table[n + 1] = table[n] + 1.0 / n as f64;
    }
    table
}

/// How much ψ(1) overstates a cube whose n neighbours all lie on its surface: Σ qⁱ/(n + i) over i ≥ 1,
/// with q = 1 − `inner_share` the surface's share of the mass.
///
/// If m of n neighbours fall inside, each with chance 1 − q, then ψ(1 + m) − log(1 − q) exceeds
/// ψ(1 + n) on average by Σ qʲ/j over j > n. Charging all that to m = 0, whose chance is qⁿ, cancels it.
/// Left in, it would make up dependence between coarsely rounded variables.
fn empty_cube_bias(on_surface: usize, inner_share: f64) -> f64 {
    let (n, q) = (on_surface as f64, 1.0 - inner_share);
    let powers = std::iter::successors(Some(q), |power| Some(power * q)).zip(1_usize..);
    let empty_chance = q.powf(n);
    if empty_chance > 1e-3 {
        // The series is slow here, and the difference loses only three digits.
        let head: f64 = powers.take(on_surface).map(|(power, j)| power / j as f64).sum();
        (-inner_share.ln() - head) / empty_chance
    } else {
        let terms = powers.take_while(|&(power, _)| power > f64::EPSILON);
        terms.map(|(power, i)| power / (n + i as f64)).sum()
    }
}
