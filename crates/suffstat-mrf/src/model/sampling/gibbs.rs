//! Moments and draws of a Gaussian field by Gibbs sampling.

use rand::SeedableRng;
use rand_pcg::Pcg64;
use suffstat_info::{Model, ModelError, Observer};
use suffstat_numeric::parallel::for_each;

use super::{
    autocovariance::mean,
    batch_means::{BatchMeans, Estimate, Powers},
    checkerboard::{ChainState, Checkerboard},
    convergence::Convergence,
};
use crate::{
    error::Error,
    model::gaussian::{GaussianField, summed},
};

/// Batches in each chain: few, so that each is long beside the autocorrelation time.
const BATCHES: usize = 8;
const MAX_CHAINS: usize = 256;
const MAX_SWEEPS: usize = 1_000_000;
/// Values that a chain draws between two reports to the observer.
const REPORT_WORK: usize = 1 << 18;

/// A checkerboard Gibbs sampler for a [`GaussianField`], lattice or chain. It needs no factorisation.
///
/// | Setting | Default | Range |
/// |---|---|---|
/// | [`chains`](Self::chains) | 4 | 2 to 256 |
/// | [`warm_up`](Self::warm_up) | 500 | 0 to 1,000,000 |
/// | [`sweeps`](Self::sweeps) | 2,000 | 8 to 1,000,000 |
/// | [`seed`](Self::seed) | 0 | any |
///
/// A sweep moves information by about one sample, so stiff fields with few kept samples mix slowly:
/// check [`GibbsMoments::has_converged`]. The result does not depend on the number of threads.
///
/// ```
/// use suffstat_mrf::{GaussianField, Gibbs, Samples};
///
/// let samples = Samples::image(3, 2, 1, [0.1, 0.0, 5.0, 0.2, 5.1, 4.9])?;
/// let field = GaussianField::builder(&samples).noise_std(0.1).build()?;
/// let moments = Gibbs::new().seed(7).run(&field, &[1.0; 6])?;
/// assert!(moments.has_converged());
/// println!("{} ± {}", moments.means[0].value, moments.means[0].standard_error);
///
/// let draws = Gibbs::new().seed(7).draws(&field, &[1.0; 6], 100)?;
/// assert!(draws.iter().all(|draw| draw[2] > draw[0] + 4.0));
/// # Ok::<(), suffstat_mrf::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gibbs {
    chains: usize,
    warm_up: usize,
    sweeps: usize,
    seed: u64,
    observer: Observer,
}

/// What [`Gibbs`] found.
///
/// Standard errors come from the scatter of eight batches of sweeps in each chain. They allow for
/// autocorrelation that is short beside a batch, and are too small otherwise. An error over its
/// standard error roughly follows Student's t with 8 × chains − 1 degrees of freedom.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GibbsMoments {
    /// The mean of each sample, missing ones included, in its own units; channel after channel.
    pub means: Vec<Estimate>,
    /// The variance of each sample, in its own units squared, laid out like the means.
    pub variances: Vec<Estimate>,
    /// E_w\[ℓᵢ\] for each sample, in nats, summed over channels; 0 for a missing one.
    pub expected_misfits: Vec<Estimate>,
    /// The convergence of the field's energy, which follows its fine detail.
    pub energy: Convergence,
    /// The convergence of the field's mean level, which follows its slowest motion.
    pub level: Convergence,
}

impl GibbsMoments {
    /// Whether the energy and the level both have an R-hat below 1.01 and an effective sample size
    /// of at least 400. That is evidence and not proof: a small, loosely coupled region can still lag.
    pub fn has_converged(&self) -> bool {
        [self.energy, self.level].iter().all(|trace| {
            trace.r_hat.is_some_and(|r_hat| r_hat < 1.01)
                && trace.effective_sample_size.is_some_and(|size| size >= 400.0)
        })
    }
}

impl Default for Gibbs {
    fn default() -> Self {
        Self { chains: 4, warm_up: 500, sweeps: 2000, seed: 0, observer: Observer::default() }
    }
}

