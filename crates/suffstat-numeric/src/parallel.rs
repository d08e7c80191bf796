//! Work spread over threads. No result depends on their number.
//!
//! rayon compiles thousands of lines for each closure type that it meets, so it meets only `dyn` ones.

use std::{
    ops::Range,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use rayon::prelude::*;

/// The items that one task takes, if each costs about a microsecond, as a query of a k-d tree does.
const RUN: usize = 128;

/// A thread takes at most `batch` tasks at a time, which no other can then steal.
#[inline(never)]
fn run_tasks(count: usize, batch: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(batch).for_each(task);
}

#[inline(never)]
fn run_both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// What both jobs give.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut jobs, mut results) = ((Some(first), Some(second)), (None, None));
    run_both(&mut || results.0 = jobs.0.take().map(|job| job()), &mut || {
        results.1 = jobs.1.take().map(|job| job())
    });
    results.0.zip(results.1).expect("rayon runs both jobs")
}

/// Runs one task for each item, which it is given with its number, and lists the results in order.
pub fn tasks<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new((Some(item), None)));
    }
    run_tasks(slots.len(), 1, &|place| {
        if let Ok(mut slot) = slots[place].lock() {
            slot.1 = slot.0.take().map(|item| task(place, item));
        }
    });
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.push(slot.into_inner().ok().and_then(|slot| slot.1).expect("each task has run"));
    }
    results
}

/// [`map`] for items of a few microseconds. A caller from outside the pool takes its share, as waking a thread and being
/// woken by it would take as long as the work.
pub fn map_promptly<T: Sync, R: Send + Sync>(
    items: &[T],
    entry: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    share_out(items.len(), &|index| _ = results[index].set(entry(&items[index])));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Starts to wake a thread, for work that [`map_promptly`] will soon be given.
pub fn rouse() {
    rayon::spawn(|| ());
}

#[inline(never)]
fn share_out(count: usize, task: &(dyn Fn(usize) + Sync)) {
    /// Counts a thread while it works, even if a task panics.
    struct Busy<'a>(&'a AtomicUsize);
    impl Drop for Busy<'_> {
        fn drop(&mut self) {
            self.0.fetch_sub(1, Ordering::Relaxed);
        }
    }
    let (next, busy) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        busy.fetch_add(1, Ordering::Relaxed);
        let _busy = Busy(&busy);
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).for_each(task);
    };
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads().min(count / 2)).for_each(|_| scope.spawn(|_| work()));
        work();
        // The scope would sleep through the last task.
        while busy.load(Ordering::Relaxed) > 0 {
            std::thread::yield_now();
        }
    });
}

/// [`tasks`] for `task(0)` to `task(count − 1)`, which may fail. None starts after one has failed.
pub fn try_tasks<T: Send, E: Send>(
    count: usize,
    task: &(dyn Fn(usize) -> Result<T, E> + Sync),
) -> Result<Vec<T>, E> {
    let has_failed = AtomicBool::new(false);
    let attempt = |place, _| {
        let run = || task(place).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
        (!has_failed.load(Ordering::Relaxed)).then(run)
    };
    tasks(0..count, attempt).into_iter().flatten().collect()
}

/// Hands each item to `task`, in any order. For many items that cost about the same.
pub fn for_each<T: Send>(items: impl Iterator<Item = T>, task: impl Fn(T) + Sync) {
    let mut slots = Vec::with_capacity(items.size_hint().0);
    for item in items {
        slots.push(Mutex::new(Some(item)));
    }
    run_tasks(slots.len(), usize::MAX, &|place| {
        if let Some(item) = slots[place].lock().ok().and_then(|mut slot| slot.take()) {
            task(item);
        }
    });
}

/// Hands `task` each run of `length` values, with its number.
pub fn for_each_run(values: &mut [f64], length: usize, task: &(dyn Fn(usize, &mut [f64]) + Sync)) {
    for_each(values.chunks_mut(length).enumerate(), |(place, run)| task(place, run));
}

