//! The values that restore a chain best when its samples count unequally.

use super::Target;

/// At the ascending `kept` samples, channel after channel: the solution of the tridiagonal normal equations.
pub(super) fn refitted(target: &Target, kept: &[usize]) -> Vec<f64> {
    let (places, last) = (target.couplings.places(), kept.len() - 1);
    let of_channel = |values: &[f64]| {
        let [mut diagonal, mut beside, mut right_hand_side] =
            [(); 3].map(|()| vec![0.0; kept.len()]);
        for sample in (0..values.len()).filter(|&sample| target.data.observed[sample]) {
            let after = kept.partition_point(|&knot| knot <= sample);
            let (left, right, mass) =
                (after.saturating_sub(1), after.min(last), target.masses[sample]);
            let [start, end] = [left, right].map(|knot| places[kept[knot]]);
            let share = if left == right { 0.0 } else { (places[sample] - start) / (end - start) };
            for (knot, weight) in [(left, 1.0 - share), (right, share)] {
                diagonal[knot] += mass * weight * weight;
                right_hand_side[knot] += mass * weight * values[sample];
            }
            beside[left] += mass * share * (1.0 - share);
        }
        for knot in 0..last {
            let multiplier = beside[knot] / diagonal[knot];
            diagonal[knot + 1] -= multiplier * beside[knot];
            right_hand_side[knot + 1] -= multiplier * right_hand_side[knot];
        }
        for knot in (0..=last).rev() {
            right_hand_side[knot] = (right_hand_side[knot]
                - beside[knot] * right_hand_side[(knot + 1).min(last)])
                / diagonal[knot];
        }
        right_hand_side
    };
    target.data.samples.channels().flat_map(of_channel).collect()
}
