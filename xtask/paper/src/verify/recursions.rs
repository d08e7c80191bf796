//! Eq. 6 and 7 against the effective variances that a factorisation gives.

use anyhow::Result;
use suffstat::mrf::{GaussianField, Samples};

use super::{Finding, greatest, least};
use crate::scenes::{self, JUNCTION_FEATURES, NOISE_STD, SMOOTHNESS};

pub(super) fn chain() -> Result<Finding> {
    const TOLERANCE: f64 = 1e-10;
    let mut errors = Vec::new();
    for length in (2..=70).chain([1000, 1024, 1025]) {
        let values = (0..length).map(|i| f64::from(i / 9 % 2) + 0.03 * f64::from(i * i).sin());
        let field = scenes::field(&Samples::signal(values.collect())?)?;
        errors.extend(ratios(&field)?.iter().map(|ratio| (ratio - 1.0).abs()));
    }
    let error = greatest(errors);
    Ok(Finding {
        claim: "Eq. 6 gives a chain's effective variances exactly",
        figure: format!(
            "relative error {error:.1e} (at most {TOLERANCE:.0e}) at lengths 2 to 70, 1000, 1024 and 1025"
        ),
        condition: Some("at any length, once the data term 1/2σ² is taken out of the final λ"),
        holds: error <= TOLERANCE,
    })
}

pub(super) fn lattice() -> Result<Finding> {
    let (image, mut lines, mut holds) = (scenes::junction()?, Vec::new(), true);
    for smoothness in [0.5, 5.0, 50.0, SMOOTHNESS] {
        let field = scenes::field_with_smoothness(&image, smoothness)?;
        let (ratios, variances) = (ratios(&field)?, field.renormalised_variances());
        let (low, high) = (least(ratios.iter().copied()), greatest(ratios));
        let mut ranked = JUNCTION_FEATURES;
        ranked.sort_by(|a, b| b.sum(&variances).total_cmp(&a.sum(&variances)));
        let order = ranked.map(|feature| feature.name).join(" > ");
        let stiffness = smoothness * NOISE_STD * NOISE_STD;
        holds &= stiffness > 0.01 || (low >= 0.95 && high <= 1.05);
        lines.push(format!("μσ² = {stiffness:.3}: {low:.2} to {high:.2} times exact; {order}"));
    }
    Ok(Finding {
        claim: "Eq. 7 approximates a lattice's effective variances",
        figure: lines.join("\n"),
        condition: Some(
            "only for weak ties, checked to 5% at μσ² ≤ 0.01; strong ties spoil even the order",
        ),
        holds,
    })
}

fn ratios(field: &GaussianField) -> Result<Vec<f64>> {
    let pairs = field.renormalised_variances().into_iter().zip(field.effective_variances()?);
    Ok(pairs.map(|(found, exact)| found / exact).collect())
}
