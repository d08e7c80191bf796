//! Which samples are features: Figure 1, and the ranking of junctions, corners and edges.

use anyhow::Result;
use suffstat::{Budget, solvers::Direct};

use super::{Finding, greatest, least};
use crate::scenes::{self, JUNCTION_FEATURES, STEP_FEATURES, STEP_LENGTH};

const DRAWS: u64 = 50;

/// How each method scores the samples of a step.
struct Scores {
    direct: Vec<f64>,
    continuation: Vec<f64>,
}

impl Scores {
    fn of_step(added_std: f64, seed: u64) -> Result<Self> {
        let field = scenes::field(&scenes::step(added_std, seed)?)?;
        let continuation = scenes::relaxed_weights(&field)?;
        Ok(Self { direct: field.effective_variances()?, continuation })
    }

    fn of_draws(added_std: f64) -> Result<Vec<Self>> {
        (0..DRAWS).map(|seed| Self::of_step(added_std, seed)).collect()
    }

    /// For each method, the weakest feature's score over that of the strongest other sample.
    fn leads(&self) -> [f64; 2] {
        [&self.direct, &self.continuation].map(|scores| {
            let others = (0..STEP_LENGTH).filter(|i| !STEP_FEATURES.contains(i));
            least(STEP_FEATURES.map(|i| scores[i])) / greatest(others.map(|i| scores[i]))
        })
    }
}

pub(super) fn clean_step() -> Result<Finding> {
    let [direct, continuation] = Scores::of_step(0.0, 0)?.leads();
    let field = scenes::field(&scenes::step(0.0, 0)?)?;
    let selection = Direct::new(Budget::Count(STEP_FEATURES.len())).run(&field)?;
    let kept = selection.kept();
    Ok(Finding {
        claim: "Figure 1a: on a clean step, both edge samples and both borders lead",
        figure: format!(
            "by a factor of {direct:.2} (direct) and {continuation:.2} (continuation); \
             the direct method keeps {kept:?}"
        ),
        condition: None,
        holds: direct > 1.0 && continuation > 1.0 && kept == STEP_FEATURES,
    })
}

pub(super) fn noisy_step_on_average() -> Result<Finding> {
    let added_std = 0.03;
    let draws = Scores::of_draws(added_std)?;
    let total = |method: fn(&Scores) -> &[f64]| {
        (0..STEP_LENGTH).map(|i| draws.iter().map(|draw| method(draw)[i]).sum()).collect()
    };
    let totals = Scores { direct: total(|s| &s.direct), continuation: total(|s| &s.continuation) };
    let [direct, continuation] = totals.leads();
    Ok(Finding {
        claim: "Figure 1b: they also lead on a noisy step",
        figure: format!(
            "by a factor of {direct:.2} (direct) and {continuation:.2} (continuation), \
             in the mean of {DRAWS} draws of noise with std {added_std}"
        ),
        condition: Some("on average over the noise"),
        holds: direct > 1.0 && continuation > 1.0,
    })
}

pub(super) fn noisy_step_draw_by_draw() -> Result<Finding> {
    let (mut lines, mut holds) = (Vec::new(), true);
    for added_std in [0.002, 0.01, 0.03, 0.1] {
        let leads: Vec<_> = Scores::of_draws(added_std)?.iter().map(Scores::leads).collect();
        let wins = [0, 1].map(|method| leads.iter().filter(|lead| lead[method] > 1.0).count());
        // ρ E(yᵢ − yⱼ)²: how much the noise alone weakens a tie.
        let weakening = 2.0 * scenes::EDGE_SENSITIVITY * added_std * added_std;
        holds &= weakening > 0.01 || wins == [leads.len(); 2];
        lines.push(format!(
            "std s = {added_std:<5} (2ρs² = {weakening:6.3}): in {:2} (direct) and {:2} \
             (continuation) of {DRAWS} draws",
            wins[0], wins[1]
        ));
    }
    Ok(Finding {
        claim: "Figure 1b: they lead on each single noisy step",
        figure: lines.join("\n"),
        condition: Some(
            "only for faint noise, checked at 2ρs² ≤ 0.01: the prior mistakes stronger noise for edges",
        ),
        holds,
    })
}

pub(super) fn noisy_step_cut_where_it_pays() -> Result<Finding> {
    let mut alone = 0;
    for seed in 0..DRAWS {
        let segments =
            suffstat::mrf::Segments::find(&scenes::step(0.1, seed)?, &Default::default())?;
        alone += u64::from(matches!(segments.changes(), [only] if only.sample == STEP_LENGTH / 2));
    }
    Ok(Finding {
        claim: "Figure 1b, with a coupling cut where that pays: the step is the only feature",
        figure: format!("in {alone} of {DRAWS} draws of noise with std 0.1"),
        condition: Some("in at least nine draws of ten"),
        holds: 10 * alone >= 9 * DRAWS,
    })
}

pub(super) fn junctions() -> Result<Finding> {
    let variances = scenes::field(&scenes::junction()?)?.effective_variances()?;
    let sums = JUNCTION_FEATURES.map(|feature| feature.sum(&variances));
    let peaks = JUNCTION_FEATURES.map(|feature| greatest(feature.pixels(&variances)));
    Ok(Finding {
        claim: "Section 4.2: T-junction > corner > edge > flat, by effective variance",
        figure: format!(
            "sum of 2×2 pixels: {}\nhighest pixel:     {}",
            listed(sums),
            listed(peaks)
        ),
        condition: Some("for the sum; pixel by pixel, the junction and the corner nearly tie"),
        holds: sums.is_sorted_by(|a, b| a > b),
    })
}

/// One variance for each of the junction's features, by name.
fn listed(variances: [f64; 4]) -> String {
    let named = JUNCTION_FEATURES.iter().zip(variances);
    named.map(|(feature, v)| format!("{} {v:.3e}", feature.name)).collect::<Vec<_>>().join(", ")
}
