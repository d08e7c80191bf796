//! A regression's parameters and its held-out error, as a report's keys and lines.

use serde_json::{Value, json};
use suffstat::gpis::{
    Candidate, Grain, HeldOut, KernelFactor, KernelKind, KernelTerm, NoiseSource, Regression,
    Tails, Transform,
};

use super::record::RegressionRecord;
use crate::{
    names::name_of,
    report::{Report, count, figure},
};

/// The steps that a line names.
const NAMED_STEPS: usize = 4;

/// What a fit found from all rows, which a model of fewer does not know.
pub(super) struct Estimation {
    log_evidence: f64,
    is_exact: bool,
    rows: usize,
    candidates: Vec<Candidate>,
    held_out: Option<HeldOut>,
}

impl Estimation {
    pub(super) fn of(model: &Regression) -> Self {
        let (log_evidence, candidates) = (model.log_evidence(), model.candidates().to_vec());
        Self {
            log_evidence,
            is_exact: model.neighbours().is_none(),
            rows: model.values().len(),
            candidates,
            held_out: model.held_out().cloned(),
        }
    }
}

fn misfit(tails: Tails) -> &'static str {
    if tails == Tails::Student { "student" } else { "quadratic" }
}

/// A span of days, in the unit that suits it.
fn duration(days: f64) -> String {
    let units =
        [(365.2425f64.recip(), "years"), (1.0, "days"), (24.0, "hours"), (1440.0, "minutes")]
            .into_iter();
    let (per_day, unit) =
        units.clone().find(|(per_day, _)| days * per_day >= 2.0).unwrap_or((86_400.0, "seconds"));
    format!("{} {unit}", figure(days * per_day))
}

impl RegressionRecord {
    /// A length along an axis. Those past the coordinates are a calendar's clocks.
    fn length(&self, axis: usize, length: f64) -> String {
        if self.times.get(axis).is_none_or(Option::is_some) {
            duration(length)
        } else {
            figure(length)
        }
    }

    /// The axis of the time in a series.
    pub(super) fn time_axis(&self) -> usize {
        self.times
            .iter()
            .position(|time| time.as_ref().is_some_and(|time| time.origin().is_some()))
            .unwrap_or(0)
    }

    fn describe_factor(&self, factor: &KernelFactor) -> String {
        let mut all: Vec<_> = factor
            .axes()
            .zip(factor.scales())
            .map(|(axis, &scale)| self.length(axis, scale))
            .collect();
        if all.iter().all(|one| *one == all[0]) {
            all.truncate(1);
        }
        match (factor.kind(), factor.grain()) {
            (KernelKind::Walk, _) => format!("changing over {}", all[0]),
            (_, Some(Grain { coordinates: [first, second], angle, along, across, .. })) => format!(
                "length scales {} along and {} across a grain {}° from {} toward {}",
                figure(along),
                figure(across),
                angle.to_degrees().round(),
                self.coordinate_name(first),
                self.coordinate_name(second),
            ),
            (kind, _) => {
                let name = if kind.has_period() { "period" } else { "length scale" };
                format!("{name}{} {}", if all.len() > 1 { "s" } else { "" }, all.join(" / "))
            }
        }
    }

    fn describe_term(&self, term: &KernelTerm) -> String {
        let (std, axis) = (figure(term.signal_std()), self.time_axis());
        match term.factors() {
            [level] if level.kind() == KernelKind::Walk => {
                format!(
                    "a level that moves by {std} in {}",
                    self.length(axis, level.length_scale())
                )
            }
            [steps] if steps.kind() == KernelKind::Steps => {
                let place = |&at: &f64| {
                    self.times[axis].as_ref().and_then(|scale| scale.date(at)).unwrap_or(figure(at))
                };
                let mut places: Vec<_> =
                    steps.breaks().iter().take(NAMED_STEPS).map(place).collect();
                places.extend((steps.breaks().len() > NAMED_STEPS).then(|| "…".into()));
                format!("{} of about {std}, at {}", count(steps.breaks().len()), places.join(", "))
            }
            factors => {
                let factors: Vec<_> =
                    factors.iter().map(|factor| self.describe_factor(factor)).collect();
                format!("{}, signal std {std}", factors.join(", "))
            }
        }
    }

