//! Entropy and mutual information estimated from discrete draws.

use super::{
    draws::Draws,
    estimate::{Bound, CHOICE, Estimate, Terms},
    serial::feigned,
};
use crate::{Distribution, Error, nats::non_negative};

/// Estimates an entropy in nats from how often each outcome was seen.
///
/// The entropy of the frequencies is too low on average. This adds the Miller–Madow correction,
/// (outcomes seen − 1) / (2 × draws), which is enough when most outcomes are seen several times.
/// With very few draws the estimate can exceed the log of the number of outcomes seen.
///
/// # Errors
/// No count is positive.
pub fn entropy_of_counts(counts: &[usize]) -> Result<f64, Error> {
    let seen: Vec<f64> = counts.iter().filter(|&&count| count > 0).map(|&c| c as f64).collect();
    let entropy = Distribution::from_weights(&seen)?.entropy();
    Ok(entropy + (seen.len() - 1) as f64 / (2.0 * seen.iter().sum::<f64>()))
}

impl Draws {
    /// One label for each draw.
    ///
    /// # Errors
    /// No labels.
    pub fn labels<T: Ord>(labels: &[T]) -> Result<Self, Error> {
        Self::scalars(&Vec::from_iter(
            Numbered::new(labels).of_draw.into_iter().map(|code| code as f64),
        ))
    }
}

/// The nats of [`information_of_labels`].
///
/// ```
/// let sky = ["clear", "grey", "clear", "grey"].repeat(50);
/// let rain = [false, true, false, true].repeat(50);
/// let nats = suffstat_info::mutual_information_of_labels(&sky, &rain)?;
/// assert_eq!(suffstat_info::nats_to_bits(nats), 1.0);
/// # Ok::<(), suffstat_info::Error>(())
/// ```
///
/// # Errors
/// The lists are empty or differ in length.
pub fn mutual_information_of_labels<X: Ord, Y: Ord>(x: &[X], y: &[Y]) -> Result<f64, Error> {
    Ok(information_of_labels(x, y)?.nats)
}

/// Estimates the mutual information of paired labels, even if they seldom repeat.
///
/// Call the variable with fewer labels the outcome. Under a common label of the other, its entropy is that of its
/// frequencies, with Miller and Madow's correction. Under a rare one, each draw is predicted from the others, by
/// discounted counts (Pitman and Yor, 1997), so a label that is seen once adds nothing and an identifier gives 0.
/// Where rare labels are common, the estimate is a [lower bound](Bound::Lower). Of two series, only labels that
/// lie [far enough apart](Draws::stride) are used.
///
/// # Errors
/// The lists are empty or differ in length.
pub fn information_of_labels<X: Ord, Y: Ord>(x: &[X], y: &[Y]) -> Result<Estimate, Error> {
    Error::check_length("labels", x.len(), y.len())?;
    let stride = Draws::labels(x)?.stride(&[&Draws::labels(y)?]);
    let (x, y) =
        (Vec::from_iter(x.iter().step_by(stride)), Vec::from_iter(y.iter().step_by(stride)));
    let shifted =
        |shift: usize| Ok::<_, Error>([counted(&x, &[&y[shift..], &y[..shift]].concat()).nats]);
    let [least] = feigned(x.len(), stride, shifted)?;
    Ok(counted(&x, &y).no_surer_than(least))
}