/// What `part` gives for consecutive ranges of `0..count`, each of this `length`, in order.
pub fn by_ranges<T: Send>(
    count: usize,
    length: usize,
    part: &(dyn Fn(Range<usize>) -> T + Sync),
) -> impl Iterator<Item = T> + use<T> {
    let range = |place: usize| place * length..count.min((place + 1) * length);
    tasks(0..count.div_ceil(length), |place, _| part(range(place))).into_iter()
}

/// `entry(0)` to `entry(count − 1)`, for entries too cheap to be a task each.
pub fn tabulate<R: Send>(count: usize, entry: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let length = RUN.max(count / 1024);
    let runs = by_ranges(count, length, &|run| run.map(&entry).collect::<Vec<R>>());
    let mut results = Vec::with_capacity(count);
    for mut run in runs {
        results.append(&mut run);
    }
    results
}

/// [`tabulate`] into a given list, with no allocation. Up to `run` entries are one task, and a list so
/// short stays on the calling thread.
pub fn fill<R: Send>(entries: &mut [R], run: usize, entry: impl Fn(usize) -> R + Sync) {
    fn halve<R: Send>(
        entries: &mut [R],
        first: usize,
        run: usize,
        entry: &(impl Fn(usize) -> R + Sync),
    ) {
        if entries.len() <= run {
            return (first..).zip(entries).for_each(|(index, slot)| *slot = entry(index));
        }
        let half = entries.len() / 2;
        let (low, high) = entries.split_at_mut(half);
        run_both(&mut || halve(low, first, run, entry), &mut || {
            halve(high, first + half, run, entry)
        });
    }
    halve(entries, 0, run.max(1), &entry);
}

/// [`tabulate`] over a list.
pub fn map<T: Sync, R: Send>(items: &[T], entry: impl Fn(&T) -> R + Sync) -> Vec<R> {
    tabulate(items.len(), |index| entry(&items[index]))
}

/// The items that pass, in order.
pub fn filter<T: Copy + Sync>(items: &[T], passes: impl Fn(&T) -> bool + Sync) -> Vec<T> {
    items.iter().zip(map(items, passes)).filter(|entry| entry.1).map(|entry| *entry.0).collect()
}

/// Sorts pairs of a key and an index.
#[inline(never)]
pub fn sort_keyed(keyed: &mut [(u64, usize)]) {
    let rank = |&(key, index): &(u64, usize)| u128::from(key) << 64 | index as u128;
    if keyed.len() < 1 << 16 {
        return keyed.sort_unstable_by_key(rank);
    }
    let (low, _, high) = keyed.select_nth_unstable_by_key(keyed.len() / 2, rank);
    run_both(&mut || sort_keyed(low), &mut || sort_keyed(high));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_sorted_as_on_one_thread() {
        let mut ours: Vec<_> =
            (0..150_000).rev().map(|index| (index as u64 * 7919 % 1009, index)).collect();
        let mut twin = ours.clone();
        sort_keyed(&mut ours);
        twin.sort_unstable();
        assert!(ours == twin);
    }

    #[test]
    fn results_come_in_order_whatever_is_left_over() {
        for count in [0, 1, RUN, 5 * RUN + 3] {
            let plain: Vec<usize> = (0..count).collect();
            assert_eq!(map(&plain, |&item| item), plain);
            assert_eq!(map_promptly(&plain, |&item| item), plain);
            assert_eq!(tasks(&plain, |place, &item| (place + item) / 2), plain);
            assert!(filter(&plain, |item| item % 2 == 0).into_iter().eq((0..count).step_by(2)));
            assert!(by_ranges(count, 7, &|range| range).flatten().eq(0..count));
            assert_eq!(try_tasks(count, &Ok::<_, ()>).as_ref(), Ok(&plain));
            let (mut filled, mut runs) = (vec![0; count], vec![0.0; count]);
            fill(&mut filled, 7, |index| index);
            assert_eq!(filled, plain);
            for_each_run(&mut runs, 7, &|place, run| run.fill(place as f64));
            assert!(runs.into_iter().eq((0..count).map(|index| (index / 7) as f64)));
        }
        assert_eq!(try_tasks(100, &|i| if i == 40 { Err(i) } else { Ok(i) }), Err(40));
    }
}
