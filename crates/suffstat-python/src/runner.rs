//! Running a job without the GIL, while the calling thread heeds Ctrl-C and reports progress.

use std::{
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{RecvTimeoutError, channel},
    },
    time::Duration,
};

use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
};
use rayon::{ThreadPool, ThreadPoolBuilder};
use suffstat_jobs::{Error, Observer, Progress};

use crate::{errors::OrRaise, keywords::Keywords};

const POLL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 1024;

#[derive(Default)]
struct Watch {
    is_stopped: AtomicBool,
    latest: Mutex<Option<Progress>>,
}

/// A pool of so many threads, or of one for each core if 0. A forked process has none of its parent's.
fn pool(threads: usize) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<Vec<((u32, usize), &ThreadPool)>> = Mutex::new(Vec::new());
    let (key, mut pools) =
        ((std::process::id(), threads), POOLS.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(&(_, pool)) = pools.iter().find(|entry| entry.0 == key) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        Box::leak(Box::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?));
    pools.push((key, pool));
    Ok(pool)
}

/// Runs a job that has no `threads` or `progress` of its own.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Observer) -> Result<T, Error> + Send,
) -> PyResult<T> {
    run_on(py, 0, None, job)
}

pub(crate) fn run_with<T: Send>(
    keywords: &Keywords<'_>,
    job: impl FnOnce(&Observer) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let threads = keywords.get("threads")?;
    if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
        return Err(PyValueError::new_err(format!("`threads` must be from 1 to {MAX_THREADS}")));
    }
    run_on(keywords.py(), threads.unwrap_or(0), keywords.get("progress")?, job)
}

fn run_on<T: Send>(
    py: Python<'_>,
    threads: usize,
    progress: Option<Py<PyAny>>,
    job: impl FnOnce(&Observer) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (mut job, mut result) = (Some(job), None);
    supervise(py, pool(threads)?, progress.as_ref(), &mut |observer| {
        result = job.take().map(|job| job(observer))
    })?;
    result
        .ok_or_else(|| {
            PyRuntimeError::new_err("suffstat failed within; please report the message above")
        })?
        .or_raise()
}

/// Returns when the job has, also if it panicked. An exception in the meantime stops it.
fn supervise(
    py: Python<'_>,
    pool: &ThreadPool,
    progress: Option<&Py<PyAny>>,
    job: &mut (dyn FnMut(&Observer) + Send),
) -> PyResult<()> {
    let watch = Arc::new(Watch::default());
    let observer = Observer::new({
        let watch = watch.clone();
        move |progress| {
            _ = watch.latest.lock().map(|mut latest| latest.replace(progress));
            if watch.is_stopped.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }
    });
    let look = |py: Python<'_>| {
        py.check_signals()?;
        let latest = watch.latest.lock().ok().and_then(|mut latest| latest.take());
        progress
            .zip(latest)
            .map_or(Ok(()), |(report, now)| report.call1(py, (now.stage, now.fraction)).map(drop))
    };
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (running, ended) = channel::<()>();
            scope.spawn(move |_| {
                _ = catch_unwind(AssertUnwindSafe(|| job(&observer)));
                drop(running);
            });
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(look)
                    .inspect_err(|_| watch.is_stopped.store(true, Ordering::Relaxed))?;
            }
            Ok(())
        })
    })
}