    fn source_name(&self, source: NoiseSource) -> String {
        match source {
            NoiseSource::Coordinate(axis) | NoiseSource::Label(axis) => self.coordinate_name(axis),
            NoiseSource::Season { coordinate, period } => {
                format!("the season of {}", self.length(coordinate, period))
            }
            _ => "the level".into(),
        }
    }

    /// That of a typical row, in the values' units.
    fn typical_noise(&self) -> Option<f64> {
        let (model, std) = (&self.regression, self.regression.noise_std()?);
        let typical = || {
            (model.values().iter().map(|value| value.ln()).sum::<f64>()
                / model.values().len() as f64)
                .exp()
        };
        Some(if model.transform() == Transform::Log { std * typical() } else { std })
    }

    pub(super) fn headline(&self) -> String {
        let (model, kernel) = (&self.regression, self.regression.kernel());
        let only = match kernel.terms() {
            [only] => format!(", {}", self.describe_term(only)),
            _ => String::new(),
        };
        format!(
            "{}{}{}{only}, {}noise {}, prior mean {}",
            kernel.formula(),
            if model.is_on_globe() { " on a globe" } else { "" },
            if model.transform() == Transform::Log { " of the logarithms" } else { "" },
            if model.tails() == Tails::Student { "Student-t " } else { "" },
            model.noise_std().map_or("per point".into(), figure),
            figure(model.prior_mean()),
        )
    }

    /// What was held out, and how well it was predicted.
    pub(super) fn describe_held_out(&self, held_out: &HeldOut) -> String {
        let what = match held_out.horizon {
            Some(horizon) => {
                format!("forecasts up to {} ahead", self.length(self.time_axis(), horizon))
            }
            None => "rows left out with their repeats".into(),
        };
        let (rmse, covered) = (figure(held_out.rmse()), (100.0 * held_out.coverage()).round());
        format!("{what}: RMSE {rmse}, and {covered}% within the 95% interval")
    }
}

pub(super) fn describe(report: &mut Report, record: &RegressionRecord, estimation: &Estimation) {
    add_keys(report, record, estimation);
    let (model, terms) = (&record.regression, record.regression.kernel().terms());
    report.line("Model", record.headline());
    for term in terms.iter().filter(|_| terms.len() > 1) {
        let kinds: Vec<_> = term.factors().iter().map(|factor| factor.kind().to_string()).collect();
        report.line("", format!("{}: {}", kinds.join("*"), record.describe_term(term)));
    }
    let logs: Vec<_> =
        model.log_coordinates().into_iter().map(|axis| record.coordinate_name(axis)).collect();
    if !logs.is_empty() {
        report.line("", format!("on a logarithmic scale: {}", logs.join(", ")));
    }
    let sources: Vec<_> =
        model.noise_sources().into_iter().map(|source| record.source_name(source)).collect();
    if !sources.is_empty() {
        report.line("Noise", format!("varies with {}", sources.join(" and ")));
    }
    if let Some(held_out) = &estimation.held_out {
        let whose =
            if model.values().len() < estimation.rows { "by the model of all rows, " } else { "" };
        report.line("Held out", format!("{whose}{}", record.describe_held_out(held_out)));
    }
    let [all, ahead] = [model.widening(), model.forecast_widening()]
        .map(|factor| (100.0 * (factor - 1.0)).round());
    let widened = match (all > 0.0, ahead > 0.0) {
        (true, true) => Some(format!(
            "were then widened by {all}%, and those of forecasts by up to {ahead}% more"
        )),
        (true, false) => Some(format!("were then widened by {all}%")),
        (false, true) => Some(format!("of forecasts were then widened by up to {ahead}%")),
        (false, false) => None,
    };
    if let Some(widened) = widened {
        report.line("", format!("the stds {widened}"));
    }
    let about = if estimation.is_exact { "" } else { "about " };
    report.line("Evidence", format!("{about}{} nats (log)", figure(estimation.log_evidence)));
    if let Some(neighbours) = model.neighbours() {
        let words = "nearest rows, a few farther ones, and a trend through all";
        report.line(
            "Solved",
            format!("approximately: each point from its {} {words}", count(neighbours)),
        );
    }
}

