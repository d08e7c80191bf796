//! The normal equations of all the groups' motions, in a block for each group and for each pair that overlaps.

use rustc_hash::FxHashMap;

use super::links::Gap;
use crate::pose::Twist;
use crate::symmetric::Symmetric;
use crate::tuning::{MAX_STEPS, SETTLED};
use crate::vector::{add_scaled, dot};

/// It multiplies the second group's motion, and gives a force on the first.
struct Coupling {
    groups: [usize; 2],
    block: [Twist; 6],
}

pub(super) struct System {
    own: Vec<Symmetric<6>>,
    /// Of each group's motion, were all the others known.
    pub(super) covariances: Vec<Symmetric<6>>,
    couplings: Vec<Coupling>,
}

impl System {
    /// From the diagonal of each group's prior precision, and the gaps with their weights.
    pub(super) fn new(priors: &[Twist], gaps: &[Gap], weights: &[f64]) -> Self {
        let mut own: Vec<_> = priors.iter().map(|&prior| Symmetric::diagonal(prior)).collect();
        let (mut couplings, mut places) = (Vec::new(), FxHashMap::default());
        for (gap, &weight) in gaps.iter().zip(weights) {
            (0..2).for_each(|side| own[gap.groups[side]].add_square(weight, gap.rows[side]));
            let sides = if gap.groups[0] < gap.groups[1] { [0, 1] } else { [1, 0] };
            let (groups, [left, right]) =
                (sides.map(|i| gap.groups[i]), sides.map(|i| gap.rows[i]));
            let place = *places.entry(groups).or_insert_with(|| {
                couplings.push(Coupling { groups, block: [[0.0; 6]; 6] });
                couplings.len() - 1
            });
            let block = &mut couplings[place].block;
            *block = std::array::from_fn(|i| add_scaled(block[i], weight * left[i], right));
        }
        let inverse = |(own, prior): (&Symmetric<6>, &Twist)| {
            own.inverse(prior.iter().copied().fold(f64::MAX, f64::min))
        };
        Self { covariances: own.iter().zip(priors).map(inverse).collect(), own, couplings }
    }

    fn times(&self, motions: &[Twist]) -> Vec<Twist> {
        let mut forces = each_times(&self.own, motions);
        for &Coupling { groups: [a, b], block } in &self.couplings {
            for (i, row) in block.into_iter().enumerate() {
                forces[a][i] += dot(row, motions[b]);
                forces[b] = add_scaled(forces[b], motions[a][i], row);
            }
        }
        forces
    }

    /// The motions that these forces cause, by conjugate gradients, with each group's own block as the preconditioner.
    pub(super) fn solve(&self, mut forces: Vec<Twist>) -> Vec<Twist> {
        let mut motions = vec![[0.0; 6]; forces.len()];
        let mut direction = each_times(&self.covariances, &forces);
        let mut energy = inner(&forces, &direction);
        for _ in 0..2 * MAX_STEPS {
            if energy <= SETTLED.powi(4) * forces.len() as f64 {
                break;
            }
            let response = self.times(&direction);
            let length = energy / inner(&direction, &response);
            add_all(&mut motions, length, &direction);
            add_all(&mut forces, -length, &response);
            let mut next = each_times(&self.covariances, &forces);
            let last = std::mem::replace(&mut energy, inner(&forces, &next));
            add_all(&mut next, energy / last, &direction);
            direction = next;
        }
        motions
    }
}

fn each_times(blocks: &[Symmetric<6>], vectors: &[Twist]) -> Vec<Twist> {
    blocks.iter().zip(vectors).map(|(block, &vector)| block.times(vector)).collect()
}

pub(super) fn inner(a: &[Twist], b: &[Twist]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| dot(a, b)).sum()
}

fn add_all(sums: &mut [Twist], factor: f64, terms: &[Twist]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = add_scaled(*sum, factor, term));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::distance;

    proptest! {
        #![proptest_config(suffstat_testkit::config(32))]

        #[test]
        fn the_motions_balance_the_forces_gap_by_gap(
            gaps in prop::collection::vec((0..5usize, 1..5usize, prop::array::uniform2(prop::array::uniform6(-1.0..1.0f64))), 0..60),
            forces in prop::collection::vec(prop::array::uniform6(-1e6..1e6f64), 5),
        ) {
            let gap = |(a, ahead, rows)| Gap { groups: [a, (a + ahead) % 5], height: 0.0, rows, row_errors: rows, variance: 1.0 };
            let gaps: Vec<_> = gaps.into_iter().map(gap).collect();
            let motions = System::new(&[[1.0; 6]; 5], &gaps, &vec![2.0; gaps.len()]).solve(forces.clone());
            let mut sums = motions.clone();
            for Gap { groups: [a, b], rows, .. } in gaps {
                let pull = 2.0 * (dot(rows[0], motions[a]) + dot(rows[1], motions[b]));
                (sums[a], sums[b]) = (add_scaled(sums[a], pull, rows[0]), add_scaled(sums[b], pull, rows[1]));
            }
            prop_assert!(sums.iter().zip(&forces).all(|(&sum, &force)| distance(sum, force) < 1.0));
        }
    }
}
