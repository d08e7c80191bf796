//! Rank-normalised R-hat and effective sample size (Vehtari, Gelman, Simpson, Carpenter and
//! Bürkner, 2021).

use statrs::distribution::{ContinuousCDF, Normal};
use suffstat_numeric::median;

use super::autocovariance::{mean, mean_autocovariances};
use crate::error::{self, Error};

/// Each half of a chain needs two draws to have a variance.
const MIN_DRAWS: usize = 4;

/// How well several chains have explored one quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Convergence {
    /// See [`r_hat`].
    pub r_hat: Option<f64>,
    /// See [`effective_sample_size`].
    pub effective_sample_size: Option<f64>,
}

impl Convergence {
    pub(super) fn of(chains: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        Ok(Self { r_hat: r_hat(chains)?, effective_sample_size: effective_sample_size(chains)? })
    }
}

/// The rank-normalised split R-hat: the larger of its values for the draws and for their distances
/// from the median, so that chains which differ in location or in spread both show.
///
/// It tends to 1 as chains mix; above 1.01, run them longer. Each chain is cut in two, dropping the
/// middle draw of an odd number. If every half is constant, the answer is `None`.
///
/// ```
/// let apart = [[0.1, 0.4, 0.2, 0.3], [5.2, 5.1, 5.4, 5.3]];
/// assert!(suffstat_mrf::r_hat(&apart)?.is_some_and(|r_hat| r_hat > 1.01));
/// assert_eq!(suffstat_mrf::r_hat(&[[2.0; 100]; 4])?, None);
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
///
/// # Errors
/// No chain, fewer than four draws in each, unequal lengths, or a draw that is not finite.
pub fn r_hat(chains: &[impl AsRef<[f64]>]) -> Result<Option<f64>, Error> {
    let halves = Halves::of(chains)?;
    let of_ranks = |halves: &Halves| halves.normal_scores().map(|scores| scores.r_hat());
    Ok(of_ranks(&halves).map(|bulk| of_ranks(&halves.folded()).map_or(bulk, |tail| tail.max(bulk))))
}

/// The bulk effective sample size: the number of independent draws that would locate the centre of
/// the distribution as well as all these chains do.
///
/// Chains are split and ranked as in [`r_hat`], and constant ones likewise give `None`. Anticorrelated
/// chains can be worth more than their N draws, but are credited with at most N log₁₀ N.
///
/// # Errors
/// Those of [`r_hat`].
pub fn effective_sample_size(chains: &[impl AsRef<[f64]>]) -> Result<Option<f64>, Error> {
    Ok(Halves::of(chains)?.normal_scores().map(|scores| scores.effective_size()))
}

/// The two halves of every chain, end to end. A drift within a chain shows as halves that disagree.
struct Halves {
    draws: Vec<f64>,
    length: usize,
}

/// Two estimates of the variance of a draw, which agree once the chains have mixed.
struct Variances {
    within: f64,
    pooled: f64,
}

impl Halves {
    fn of(chains: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let count = chains.first().map_or(0, |chain| chain.as_ref().len());
        if count < MIN_DRAWS {
            let name = "the number of draws in a chain";
            return Err(Error::BadParameter { name, range: "at least 4", value: count as f64 });
        }
        let mut halves = Self { draws: Vec::new(), length: count / 2 };
        for (chain, draws) in chains.iter().map(AsRef::as_ref).enumerate() {
            error::length("draws in every chain", count, draws.len())?;
            if let Some(draw) = draws.iter().position(|value| !value.is_finite()) {
                return Err(Error::BadDraw { chain, draw, value: draws[draw] });
            }
            halves.draws.extend(&draws[..halves.length]);
            halves.draws.extend(&draws[count - halves.length..]);
        }
        Ok(halves)
    }

    /// Each draw's distance from the median of all.
    fn folded(&self) -> Self {
        let centre = median(&mut self.draws.clone()).unwrap_or(0.0);
        Self { draws: self.draws.iter().map(|draw| (draw - centre).abs()).collect(), ..*self }
    }

    /// Each draw replaced by the normal quantile of its rank; tied draws share their mean rank.
    fn normal_scores(&self) -> Option<Self> {
        let is_constant = |half: &[f64]| half.iter().all(|&draw| draw == half[0]);
        if self.draws.chunks_exact(self.length).all(is_constant) {
            return None;
        }
        let count = self.draws.len();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_unstable_by(|&i, &j| self.draws[i].total_cmp(&self.draws[j]));
        let (mut scores, mut below) = (vec![0.0; count], 0);
        for tied in order.chunk_by(|&i, &j| self.draws[i] == self.draws[j]) {
            let rank = below as f64 + 0.5 * (tied.len() + 1) as f64;
            // Blom's plotting position.
            let score = Normal::standard().inverse_cdf((rank - 0.375) / (count as f64 + 0.25));
            tied.iter().for_each(|&draw| scores[draw] = score);
            below += tied.len();
        }
        Some(Self { draws: scores, ..*self })
    }

    fn variances(&self) -> Variances {
        let halves = || self.draws.chunks_exact(self.length);
        let within = mean(&halves().map(variance).collect::<Vec<_>>());
        let between = variance(&halves().map(mean).collect::<Vec<_>>());
        Variances { within, pooled: within * (1.0 - 1.0 / self.length as f64) + between }
    }

    fn r_hat(&self) -> f64 {
        let Variances { within, pooled } = self.variances();
        (pooled / within).sqrt()
    }

    /// Geyer's rule: in a reversible chain the correlations at lags 2k and 2k + 1 have a sum that is
    /// positive and falls with k, so the estimates are held to that and cut off where they fail it.
    fn effective_size(&self) -> f64 {
        let Variances { within, pooled } = self.variances();
        let covariances = mean_autocovariances(&self.draws, self.length);
        let correlation =
            |lag: usize| if lag == 0 { 1.0 } else { 1.0 - (within - covariances[lag]) / pooled };
        let pair = |lag: usize| correlation(lag) + correlation(lag + 1);
        let (mut lag, mut least_pair, mut time) = (0, f64::INFINITY, -1.0);
        while lag + 4 < self.length && pair(lag) > 0.0 {
            least_pair = least_pair.min(pair(lag));
            time += 2.0 * least_pair;
            lag += 2;
        }
        // The mean of stopping before and after the next even lag is steadier for antithetic chains.
        if correlation(lag) > 0.0 || pair(lag) >= 0.0 {
            time += correlation(lag);
        }
        let count = self.draws.len() as f64;
        count / time.max(count.log10().recip())
    }
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}