fn add_keys(report: &mut Report, record: &RegressionRecord, estimation: &Estimation) {
    let (model, kernel) = (&record.regression, record.regression.kernel());
    let factors = || kernel.terms().iter().flat_map(KernelTerm::factors);
    let periods =
        factors().filter(|factor| factor.kind().has_period()).flat_map(KernelFactor::scales);
    let sources = |all: &[NoiseSource]| {
        Value::from_iter(all.iter().map(|&source| record.source_name(source)))
    };
    let names =
        |axes: &[usize]| Value::from_iter(axes.iter().map(|&axis| record.coordinate_name(axis)));
    let of_grain = |one: Grain| json!({"coords": one.coordinates.map(|axis| record.coordinate_name(axis)), "degrees": one.angle.to_degrees(), "along": one.along, "across": one.across});
    let of_factor = |one: &KernelFactor| json!({"kernel": one.kind().to_string(), "scales": one.scales(), "shape": one.shape()});
    let of_term = |term: &KernelTerm| json!({"signal_std": term.signal_std(), "factors": Value::from_iter(term.factors().iter().map(of_factor))});
    let of_candidate = |one: &Candidate| json!({"kernel": one.formula.to_string(), "transform": name_of(one.transform), "log_coords": names(&one.log_coordinates), "misfit": misfit(one.tails), "noise_varies_with": sources(&one.noise_sources), "parameters": one.parameters, "score": one.score});
    let of_held_out = |one: &HeldOut| json!({"count": one.values.len(), "horizon": one.horizon, "rmse": one.rmse(), "coverage": one.coverage()});
    let single = kernel.single();
    report
        .key("log_evidence", estimation.log_evidence)
        .key("exact", estimation.is_exact)
        .key("neighbours", model.neighbours())
        .key("held_out", estimation.held_out.as_ref().map(of_held_out))
        .key("widening", model.widening())
        .key("forecast_widening", model.forecast_widening())
        .key("transform", name_of(model.transform()))
        .key("log_coords", names(&model.log_coordinates()))
        .key("kernel", kernel.formula().to_string())
        .key("length_scale", single.map(KernelFactor::length_scale))
        .key("length_scales", single.map(KernelFactor::scales))
        .key("grain", factors().find_map(KernelFactor::grain).map(of_grain))
        .key("globe", model.is_on_globe())
        .key("periods", Value::from_iter(periods.copied()))
        .key("steps", Value::from_iter(factors().flat_map(KernelFactor::breaks).copied()))
        .key(
            "units",
            Value::from_iter(record.times.iter().map(|time| time.as_ref().map(|_| "days"))),
        )
        .key(
            "labels",
            Value::from_iter(
                (0..model.dimension())
                    .filter(|&axis| record.labels[axis].is_some())
                    .map(|axis| record.coordinate_name(axis)),
            ),
        )
        .key("terms", Value::from_iter(kernel.terms().iter().map(of_term)))
        .key("candidates", Value::from_iter(estimation.candidates.iter().map(of_candidate)))
        .key("signal_std", kernel.signal_std())
        .key("misfit", misfit(model.tails()))
        .key("noise", record.typical_noise())
        .key("log_noise", model.noise_std().filter(|_| model.transform() == Transform::Log))
        .key("noise_varies_with", sources(&model.noise_sources()))
        .key("prior_mean", model.prior_mean())
        .key("prior_mean_std", model.prior_mean_std());
}
