//! Recipes for signals and images.

use suffstat_info::{Cost, Loss, Model};
use suffstat_mrf::{
    DiscreteChain, GaussianField, Interpolation, KeptSamples, Restoration, Samples,
};
use suffstat_select::{Budget, Prune};

use crate::Error;

/// Finds the samples that lose the least information, with every parameter estimated.
///
/// For other parameters or solvers, build a [`GaussianField`], run the solver on its
/// [`search`](GaussianField::search), and [`score`] what it keeps.
///
/// # Errors
/// A budget that is out of range.
pub fn select(samples: &Samples, budget: Budget) -> Result<Summary, Error> {
    let field = GaussianField::new(samples)?;
    let selection = Prune::new(budget).run(&mut field.search()?)?;
    Summary::of_selection(&field, &selection)
}

/// Grades anyone's choice of samples.
///
/// # Errors
/// An empty list, or a sample that is out of range or missing.
pub fn score(field: &GaussianField, kept: &[usize]) -> Result<Summary, Error> {
    Summary::of_restoration(field, field.interpolation().keep(kept)?)
}

/// Some kept samples, what they reconstruct, and what was lost.
///
/// There are two reconstructions. The paper's prior takes its couplings from the whole input, so it
/// knows where the edges are; someone who holds only the kept samples does not.
#[derive(Clone, Debug)]
pub struct Summary {
    restoration: Restoration,
    loss: Cost,
    with_prior: Vec<f64>,
    std_with_prior: Vec<f64>,
    rmse_with_prior: f64,
}

impl Summary {
    /// [`score`] for a signal whose noise is not Gaussian.
    ///
    /// # Errors
    /// Those of [`score`].
    pub fn of_discrete(chain: &DiscreteChain, kept: &[usize]) -> Result<Self, Error> {
        let restoration = Interpolation::new(chain.samples()).keep(kept)?;
        let weights = chain.subset_weights(kept)?;
        let (loss, posterior) = (Loss::new(chain)?, chain.condition(&weights)?);
        let loss = loss.of_posterior(&weights, &posterior);
        Self::assemble(chain.samples(), restoration, loss, posterior.mean(), posterior.std())
    }

    /// Adds to what [`thin`](crate::thin()) gave the information lost by measuring only those samples.
    ///
    /// # Errors
    /// The kept samples do not fit the field.
    pub fn of_restoration(field: &GaussianField, restoration: Restoration) -> Result<Self, Error> {
        let weights = field.subset_weights(restoration.kept().indices())?;
        let (loss, posterior) = (Loss::new(field)?, field.condition(&weights)?);
        let loss = loss.of_posterior(&weights, &posterior);
        Self::assemble(field.samples(), restoration, loss, posterior.mean(), posterior.std())
    }

    /// [`score`] for what a solver chose from the field's own [search](GaussianField::search). That has
    /// found the loss already, which spares conditioning on all the samples again.
    ///
    /// # Errors
    /// Those of [`score`].
    pub fn of_selection(
        field: &GaussianField,
        selection: &suffstat_select::Selection,
    ) -> Result<Self, Error> {
        let restoration = field.interpolation().keep(selection.kept())?;
        let posterior = field.condition(&field.subset_weights(selection.kept())?)?;
        Self::assemble(
            field.samples(),
            restoration,
            selection.cost(),
            posterior.mean(),
            posterior.std(),
        )
    }

    /// A restoration that no field has scored. Its loss and its error with the prior are NaN, and the
    /// lists that come from the prior are empty.
    pub fn unscored(restoration: Restoration) -> Self {
        let loss = Cost::new(f64::NAN, suffstat_info::Accuracy::Approximate);
        Self {
            restoration,
            loss,
            with_prior: Vec::new(),
            std_with_prior: Vec::new(),
            rmse_with_prior: f64::NAN,
        }
    }

    fn assemble(
        samples: &Samples,
        restoration: Restoration,
        loss: Cost,
        with_prior: Vec<f64>,
        std_with_prior: Vec<f64>,
    ) -> Result<Self, Error> {
        let rmse_with_prior = samples.rmse(&with_prior)?;
        Ok(Self { restoration, loss, with_prior, std_with_prior, rmse_with_prior })
    }

    /// The kept samples, which can be stored and restored on their own.
    pub fn kept(&self) -> &KeptSamples {
        self.restoration.kept()
    }

    /// The information lost by dropping the rest, in nats.
    pub fn loss(&self) -> Cost {
        self.loss
    }

    /// The posterior mean given the kept samples and the prior's couplings, laid out like the input.
    pub fn with_prior(&self) -> &[f64] {
        &self.with_prior
    }

    /// The standard deviation of [`with_prior`](Self::with_prior).
    pub fn std_with_prior(&self) -> &[f64] {
        &self.std_with_prior
    }

    /// What [`KeptSamples::restore`] gives, laid out like the input.
    pub fn kept_only(&self) -> &[f64] {
        self.restoration.values()
    }

    /// The error of [`with_prior`](Self::with_prior) against the input, in its units.
    pub fn rmse_with_prior(&self) -> f64 {
        self.rmse_with_prior
    }

    /// The error of [`kept_only`](Self::kept_only) against the input, in its units.
    pub fn rmse_kept_only(&self) -> f64 {
        self.restoration.rmse()
    }
}
