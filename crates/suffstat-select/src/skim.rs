//! A short cut from very many samples to a few times the goal.

use suffstat_info::{ModelError, Scope};

use crate::{batch::rank, walk::Walk};

/// Fewer samples are pruned quickly enough as they are.
const MIN_SAMPLES: usize = 1 << 17;
/// Skimming goes on while more than this many times the goal are kept, beside those spared.
const SPARE: usize = 12;
/// Each round leaves one sample in this many.
const STRIDE: usize = 4;

/// Thins evenly, round by round, but spares for good each round's `count` dearest samples and those
/// that they lean on. A spike or a burst is dear in the round whose spacing matches its width.
///
/// Does nothing unless the search is large and its flips are local.
pub(crate) fn skim(walk: &mut Walk<'_>, count: usize) -> Result<(), ModelError> {
    if walk.kept_count < MIN_SAMPLES || !walk.search.flips_are_local() {
        return Ok(());
    }
    let (count, mut spared) = (count.max(1), Vec::new());
    while walk.kept_count > count.saturating_mul(SPARE).saturating_add(spared.len()) {
        walk.cost()?;
        walk.flips.clear();
        walk.search.prices(Scope::Drops, &mut walk.flips)?;
        let mut ranks: Vec<u32> = walk.flips.iter().map(|flip| rank(flip.price)).collect();
        let Some(place) = ranks.len().checked_sub(count + 1) else { break };
        let bar = *ranks.select_nth_unstable(place).1;

        for flip in walk.flips.iter().filter(|flip| rank(flip.price) > bar) {
            spared.push(flip.sample);
            walk.search.stale(flip.sample, &mut spared);
        }
        spared.sort_unstable();
        spared.dedup();
        let (mut dropped, mut places) = (walk.search.kept(), (0..STRIDE).cycle());
        let mut ahead = spared.iter().copied().peekable();
        dropped.retain(|&sample| {
            while ahead.next_if(|&other| other < sample).is_some() {}
            places.next() != Some(0) && ahead.peek() != Some(&sample)
        });
        if dropped.len() < walk.kept_count / STRIDE {
            break;
        }
        walk.search.flip(&dropped)?;
        walk.kept_count -= dropped.len();
    }
    Ok(())
}
