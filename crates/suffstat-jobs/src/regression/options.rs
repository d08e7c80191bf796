//! The options of a fit.

use suffstat::{
    Budget,
    gpis::{KernelFormula, Tails, Transform},
};

use crate::{
    checks::{Range, at_most_one, in_range},
    error::{Result, usage},
    field::Misfit,
    kernel::KernelOptions,
    message::Setting,
    solver::{Keep, Method, SearchOptions},
};

/// The options of [`fit`](super::fit()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The columns to predict from; all other numbers, times and labels if empty. Times are counted in days.
    pub coords: Vec<String>,
    /// Columns of numbers that are labels, such as the number of a shop.
    pub labels: Vec<String>,
    /// A column of weights, to which each measurement's noise variance is inversely proportional.
    pub weight_column: Option<String>,
    /// The scale of the values. Without it, the evidence chooses if it also chooses the kernel and the noise.
    pub transform: Option<Transform>,
    /// A column holding each measurement's noise, as a standard deviation.
    pub noise_column: Option<String>,
    /// The prior and the noise. Without a kernel, length scale or signal std, the evidence chooses the kernel.
    pub model: KernelOptions<String>,
    /// One for each coordinate, in place of the model's one length scale.
    pub length_scales: Option<Vec<f64>>,
    /// The standard error of the prior mean. Without it, a prior mean that is given is exact.
    pub prior_mean_std: Option<f64>,
    /// The period of a periodic kernel, in the coordinates' units.
    pub period: Option<f64>,
    /// Quadratic or Student. Without it, the evidence chooses if it also chooses the kernel.
    pub misfit: Option<Misfit>,
    /// The nearest rows that each point is predicted from; as many as there are make it exact. Without it, up to 4,096
    /// rows are exact, and the fit chooses for more.
    pub neighbours: Option<usize>,
    /// How many rows to keep; all by default.
    pub keep: Option<Keep>,
    /// Keep as few rows as can be found within this loss, in nats.
    pub max_loss: Option<f64>,
    /// The solver that chooses the rows.
    pub method: Method,
    /// How it searches.
    pub search: SearchOptions,
}

/// What the options come to.
pub(super) struct Checked {
    pub(super) formula: Option<KernelFormula>,
    pub(super) tails: Option<Tails>,
    pub(super) budget: Option<Budget>,
}

impl FitOptions {
    /// Whether columns of labels are coordinates unasked. A given length scale is in the other coordinates' units.
    pub(super) fn takes_labels(&self) -> bool {
        let is_plate = self.model.kernel.as_ref().is_some_and(|text| text.contains("thin-plate"));
        self.model.length_scale.is_none() && self.length_scales.is_none() && !is_plate
    }

    pub(super) fn check(&self) -> Result<Checked> {
        self.model.check()?;
        at_most_one(&[
            (Setting::LengthScale, self.model.length_scale.is_some()),
            (Setting::LengthScales, self.length_scales.is_some()),
        ])?;
        in_range(&[
            (Setting::Period, self.period, Range::Positive),
            (Setting::PriorMeanStd, self.prior_mean_std, Range::NonNegative),
            (Setting::MaxLoss, self.max_loss, Range::NonNegative),
        ])?;
        at_most_one(&[
            (Setting::NoiseColumn, self.noise_column.is_some()),
            (Setting::Noise, self.model.noise.is_some()),
        ])?;
        at_most_one(&[
            (Setting::Keep, self.keep.is_some()),
            (Setting::MaxLoss, self.max_loss.is_some()),
        ])?;
        if self.neighbours == Some(0) {
            return Err(usage![Setting::Neighbours, " must be at least 1"]);
        }
        let parse = |text: &String| {
            text.parse::<KernelFormula>()
                .map_err(|error| usage![Setting::Kernel, format!(": {error}")])
        };
        let formula = self.model.kernel.as_ref().map(parse).transpose()?;
        if self.period.is_some() && !formula.as_ref().is_some_and(|formula| formula.has_period()) {
            return Err(usage![
                Setting::Period,
                " needs a ",
                Setting::Kernel,
                " with a season or a periodic factor, such as walk+season*walk"
            ]);
        }
        let tails = match self.misfit {
            None => None,
            Some(Misfit::Quadratic) => Some(Tails::Gaussian),
            Some(misfit) if misfit == Misfit::student() => Some(Tails::Student),
            Some(_) => {
                return Err(usage![Setting::Misfit, " of a fit must be quadratic or student"]);
            }
        };
        let budget =
            self.keep.map(Keep::budget).transpose()?.or(self.max_loss.map(Budget::MaxCost));
        Ok(Checked { formula, tails, budget })
    }
}