impl Gibbs {
    /// A sampler with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of chains. They start flat, at levels from below all the data to above them.
    pub fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// The sweeps that each chain makes and discards first.
    pub fn warm_up(self, warm_up: usize) -> Self {
        Self { warm_up, ..self }
    }

    /// The sweeps of each chain that count. A sweep draws every sample once.
    pub fn sweeps(self, sweeps: usize) -> Self {
        Self { sweeps, ..self }
    }

    /// The seed of all random numbers.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Who watches the progress.
    pub fn observer(self, observer: Observer) -> Self {
        Self { observer, ..self }
    }

    /// Samples the posterior of `field` under `weights`, one in \[0, 1\] for each sample.
    ///
    /// # Errors
    /// A setting out of range; weights that [`Model::check_weights`] refuses, or so small that the
    /// moments would overflow; a stop by the observer.
    pub fn run(&self, field: &GaussianField, weights: &[f64]) -> Result<GibbsMoments, Error> {
        self.check()?;
        field.check_weights(weights)?;
        let mut seeds = Pcg64::seed_from_u64(self.seed);
        let runs = field.groups().iter().map(|group| self.run_group(group, weights, &mut seeds));
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        let by_channel = |figure: fn(&BatchMeans) -> Vec<Estimate>| {
            field.samples().ungrouped(runs.iter().map(|run| figure(&run.pooled)).collect())
        };
        let convergence = |trace: fn(&MarkovChain) -> &Vec<f64>| {
            let of_chain =
                |chain: usize| summed(runs.iter().map(|run| trace(&run.chains[chain]).clone()));
            Convergence::of(&(0..self.chains).map(of_chain).collect::<Vec<_>>())
        };
        let add = |sums: Vec<Estimate>, more| {
            sums.into_iter().zip(more).map(|(sum, term)| sum.plus(term)).collect()
        };
        Ok(GibbsMoments {
            means: by_channel(|pooled| pooled.means()),
            variances: by_channel(|pooled| pooled.variances()),
            expected_misfits: runs
                .iter()
                .map(|run| run.pooled.expected_misfits())
                .reduce(add)
                .unwrap_or_default(),
            energy: convergence(|chain| &chain.energies)?,
            level: convergence(|chain| &chain.levels)?,
        })
    }

    /// `count` draws of the field under `weights`, in the samples' units and laid out like the samples.
    ///
    /// The chains take turns, and each spreads its draws evenly over its [`sweeps`](Self::sweeps), or over more if
    /// it needs them. Draws that are few sweeps apart are alike. With the same settings [`run`](Self::run) follows
    /// the same chains, and says whether they converged. Where the field can be factored,
    /// [`FieldPosterior::draws`](crate::FieldPosterior::draws) gives independent ones.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), or more draws than the chains may make sweeps.
    pub fn draws(
        &self,
        field: &GaussianField,
        weights: &[f64],
        count: usize,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let rounds = count.div_ceil(self.chains.max(1));
        let sampler = self.clone().sweeps(self.sweeps.max(rounds));
        sampler.check()?;
        field.check_weights(weights)?;
        let (mut seeds, mut draws) = (Pcg64::seed_from_u64(self.seed), vec![Vec::new(); count]);
        for group in field.groups() {
            let (board, mut chains) = sampler.warmed_up(group, weights, &mut seeds)?;
            let sweep = |round: usize| sampler.warm_up + round * sampler.sweeps / rounds;
            for (round, draws) in draws.chunks_mut(self.chains).enumerate() {
                sampler.advance(&mut chains, sweep(round)..sweep(round + 1), |chain| {
                    board.sweep(&mut chain.state)
                })?;
                draws
                    .iter_mut()
                    .zip(&chains)
                    .for_each(|(draw, chain)| draw.push(board.values(&chain.state)));
            }
        }
        Ok(draws.into_iter().map(|groups| field.samples().ungrouped(groups)).collect())
    }

