//! Refusing a job that cannot fit in memory, since a failed allocation aborts the process.

use std::{fs, hint::black_box, io, path::Path};

/// Smaller needs are not worth a look at the system.
const NEGLIGIBLE_BYTES: f64 = 1e7;
/// Address space is also taken by lists' spare capacity, which is never touched.
const ADDRESSES_PER_BYTE: f64 = 1.25;

/// Checks that so many `bytes` can be had beyond what the process holds. `untouched` gives any further
/// blocks of address space that will be reserved, and is called only if the need is worth checking.
///
/// # Errors
/// They cannot be had. The error says how much is needed.
pub fn check_memory(bytes: f64, untouched: impl FnOnce() -> Vec<f64>) -> io::Result<()> {
    if bytes < NEGLIGIBLE_BYTES {
        return Ok(());
    }
    let reservations = [vec![bytes * ADDRESSES_PER_BYTE], untouched()].concat();
    let words = match free_bytes() {
        Some(free) if free < bytes => {
            format!("this needs about {} of memory, and {} is free", size(bytes), size(free))
        }
        _ if !can_reserve(&reservations) => format!(
            "this needs about {} of memory beyond what the process holds, which passes its limit",
            size(reservations.iter().sum())
        ),
        _ => return Ok(()),
    };
    Err(io::Error::new(io::ErrorKind::OutOfMemory, words))
}

/// Asks the allocator, which knows the limits on address space on any system. No page is touched.
fn can_reserve(reservations: &[f64]) -> bool {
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
