//! How much a feature of the data loses about the unknown.

use std::collections::BTreeMap;

use crate::{Distribution, Error, JointTable, distribution::check_masses, nats::non_negative};

/// Scores (in nats) and posterior probabilities that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-12;

/// A feature φ of discrete data I: a function of it, or a draw from P(φ | I).
///
/// ```
/// use suffstat_info::{FeatureMap, JointTable};
///
/// // Two tosses (TT, TH, HT, HH) of a coin whose chance of heads is 1/4 or 3/4.
/// let tosses = JointTable::from_weights([2, 4], &[9., 3., 3., 1., 1., 3., 3., 9.])?;
/// let heads = FeatureMap::deterministic(&[0, 1, 1, 2]);
/// let first_toss = FeatureMap::deterministic(&[0, 0, 1, 1]);
/// assert!(tosses.is_sufficient(&heads, 0.0)?);
/// assert!(tosses.sufficiency_score(&first_toss)? > 0.09);
/// assert_eq!(tosses.minimal_sufficient_statistic(), [0, 1, 1, 2]);
/// # Ok::<(), suffstat_info::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureMap {
    input_count: usize,
    feature_count: usize,
    transitions: Vec<Transition>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Transition {
    input: usize,
    feature: usize,
    probability: f64,
}

impl FeatureMap {
    /// The map that gives input i the feature `labels[i]`. Features are numbered in order of first appearance.
    pub fn deterministic<Label: Ord>(labels: &[Label]) -> Self {
        let mut features = BTreeMap::new();
        let mut transitions = Vec::with_capacity(labels.len());
        for (input, label) in labels.iter().enumerate() {
            let unused = features.len();
            let feature = *features.entry(label).or_insert(unused);
            transitions.push(Transition { input, feature, probability: 1.0 });
        }
        Self { input_count: labels.len(), feature_count: features.len(), transitions }
    }

    /// Takes P(φ | I) row after row; `shape` is `[inputs, features]`.
    ///
    /// # Errors
    /// A list that is empty or does not fill the shape, or a row that [`Distribution::new`] refuses.
    pub fn random(shape: [usize; 2], probabilities: &[f64]) -> Result<Self, Error> {
        let [input_count, feature_count] = shape;
        let cell_count = input_count.saturating_mul(feature_count);
        Error::check_length("cells", cell_count, probabilities.len())?;
        check_masses("probability", probabilities)?;
        if probabilities.is_empty() {
            return Err(Error::Empty);
        }
        let mut transitions = Vec::with_capacity(cell_count);
        for (input, row) in probabilities.chunks_exact(feature_count).enumerate() {
            let row = Distribution::new(row)
                .map_err(|_| Error::RowNotNormalised { input, sum: row.iter().sum() })?;
            for (feature, probability) in row.0.into_iter().enumerate() {
                transitions.push(Transition { input, feature, probability });
            }
        }
        Ok(Self { input_count, feature_count, transitions })
    }
}

/// Sufficiency: rows are the unknown f, and columns the data I.
impl JointTable {
    /// P(f, φ): this table with its columns passed through `map`.
    ///
    /// # Errors
    /// The map does not have one input for each column.
    pub fn through(&self, map: &FeatureMap) -> Result<Self, Error> {
        Error::check_length("inputs to the feature map", self.columns, map.input_count)?;
        let mut cells = vec![0.0; self.shape()[0] * map.feature_count];
        for (row, mapped) in self.rows().zip(cells.chunks_exact_mut(map.feature_count)) {
            for step in &map.transitions {
                mapped[step.feature] += row[step.input] * step.probability;
            }
        }
        Ok(Self { cells: Distribution(cells), columns: map.feature_count })
    }

    /// M(f; I) − M(f; φ), in nats: the paper's eq. 1. It is 0 for a sufficient feature, and never negative.
    ///
    /// # Errors
    /// Those of [`through`](Self::through).
    pub fn sufficiency_score(&self, map: &FeatureMap) -> Result<f64, Error> {
        let mapped = self.through(map)?;
        let (data, features) = (self.column_marginal().0, mapped.column_marginal().0);
        // As the mean of KL(P(f | I) ‖ P(f | φ)), so that no large entropies cancel.
        let mut score = 0.0;
        for (row, mapped_row) in self.rows().zip(mapped.rows()) {
            for &Transition { input, feature, probability } in &map.transitions {
                let mass = row[input] * probability;
                if mass > 0.0 {
                    let given_data = row[input] / data[input];
                    let given_feature = mapped_row[feature] / features[feature];
                    score += mass * (given_data.ln() - given_feature.ln());
                }
            }
        }
        Ok(non_negative(score))
    }

    /// Whether the feature is ε-sufficient: its score is at most `epsilon` nats, with 10⁻¹² allowed for rounding.
    ///
    /// # Errors
    /// A negative or NaN `epsilon`, or those of [`through`](Self::through).
    pub fn is_sufficient(&self, map: &FeatureMap, epsilon: f64) -> Result<bool, Error> {
        if epsilon.is_nan() || epsilon < 0.0 {
            return Err(Error::BadParameter {
                name: "epsilon",
                value: epsilon,
                range: "at least 0",
            });
        }
        Ok(self.sufficiency_score(map)? <= epsilon + ROUNDING)
    }

    /// The coarsest sufficient feature, as a label for each column, for [`FeatureMap::deterministic`].
    ///
    /// Columns share a label when their posteriors P(f | I) agree to 12 digits. Labels count from 0 in
    /// order of first appearance; a column that never occurs gets 0. Each column is compared with one
    /// member of each class so far, so the time is quadratic in the columns at worst.
    pub fn minimal_sufficient_statistic(&self) -> Vec<usize> {
        let agree = |(p, q): (&f64, &f64)| (p - q).abs() <= ROUNDING * p.max(*q);
        let mut classes: Vec<Vec<f64>> = Vec::new();
        let mut labels = vec![0; self.columns];
        for (column, mass) in self.column_marginal().0.into_iter().enumerate() {
            if mass > 0.0 {
                let posterior: Vec<f64> = self.column(column).map(|p| p / mass).collect();
                let known =
                    classes.iter().position(|class| class.iter().zip(&posterior).all(agree));
                labels[column] = known.unwrap_or_else(|| {
                    classes.push(posterior);
                    classes.len() - 1
                });
            }
        }
        labels
    }
}