    /// For channels that have the same holes, which are independent of the others.
    fn warmed_up<'a>(
        &self,
        field: &'a GaussianField,
        weights: &[f64],
        seeds: &mut Pcg64,
    ) -> Result<(Checkerboard<'a>, Vec<MarkovChain>), Error> {
        let board = Checkerboard::new(&field.0, weights);
        // Standard errors of variances take fourth powers.
        if board.level_std() > 1e60 {
            let (name, range) = ("the sum of the weights", "large enough to fix the field's level");
            return Err(Error::BadParameter { name, range, value: weights.iter().sum() });
        }
        let mut chains: Vec<MarkovChain> = (0..self.chains)
            .map(|chain| {
                MarkovChain::new(board.start(chain as f64 / (self.chains - 1) as f64, seeds))
            })
            .collect();
        self.advance(&mut chains, 0..self.warm_up, |chain| board.sweep(&mut chain.state))?;

        Ok((board, chains))
    }

    fn run_group<'a>(
        &self,
        field: &'a GaussianField,
        weights: &[f64],
        seeds: &mut Pcg64,
    ) -> Result<Run<'a>, Error> {
        let (board, mut chains) = self.warmed_up(field, weights, seeds)?;
        let mut pooled = BatchMeans::new(&field.0, chains[self.chains / 2].state.residuals.clone());
        let batch_start = |batch: usize| self.warm_up + batch * self.sweeps / BATCHES;
        for sweeps in (0..BATCHES).map(|batch| batch_start(batch)..batch_start(batch + 1)) {
            self.advance(&mut chains, sweeps.clone(), |chain| {
                board.sweep(&mut chain.state);
                chain.record(&board, &pooled.origins);
            })?;
            for chain in &mut chains {
                pooled.add(&chain.batch, sweeps.len());
                chain.batch.fill(Powers::default());
            }
        }
        Ok(Run { chains, pooled })
    }

    fn check(&self) -> Result<(), Error> {
        for (name, value, allowed, range) in [
            ("chains", self.chains, 2..=MAX_CHAINS, "from 2 to 256"),
            ("warm-up", self.warm_up, 0..=MAX_SWEEPS, "at most 1,000,000"),
            ("sweeps", self.sweeps, BATCHES..=MAX_SWEEPS, "from 8 to 1,000,000"),
        ] {
            if !allowed.contains(&value) {
                return Err(Error::BadParameter { name, range, value: value as f64 });
            }
        }
        Ok(())
    }

    /// Takes every chain through these sweeps of the whole run, pausing to tell the observer.
    fn advance(
        &self,
        chains: &mut [MarkovChain],
        sweeps: std::ops::Range<usize>,
        sweep: impl Fn(&mut MarkovChain) + Sync,
    ) -> Result<(), ModelError> {
        let stride = REPORT_WORK.div_ceil(chains[0].batch.len());
        for start in sweeps.clone().step_by(stride) {
            let end = sweeps.end.min(start + stride);
            for_each(chains.iter_mut(), |chain| (start..end).for_each(|_| sweep(chain)));
            self.observer.report("sampling", end as f64 / (self.warm_up + self.sweeps) as f64)?;
        }
        Ok(())
    }
}

struct Run<'a> {
    chains: Vec<MarkovChain>,
    pooled: BatchMeans<'a>,
}

/// A Markov chain and what is remembered of its sweeps.
struct MarkovChain {
    state: ChainState,
    batch: Vec<Powers>,
    energies: Vec<f64>,
    /// The mean residual, which differs from the mean level by a constant.
    levels: Vec<f64>,
}

impl MarkovChain {
    fn new(state: ChainState) -> Self {
        let batch = vec![Powers::default(); state.residuals.len()];
        Self { state, batch, energies: Vec::new(), levels: Vec::new() }
    }

    fn record(&mut self, board: &Checkerboard<'_>, origins: &[f64]) {
        for ((powers, d), origin) in self.batch.iter_mut().zip(&self.state.residuals).zip(origins) {
            powers.add(d - origin);
        }
        self.energies.push(board.energy(&self.state));
        self.levels.push(mean(&self.state.residuals));
    }
}
