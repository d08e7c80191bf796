//! Refusing a job that cannot fit in memory, since a failed allocation aborts the process.

use std::{fs, hint::black_box, io, path::Path};

use crate::{
    error::{Error, ErrorKind, Result},
    message::message,
};

/// Smaller needs are not worth a look at the system.
const NEGLIGIBLE_BYTES: f64 = 1e7;
/// Address space is also taken by lists' spare capacity, which is never touched.
const ADDRESSES_PER_BYTE: f64 = 1.25;
/// The last-level cache, where the system does not say.
const USUAL_CACHE_BYTES: f64 = 32.0 * 1024.0 * 1024.0;

/// What a job takes at its peak, beyond what it already holds.
pub(crate) struct Need {
    pub(crate) bytes: f64,
    /// Each thread that multiplies dense matrices reserves a buffer, of which it touches little.
    pub(crate) multiplies_matrices: bool,
}

impl Need {
    /// Checks that it can be had. `remedy` says how to need less.
    pub(crate) fn check(&self, remedy: &str) -> Result<()> {
        if self.bytes < NEGLIGIBLE_BYTES {
            return Ok(());
        }
        let reservations = self.reservations();
        let words = match free_bytes() {
            Some(free) if free < self.bytes => format!(
                "this needs about {} of memory, and {} is free; {remedy}, or free more",
                size(self.bytes),
                size(free)
            ),
            _ if !can_reserve(&reservations) => format!(
                "this needs about {} of memory beyond what the process holds, which passes its \
                 limit; {remedy}, use fewer threads, or allow more",
                size(reservations.iter().sum())
            ),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::System(io::ErrorKind::OutOfMemory), message![words]))
    }

    /// The address space, in bytes: the job's own, then each thread's.
    fn reservations(&self) -> Vec<f64> {
        let mut reservations = vec![self.bytes * ADDRESSES_PER_BYTE];
        if self.multiplies_matrices {
            let cache = fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index3/size").ok();
            let kibibytes =
                cache.and_then(|text| text.trim().strip_suffix('K')?.parse::<f64>().ok());
            // faer packs each of a product's two operands into a buffer the size of that cache.
            let buffer = 2.0 * kibibytes.map_or(USUAL_CACHE_BYTES, |size| 1024.0 * size);
            let caller = usize::from(rayon::current_thread_index().is_none());
            reservations.resize(1 + rayon::current_num_threads() + caller, buffer);
        }
        reservations
    }
}

/// Asks the allocator, which knows the limits on address space on any system. No page is touched.
fn can_reserve(reservations: &[f64]) -> bool {
    // A thread's first allocation reserves a heap for it, which must be counted as taken.
    rayon::broadcast(|_| drop(black_box(Box::new(0_u8))));
    let mut held = vec![Vec::<u8>::new(); reservations.len()];
    let mut requests = black_box(&mut held).iter_mut().zip(reservations);
    requests.all(|(list, &bytes)| list.try_reserve_exact(bytes as usize).is_ok())
}

/// What Linux could give before it kills the process: it grants reservations far beyond that.
fn free_bytes() -> Option<f64> {
    let machine = fs::read_to_string("/proc/meminfo").ok()?;
    let free = 1024.0 * (entry(&machine, "MemAvailable:")? + entry(&machine, "SwapFree:")?);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    Some(free.min(free_in_groups(Path::new("/sys/fs/cgroup"), &groups)))
}

/// The least room in the control groups that `membership` lists, and in those above them.
fn free_in_groups(root: &Path, membership: &str) -> f64 {
    let mut least = f64::INFINITY;
    for line in membership.lines() {
        // Cached files are given up on demand, so only the processes' own pages count as used.
        let (mount, group, limit, used) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("", group, "memory.max", "anon"),
            [_, "memory", group] => ("memory", group, "memory.limit_in_bytes", "total_rss"),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let read = |name| {
                fs::read_to_string(root.join(mount).join(group).join(name)).unwrap_or_default()
            };
            if let Ok(limit) = read(limit).trim().parse::<f64>() {
                least = least.min(limit - entry(&read("memory.stat"), used).unwrap_or(0.0));
            }
        }
    }
    least.max(0.0)
}

/// The number on the line that starts with the word `key`.
fn entry(text: &str, key: &str) -> Option<f64> {
    text.lines()
        .map(str::split_whitespace)
        .find_map(|mut words| (words.next() == Some(key)).then(|| words.next()?.parse().ok())?)
}

fn size(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.0} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_control_group_decides() {
        let root = tempfile::tempdir().unwrap();
        for (name, content) in [
            ("jobs/memory.max", "1000\n"),
            ("jobs/memory.stat", "anon_thp 7\nanon 300\nfile 600\n"),
            ("jobs/ours/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.stat", "total_rss 100\n"),
        ] {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        assert_eq!(free_in_groups(root.path(), "0::/jobs/ours\n"), 700.0);
        assert_eq!(free_in_groups(root.path(), "5:cpu:/\n4:memory:/docker/abc\n"), 400.0);
        assert_eq!(free_in_groups(root.path(), "0::/\n"), f64::INFINITY);
    }
}
