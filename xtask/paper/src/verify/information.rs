//! The data-processing inequality and eq. 1, on random tables and feature maps.

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use suffstat::info::{Distribution, FeatureMap, JointTable};

use super::{Finding, greatest, least};

const CASES: u64 = 500;
/// In nats.
const ROUNDING: f64 = 1e-12;

/// A joint table P(f, I), and a feature of I that is deterministic for even seeds.
struct Case {
    table: JointTable,
    /// P(φ | I), one row for each I.
    channel: Vec<Vec<f64>>,
    map: FeatureMap,
}

impl Case {
    fn draw(seed: u64) -> Result<Self> {
        let mut rng = Pcg64::seed_from_u64(seed);
        let [states, images, features] = [(); 3].map(|()| rng.random_range(2..8));
        let table = JointTable::from_weights([states, images], &masses(states * images, &mut rng))?;
        let mut channel = Vec::new();
        for _ in 0..images {
            channel.push(if seed.is_multiple_of(2) {
                let label = rng.random_range(0..features);
                (0..features).map(|feature| f64::from(feature == label)).collect()
            } else {
                Distribution::from_weights(&masses(features, &mut rng))?.probabilities().to_vec()
            });
        }
        let map = FeatureMap::random([images, features], &channel.concat())?;
        Ok(Self { table, channel, map })
    }

    /// M(f; I) − M(f; φ).
    fn information_lost(&self) -> Result<f64> {
        Ok(self.table.mutual_information() - self.table.through(&self.map)?.mutual_information())
    }

    /// The mean of KL(P(f | I) ‖ P(f | φ)) over I and φ.
    fn mean_divergence(&self) -> Result<f64> {
        let (mapped, images) = (self.table.through(&self.map)?, self.table.column_marginal());
        let mut mean = 0.0;
        for (image, (chance, row)) in images.probabilities().iter().zip(&self.channel).enumerate() {
            let given_image = posterior(&self.table, image)?;
            for (feature, share) in row.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
                mean +=
                    chance * share * given_image.kl_divergence(&posterior(&mapped, feature)?)?;
            }
        }
        Ok(mean)
    }
}

pub(super) fn data_processing() -> Result<Finding> {
    let mut losses = Vec::new();
    for seed in 0..CASES {
        let case = Case::draw(seed)?;
        losses.push(case.information_lost()?);
    }
    let (low, high) = (least(losses.iter().copied()), greatest(losses));
    Ok(Finding {
        claim: "Data processing: no feature has more information than its image",
        figure: format!(
            "M(f; I) − M(f; φ) from {low:.1e} to {high:.2} nats over {CASES} random tables and \
             features (at least −{ROUNDING:.0e})"
        ),
        condition: None,
        holds: low >= -ROUNDING,
    })
}

pub(super) fn mean_divergence() -> Result<Finding> {
    let mut errors = Vec::new();
    for seed in 0..CASES {
        let case = Case::draw(seed)?;
        let lost = case.information_lost()?;
        errors.push((case.mean_divergence()? - lost).abs());
        errors.push((case.table.sufficiency_score(&case.map)? - lost).abs());
    }
    let error = greatest(errors);
    Ok(Finding {
        claim: "Eq. 1: the information lost is the mean divergence between the posteriors",
        figure: format!(
            "both sides and the sufficiency score agree to {error:.1e} nats on the same tables \
             (at most {ROUNDING:.0e})"
        ),
        condition: None,
        holds: error <= ROUNDING,
    })
}

/// P(f | column).
fn posterior(table: &JointTable, column: usize) -> Result<Distribution> {
    let cells = table.probabilities()[column..].iter().step_by(table.shape()[1]);
    Ok(Distribution::from_weights(&cells.copied().collect::<Vec<_>>())?)
}

/// Positive and uneven, so that the tables carry much information.
fn masses(count: usize, rng: &mut Pcg64) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(0.01..1.0f64).powi(4)).collect()
}
