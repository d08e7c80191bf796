//! Work spread over threads. No result depends on their number.
//!
//! rayon compiles thousands of lines for each closure type that it meets, so it meets only `dyn` ones
//! here. A task must be long enough to pay for a call through a pointer.

use std::{
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use rayon::prelude::*;

/// The samples that one task takes, where each costs a few operations.
const CHUNK: usize = 1 << 15;

#[inline(never)]
fn run_tasks(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(task);
}

#[inline(never)]
fn run_both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// What both jobs give.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    run_both(&mut || a = first.take().map(|job| job()), &mut || b = second.take().map(|job| job()));
    a.zip(b).expect("rayon runs both jobs")
}

/// Hands each item to `task`, in any order.
pub(crate) fn share_out<T: Send>(items: impl Iterator<Item = T>, task: impl Fn(T) + Sync) {
    let mut slots = Vec::with_capacity(items.size_hint().0);
    for item in items {
        slots.push(Mutex::new(Some(item)));
    }
    run_tasks(slots.len(), &|place| {
        if let Some(item) = slots[place].lock().ok().and_then(|mut slot| slot.take()) {
            task(item);
        }
    });
}

/// Hands `task` each run of `length` values, with its number.
pub(crate) fn share_out_runs(
    values: &mut [f64],
    length: usize,
    task: &(dyn Fn(usize, &mut [f64]) + Sync),
) {
    share_out(values.chunks_mut(length).enumerate(), |(place, run)| task(place, run));
}

/// What `part` gives for consecutive ranges of `0..count`, each of this `length`, in order.
pub(crate) fn by_ranges<T: Send>(
    count: usize,
    length: usize,
    part: &(dyn Fn(Range<usize>) -> T + Sync),
) -> impl Iterator<Item = T> + use<T> {
    let mut parts: Vec<Option<T>> = Vec::new();
    parts.resize_with(count.div_ceil(length), || None);
    share_out(parts.iter_mut().enumerate(), |(place, slot)| {
        *slot = Some(part(place * length..count.min((place + 1) * length)));
    });
    parts.into_iter().flatten()
}

/// [`by_ranges`] for a cheap pass over samples.
pub(crate) fn by_chunks<T: Send>(
    count: usize,
    part: &(dyn Fn(Range<usize>) -> T + Sync),
) -> impl Iterator<Item = T> + use<T> {
    by_ranges(count, CHUNK, part)
}

/// The results of `task(0)` to `task(count − 1)`. No task starts after one has failed.
pub(crate) fn try_tasks<T: Send, E: Send>(
    count: usize,
    task: &(dyn Fn(usize) -> Result<T, E> + Sync),
) -> Result<Vec<T>, E> {
    let has_failed = AtomicBool::new(false);
    let attempt = |one: Range<usize>| {
        let run = || task(one.start).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
        (!has_failed.load(Ordering::Relaxed)).then(run)
    };
    let mut results = Vec::with_capacity(count);
    for result in by_ranges(count, 1, &attempt).flatten() {
        results.push(result?);
    }
    Ok(results)
}

/// The list of `entry(0)` to `entry(count − 1)`.
pub(crate) fn tabulate(count: usize, entry: impl Fn(usize) -> f64 + Sync) -> Vec<f64> {
    tabulate_in_runs(count, CHUNK, entry)
}

/// [`tabulate`] for dearer entries, of which one task takes `length`.
pub(crate) fn tabulate_in_runs(
    count: usize,
    length: usize,
    entry: impl Fn(usize) -> f64 + Sync,
) -> Vec<f64> {
    let mut values = vec![0.0; count];
    share_out_runs(&mut values, length, &|place, run| {
        for (offset, value) in run.iter_mut().enumerate() {
            *value = entry(place * length + offset);
        }
    });
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_whatever_is_left_over() {
        for count in [0, 1, 7, 8, 100] {
            let plain: Vec<usize> = (0..count).collect();
            assert_eq!(by_ranges(count, 7, &|range| range).flatten().collect::<Vec<_>>(), plain);
            assert_eq!(try_tasks(count, &Ok::<_, ()>).as_ref(), Ok(&plain));
            let table = tabulate_in_runs(count, 7, |i| i as f64);
            assert!(table.into_iter().eq(plain.iter().map(|&i| i as f64)));
        }
        assert_eq!(try_tasks(100, &|i| if i == 40 { Err(i) } else { Ok(i) }), Err(40));
    }
}
