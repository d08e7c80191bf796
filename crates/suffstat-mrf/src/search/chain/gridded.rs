//! Lines between values on a grid, which stay within a bound of every sample and take few bits to store.

use std::collections::HashSet;

use crate::model::interpolation::Target;

/// The farthest knots of each step that lines start from.
const BEAM: usize = 12;
/// The share of a bound that is set aside for rounding.
const MARGIN: f64 = 1e-7;

/// A way of choosing values.
#[derive(Clone, Copy)]
pub(crate) struct Gridding {
    /// The grid's step, in bounds.
    step: f64,
    /// Otherwise every sample is a knot, which suits noise.
    draws_lines: bool,
}

pub(crate) const GRIDDINGS: [Gridding; 4] = [
    Gridding { step: 2.0, draws_lines: false },
    Gridding { step: 2.0, draws_lines: true },
    Gridding { step: 1.0, draws_lines: true },
    Gridding { step: 0.5, draws_lines: true },
];

/// A valid sample, by its rank among them, with a value for each channel.
#[derive(Clone)]
struct Knot {
    rank: usize,
    values: Vec<f64>,
    origin: Option<usize>,
    /// About the bits that the rises so far take.
    bits: f64,
}

/// The kept samples and their values, channel after channel. Every bound must be positive.
pub(crate) fn on_grid(
    target: &Target,
    bounds: &[f64],
    gridding: Gridding,
) -> (Vec<usize>, Vec<f64>) {
    let (places, channels): (_, Vec<_>) =
        (target.couplings.places(), target.data.samples.channels().collect());
    let valid: Vec<usize> =
        (0..places.len()).filter(|&sample| target.data.observed[sample]).collect();
    let bounds: Vec<f64> = bounds.iter().map(|bound| bound * (1.0 - MARGIN)).collect();
    // With 12 significant bits, a step's multiples are exact, and so can be recognised.
    let steps: Vec<f64> = bounds
        .iter()
        .map(|bound| f64::from_bits((gridding.step * bound).to_bits() >> 41 << 41))
        .collect();
    let nearest =
        |channel: usize, value: f64| (value / steps[channel]).round() * steps[channel] + 0.0;
    if !gridding.draws_lines {
        let values = (0..channels.len())
            .flat_map(|channel| valid.iter().map(move |&sample| (channel, sample)));
        return (
            valid.clone(),
            values.map(|(channel, sample)| nearest(channel, channels[channel][sample])).collect(),
        );
    }

    let values =
        (0..channels.len()).map(|channel| nearest(channel, channels[channel][valid[0]])).collect();
    let (mut knots, mut beam) = (vec![Knot { rank: 0, values, origin: None, bits: 0.0 }], 0..1);
    while knots[beam.start].rank + 1 < valid.len() {
        let mut ends = Vec::new();
        for origin in beam {
            let (start, mut slopes) =
                (&knots[origin], vec![[f64::NEG_INFINITY, f64::INFINITY]; channels.len()]);
            for (rank, &sample) in valid.iter().enumerate().skip(start.rank + 1) {
                let run = places[sample] - places[valid[start.rank]];
                for (channel, [least, most]) in slopes.iter_mut().enumerate() {
                    let rise = channels[channel][sample] - start.values[channel];
                    (*least, *most) = (
                        least.max((rise - bounds[channel]) / run),
                        most.min((rise + bounds[channel]) / run),
                    );
                }
                if slopes.iter().any(|[least, most]| least > most) {
                    break;
                }
                // The lowest and the highest values on the grid that the lines may end on.
                for side in 0..2 {
                    let end = |(channel, slopes): (usize, &[f64; 2])| {
                        let [low, high] = slopes
                            .map(|slope| (start.values[channel] + slope * run) / steps[channel]);
                        let levels = [
                            low.ceil(),
                            high.floor().max(if rank == start.rank + 1 {
                                low.ceil()
                            } else {
                                f64::MIN
                            }),
                        ];
                        (levels[0] <= levels[1]).then(|| levels[side] * steps[channel] + 0.0)
                    };
                    let Some(values) =
                        slopes.iter().enumerate().map(end).collect::<Option<Vec<_>>>()
                    else {
                        break;
                    };
                    let rises = values
                        .iter()
                        .zip(&start.values)
                        .zip(&steps)
                        .map(|((end, start), step)| ((end - start).abs() / step).ln_1p());
                    ends.push(Knot {
                        rank,
                        bits: start.bits + rises.sum::<f64>(),
                        values,
                        origin: Some(origin),
                    });
                }
                if ends.len() > 64 * BEAM {
                    keep_farthest(&mut ends);
                }
            }
        }
        keep_farthest(&mut ends);
        beam = knots.len()..knots.len() + ends.len();
        knots.append(&mut ends);
    }
    let mut path: Vec<&Knot> = std::iter::successors(Some(&knots[beam.start]), |knot| {
        knot.origin.map(|origin| &knots[origin])
    })
    .collect();
    path.reverse();
    let values =
        (0..channels.len()).flat_map(|channel| path.iter().map(move |knot| knot.values[channel]));
    (path.iter().map(|knot| valid[knot.rank]).collect(), values.collect())
}

fn keep_farthest(ends: &mut Vec<Knot>) {
    ends.sort_by(|a, b| b.rank.cmp(&a.rank).then(a.bits.total_cmp(&b.bits)));
    let mut seen = HashSet::new();
    ends.retain(|end| seen.len() < BEAM && seen.insert((end.rank, end.values[0].to_bits())));
}
