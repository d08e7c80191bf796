//! The std that the errors in moved holes call for.

use suffstat_numeric::quantile;

/// The powers of the spread that are tried.
const POWERS: [f64; 6] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0];
/// The trials are split by their std into a class for so many holes, up to a limit.
const HOLES_PER_CLASS: usize = 60;
const CLASSES: usize = 6;
/// The share of the errors that lie within so many stds.
const COVERED: f64 = 0.95;
const STDS: f64 = 1.96;
/// Where nearly all errors are small, the few large ones keep a std above this share of their root mean square.
const OF_RMS: f64 = 0.6;

/// One measured sample, guessed without it.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub(super) error: f64,
    /// As it was guessed.
    pub(super) std: f64,
    /// Of the values around it.
    pub(super) spread: f64,
}

/// A guessed std is multiplied by a power of the spread, and by a factor that depends on its own size.
pub(super) struct Band {
    power: f64,
    /// In ascending order of their stds.
    knots: Vec<Knot>,
}

#[derive(Clone, Copy)]
struct Knot {
    std: f64,
    factor: f64,
}

impl Trial {
    fn size(&self, power: f64) -> f64 {
        self.error.abs() / (self.std * self.spread.powf(power))
    }
}

impl Band {
    /// From the trials in so many `holes`. `None` if they tell nothing.
    pub(super) fn fit(mut trials: Vec<Trial>, holes: usize) -> Option<Self> {
        trials.retain(|trial| trial.size(1.0).is_finite() && trial.std > 0.0);
        trials.iter().find(|trial| trial.error != 0.0)?;
        trials.sort_by(|a, b| a.std.total_cmp(&b.std));
        let count = (holes.min(trials.len()) / HOLES_PER_CLASS).clamp(1, CLASSES);
        let classes = || trials.chunks(trials.len().div_ceil(count));
        let mean = |class: &[Trial], term: &dyn Fn(&Trial) -> f64| {
            class.iter().map(term).sum::<f64>() / class.len() as f64
        };
        // The errors' negative log likelihood under Laplace's law, which heavy tails sway less than Gauss's.
        let cost = |power: f64| -> f64 {
            let of_class = |class: &[Trial]| {
                let scale = mean(class, &|trial| trial.size(power)).max(f64::MIN_POSITIVE);
                class.len() as f64 * (scale.ln() + power * mean(class, &|trial| trial.spread.ln()))
            };
            classes().map(of_class).sum()
        };
        let power = POWERS
            .map(|power| (cost(power), power))
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))?
            .1;
        // The samples of a hole err together, so a scale is as uncertain as its holes are few.
        let doubt = (1.0 + 4.0 * count as f64 / holes as f64).sqrt();
        let knot = |class: &[Trial]| {
            let covering = quantile(class.iter().map(|trial| trial.size(power)), COVERED) / STDS;
            let least = OF_RMS * mean(class, &|trial| trial.size(power).powi(2)).sqrt();
            Knot { std: class[class.len() / 2].std, factor: doubt * covering.max(least) }
        };
        Some(Self { power, knots: classes().map(knot).collect() })
    }

    pub(super) fn std(&self, guessed: f64, spread: f64) -> f64 {
        let above = self.knots.partition_point(|knot| knot.std <= guessed);
        let (low, high) =
            (self.knots[above.saturating_sub(1)], self.knots[above.min(self.knots.len() - 1)]);
        let share =
            if high.std > low.std { (guessed - low.std) / (high.std - low.std) } else { 0.0 };
        // Few trials show how far the errors fall with the least stds, and rounding keeps them from 0.
        let guessed = guessed.max((guessed * self.knots[0].std).sqrt());
        guessed * spread.powf(self.power) * (low.factor + share * (high.factor - low.factor))
    }
}
