//! A regression's parameters, as a report's keys and lines.

use serde_json::{Value, json};
use suffstat::gpis::{Candidate, KernelFactor, KernelKind, KernelTerm, Tails};

use super::record::RegressionRecord;
use crate::report::{Report, figure};

fn misfit(tails: Tails) -> &'static str {
    if tails == Tails::Student { "student" } else { "quadratic" }
}

/// A span of days, in the unit that suits it.
fn duration(days: f64) -> String {
    let units = [(1.0, "days"), (24.0, "hours"), (1440.0, "minutes")].into_iter();
    let (per_day, unit) =
        units.clone().find(|(per_day, _)| days * per_day >= 2.0).unwrap_or((86_400.0, "seconds"));
    format!("{} {unit}", figure(days * per_day))
}

fn scales(record: &RegressionRecord, factor: &KernelFactor) -> String {
    let spell = |(&scale, time): (&f64, &Option<_>)| {
        if time.is_some() { duration(scale) } else { figure(scale) }
    };
    let mut all: Vec<_> = factor.scales().iter().zip(&record.times).map(spell).collect();
    if all.iter().all(|one| *one == all[0]) {
        all.truncate(1);
    }
    let name = if factor.kind() == KernelKind::Periodic { "period" } else { "length scale" };
    format!("{name}{} {}", if all.len() > 1 { "s" } else { "" }, all.join(" / "))
}

fn describe_term(record: &RegressionRecord, term: &KernelTerm) -> String {
    let factors: Vec<_> = term.factors().iter().map(|factor| scales(record, factor)).collect();
    format!("{}, signal std {}", factors.join(", "), figure(term.signal_std()))
}

pub(super) fn headline(record: &RegressionRecord) -> String {
    let (model, kernel) = (&record.regression, record.regression.kernel());
    let only = match kernel.terms() {
        [only] => format!(", {}", describe_term(record, only)),
        _ => String::new(),
    };
    format!(
        "{}{only}, {}noise {}, prior mean {}",
        kernel.formula(),
        if model.tails() == Tails::Student { "Student-t " } else { "" },
        model.noise_std().map_or("per point".into(), figure),
        figure(model.prior_mean()),
    )
}

/// `candidates` are those that the fit compared.
pub(super) fn describe(report: &mut Report, record: &RegressionRecord, candidates: &[Candidate]) {
    let (model, kernel) = (&record.regression, record.regression.kernel());
    let factors = || kernel.terms().iter().flat_map(KernelTerm::factors);
    let periods = factors()
        .filter(|factor| factor.kind() == KernelKind::Periodic)
        .flat_map(KernelFactor::scales);
    let of_factor = |one: &KernelFactor| json!({"kernel": one.kind().to_string(), "scales": one.scales(), "shape": one.shape()});
    let of_term = |term: &KernelTerm| json!({"signal_std": term.signal_std(), "factors": Value::from_iter(term.factors().iter().map(of_factor))});
    let of_candidate = |one: &Candidate| json!({"kernel": one.formula.to_string(), "misfit": misfit(one.tails), "parameters": one.parameters, "score": one.score});
    report
        .key("kernel", kernel.formula().to_string())
        .key("length_scale", kernel.single().map(KernelFactor::length_scale))
        .key("length_scales", kernel.single().map(KernelFactor::scales))
        .key("periods", Value::from_iter(periods.copied()))
        .key(
            "units",
            Value::from_iter(record.times.iter().map(|time| time.as_ref().map(|_| "days"))),
        )
        .key("terms", Value::from_iter(kernel.terms().iter().map(of_term)))
        .key("candidates", Value::from_iter(candidates.iter().map(of_candidate)))
        .key("signal_std", kernel.signal_std())
        .key("misfit", misfit(model.tails()))
        .key("noise", model.noise_std())
        .key("prior_mean", model.prior_mean())
        .key("prior_mean_std", model.prior_mean_std())
        .line("Model", headline(record));
    for term in kernel.terms().iter().filter(|_| kernel.terms().len() > 1) {
        let kinds: Vec<_> = term.factors().iter().map(|factor| factor.kind().to_string()).collect();
        report.line("", format!("{}: {}", kinds.join("*"), describe_term(record, term)));
    }
}
