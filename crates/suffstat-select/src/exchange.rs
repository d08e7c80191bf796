//! Lowering the cost of a subset without changing its size.

use rand::RngExt;
use suffstat_info::{ModelError, Scope};

use crate::{
    anneal::cheapest,
    budget::{Direction, Goal},
    walk::Walk,
};

/// The share of the subset that the first relocation moves.
const FIRST_RELOCATION: f64 = 0.1;

/// Alternates relocations and slides until neither helps or `work` is spent. Ends on the best subset.
pub(crate) fn exchange(walk: &mut Walk<'_>, work: f64) -> Result<(), ModelError> {
    let start = walk.search.work();
    let spent = |walk: &Walk<'_>| walk.search.work().saturating_sub(start) as f64 / work;
    let mut best = walk.checkpoint()?;
    let mut batch = (FIRST_RELOCATION * walk.kept_count as f64).ceil() as usize;
    let mut sliding = true;
    while (batch > 0 || sliding) && spent(walk) < 1.0 {
        walk.observer.report("exchanging", spent(walk))?;
        if batch > 0 {
            batch = relocate(walk, batch)?;
            match walk.keep_if_better(&mut best)? {
                true => sliding = true,
                false => batch /= 2,
            }
        }
        // Where each flip needs a pass of its own, relocating in batches is the better use of one.
        if sliding && (batch == 0 || walk.search.flips_are_local()) {
            slide(walk, |walk| spent(walk) < 1.0)?;
            sliding = walk.keep_if_better(&mut best)?;
            batch = batch.max(usize::from(sliding));
        }
    }
    Ok(())
}

/// Adds the `batch` best samples anywhere, then drops as many of the cheapest. Returns how many.
fn relocate(walk: &mut Walk<'_>, batch: usize) -> Result<usize, ModelError> {
    let size = walk.kept_count;
    let added =
        walk.step(Goal::Count(size + batch), Direction::Add, batch.saturating_mul(20), batch)?;
    while walk.kept_count > size {
        let excess = walk.kept_count - size;
        if walk.step(Goal::Count(size), Direction::Drop, 4 * excess, excess)? == 0 {
            break;
        }
    }
    Ok(added)
}

/// Takes out each kept sample in turn and puts back the best one near it.
fn slide(walk: &mut Walk<'_>, may_go_on: impl Fn(&Walk<'_>) -> bool) -> Result<(), ModelError> {
    if walk.kept_count <= walk.search.min_kept() {
        return Ok(());
    }
    // A sweep may be cut short, so it starts at random.
    let mut kept = walk.search.kept();
    kept.rotate_left(walk.rng.random_range(0..walk.kept_count));
    for sample in kept {
        if !may_go_on(walk) {
            break;
        }
        walk.search.flip(&[sample])?;
        walk.flips.clear();
        walk.search.prices(Scope::AddsNear(sample), &mut walk.flips)?;
        walk.search.flip(&[cheapest(&walk.flips, Some(sample)).unwrap_or(sample)])?;
    }
    Ok(())
}
