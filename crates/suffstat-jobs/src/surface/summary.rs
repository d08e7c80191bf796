//! What a report says of a surface's rays and model, and of the places to touch next.

use suffstat::gpis::{Form, Surface};

use super::model::Suggestion;
use crate::report::{Report, count, figure};

/// `rays` counts the paths that are observed to be free, and `misses` the points that are.
pub(super) fn describe_rays(report: &mut Report, rays: usize, misses: usize) {
    report.key("rays", rays).key("misses", misses);
    if rays + misses > 0 {
        report
            .line("Rays", format!("{} through free space; {} missed", count(rays), count(misses)));
    }
}

pub(super) fn describe_groups(report: &mut Report, groups: usize) {
    report.key("groups", groups);
    if groups > 0 {
        report.line("Groups", format!("{} strokes, presses, lines or frames", count(groups)));
    }
}

/// `None` for a smooth surface.
pub(super) fn describe_form(form: Form) -> Option<String> {
    match form {
        Form::Wall { thickness, .. } => Some(format!("a thin wall, {} thick", figure(thickness))),
        Form::Creased { sheets, .. } => {
            Some(format!("{sheets} smooth sheets that meet in creases"))
        }
        _ => None,
    }
}

pub(super) fn describe_model<const D: usize>(
    report: &mut Report,
    surface: &Surface<D>,
    log_evidence: f64,
) {
    let (form, sheets, thickness) = match surface.form() {
        Form::Wall { thickness, .. } => ("wall", 1, Some(thickness)),
        Form::Creased { sheets, .. } => ("creased", sheets, None),
        _ => ("smooth", 1, None),
    };
    if let Some(words) = describe_form(surface.form()) {
        report.line("Form", words);
    }
    report.key("form", form).key("sheets", sheets).key("thickness", thickness);
    let p = surface.parameters();
    report
        .key("kernel", p.kernel.to_string())
        .key("length_scale", p.length_scale)
        .key("signal_std", p.signal_std);
    report
        .key("noise", p.noise_std)
        .key("normal_noise", p.normal_noise_std)
        .key("prior_mean", p.prior_mean);
    report.key("log_evidence", log_evidence).key("patched", !surface.is_exact());
    let [length, signal, noise, normal, mean] =
        [p.length_scale, p.signal_std, p.noise_std, p.normal_noise_std, p.prior_mean].map(figure);
    report.line(
        if form == "smooth" { "Model" } else { "Smooth" },
        format!("{}, length scale {length}, signal std {signal}, prior mean {mean}", p.kernel),
    );
    report.line(
        "",
        format!("noise {noise}, normal noise {normal}, log evidence {}", figure(log_evidence)),
    );
    if !surface.is_exact() {
        report.line(
            "",
            "patched: local processes are blended, so the field and the evidence are approximate",
        );
    }
}

pub(super) fn describe_touches(report: &mut Report, touches: &[Suggestion]) {
    report.key("suggestions", serde_json::json!(touches));
    for (index, touch) in touches.iter().enumerate() {
        // A place is of use only to the precision of its std, however large its coordinates.
        let decimals = (1.0 - touch.std.log10().floor()).clamp(0.0, 12.0) as usize;
        report.line(
            if index == 0 { "Touch" } else { "" },
            format!(
                "{}. {:.decimals$?} heading {:.2?}, std {}, {} nats",
                index + 1,
                touch.point,
                touch.approach,
                figure(touch.std),
                figure(touch.information)
            ),
        );
    }
}