fn counted<X: Ord, Y: Ord>(x: &[X], y: &[Y]) -> Estimate {
    let (mut given, mut outcome) = (Numbered::new(x), Numbered::new(y));
    // The counts break a tie, so that the order of the arguments does not matter.
    let key = |labels: &Numbered| {
        (
            labels.counts.len(),
            usize::MAX - labels.counts.iter().map(|count| count * count).sum::<usize>(),
        )
    };
    if key(&given) < key(&outcome) {
        (given, outcome) = (outcome, given);
    }
    let mut pairs: Vec<[usize; 2]> =
        given.of_draw.iter().zip(&outcome.of_draw).map(|(&x, &y)| [x, y]).collect();
    pairs.sort_unstable();
    let share = |label: usize| outcome.counts[label] as f64 / pairs.len() as f64;
    let cell = |run: &[[usize; 2]]| Cell { count: run.len() as f64, share: share(run[0][1]) };
    let rows: Vec<Vec<Cell>> = pairs
        .chunk_by(|a, b| a[0] == b[0])
        .map(|row| row.chunk_by(|a, b| a == b).map(cell).collect())
        .collect();

    let (count, outcomes) = (pairs.len() as f64, outcome.counts.len());
    let (common, rare): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| total(row) >= (3 * outcomes / 2 + 4) as f64);

    let mut terms = Vec::with_capacity(pairs.len());
    for row in common {
        let (total, seen) =
            (total(row), |times: f64| row.iter().filter(|cell| cell.count == times).count() as f64);
        // The outcomes that this label can have, by Chao's count of the unseen ones.
        let support = (row.len() as f64 + seen(1.0) * (seen(1.0) - 1.0) / (2.0 * seen(2.0) + 2.0))
            .min(outcomes as f64);
        let bias = 0.5 * ((support - 1.0) / total - (outcomes - 1) as f64 / count);
        terms.extend(
            row.iter().flat_map(|cell| cell.each((cell.count / (total * cell.share)).ln() - bias)),
        );
    }
    let rare_count = pairs.len() - terms.len();
    let weights = (-12..=20).map(|step| (0.7 * f64::from(step)).exp());
    let priors = weights
        .flat_map(|weight| [0.0, 0.3, 0.6, 0.8, 0.95].map(|discount| Prior { weight, discount }));
    let earned = |prior: Prior| {
        rare.iter()
            .flat_map(|row| prior.held_out(row))
            .map(|(cell, nats)| cell.count * nats)
            .sum::<f64>()
    };
    match priors.map(|prior| (earned(prior), prior)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((nats, prior)) if nats > CHOICE => {
            terms.extend(
                rare.iter()
                    .flat_map(|row| prior.held_out(row))
                    .flat_map(|(cell, nats)| cell.each(nats)),
            );
        }
        _ => terms.resize(pairs.len(), 0.0),
    }
    let (terms, bound) =
        (Terms(terms), if 20 * rare_count > pairs.len() { Bound::Lower } else { Bound::Tight });
    // Two draws of a rare label predict each other, and so count twice.
    let std = terms.std() * (1.0 + rare_count as f64 / count).sqrt();
    Estimate { nats: non_negative(terms.mean()).min((outcomes as f64).ln()), std, bound }
}

/// Labels as numbers from 0.
struct Numbered {
    of_draw: Vec<usize>,
    counts: Vec<usize>,
}

impl Numbered {
    fn new<Label: Ord>(labels: &[Label]) -> Self {
        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_unstable_by_key(|&draw| &labels[draw]);
        let (mut of_draw, mut counts) = (vec![0; labels.len()], Vec::new());
        for tie in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
            tie.iter().for_each(|&draw| of_draw[draw] = counts.len());
            counts.push(tie.len());
        }
        Self { of_draw, counts }
    }
}

/// How often an outcome came with one given label, and its share overall.
struct Cell {
    count: f64,
    share: f64,
}

impl Cell {
    /// A term for each of its draws.
    fn each(&self, term: f64) -> impl Iterator<Item = f64> + use<> {
        std::iter::repeat_n(term, self.count as usize)
    }
}

fn total(row: &[Cell]) -> f64 {
    row.iter().map(|cell| cell.count).sum()
}

/// How a label's counts are mixed with the outcome's overall shares.
#[derive(Clone, Copy)]
struct Prior {
    /// The draws that the shares weigh as.
    weight: f64,
    /// What each outcome that was seen gives up to them.
    discount: f64,
}

impl Prior {
    /// For each cell, the log of the chance that the row's other draws give one of its own, over its share.
    fn held_out(self, row: &[Cell]) -> impl Iterator<Item = (&Cell, f64)> {
        let others = total(row) - 1.0;
        row.iter().map(move |cell| {
            let seen = row.len() as f64 - f64::from(cell.count == 1.0);
            let own = (cell.count - 1.0 - self.discount).max(0.0) / cell.share;
            (cell, ((own + self.weight + self.discount * seen) / (others + self.weight)).ln())
        })
    }
}
