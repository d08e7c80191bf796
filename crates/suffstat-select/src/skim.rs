//! A short cut from very many samples to a few times the goal.

use suffstat_info::{ModelError, Scope};

use crate::{
    budget::{Direction, Goal},
    walk::Walk,
};

/// Fewer samples are pruned quickly enough as they are.
const MIN_SAMPLES: usize = 1 << 17;
/// The evenly spread samples that are left for each one of the goal.
const SPARE: usize = 6;
/// A shorter stride would not pay for putting samples back.
const MIN_STRIDE: usize = 8;
/// A sample is put back if it would rank among this many times the goal.
const CONTENDERS: usize = 2;
/// Putting back ends once a round gains less than this share of the cost expected at the goal.
const SETTLED_GAIN: f64 = 0.25;
const MAX_ROUNDS: usize = 32;

/// Keeps every so many samples, then puts back those that matter, such as spikes and bursts.
/// Does nothing unless the search is large, its flips are local and `count` is far away.
pub(crate) fn skim(walk: &mut Walk<'_>, count: usize) -> Result<(), ModelError> {
    let stride = walk.kept_count / count.max(1).saturating_mul(SPARE);
    if walk.kept_count < MIN_SAMPLES || stride < MIN_STRIDE || !walk.search.flips_are_local() {
        return Ok(());
    }
    walk.cost()?;
    let (mut dropped, mut places) = (walk.search.kept(), (0..stride).cycle());
    dropped.retain(|_| places.next() != Some(stride / 2));
    walk.search.flip(&dropped)?;
    walk.kept_count -= dropped.len();

    for _ in 0..MAX_ROUNDS {
        walk.flips.clear();
        walk.search.prices(Scope::Drops, &mut walk.flips)?;
        let mut prices: Vec<f64> = walk.flips.iter().map(|flip| flip.price.max(0.0)).collect();
        prices.sort_unstable_by(|a, b| b.total_cmp(a));
        let bar = prices.get(CONTENDERS * count).copied().unwrap_or(0.0);
        let before = walk.cost()?;
        let expected = before + prices.iter().skip(count).sum::<f64>();
        walk.step(Goal::Lambda(bar), Direction::Add, usize::MAX, usize::MAX)?;
        if before - walk.cost()? <= SETTLED_GAIN * expected {
            break;
        }
    }
    Ok(())
}
